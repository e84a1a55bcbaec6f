"""Serves one page on loopback, to one browser. Only its empty frame is sent without the key."""

import asyncio
import json
import socket
import threading
import webbrowser
from collections.abc import Awaitable, Callable, Generator, Iterable
from contextlib import closing, suppress
from http import HTTPStatus
from importlib.resources import files
from typing import Any, Protocol

from pydantic import ConfigDict, ValidationError, validate_call
from pydantic_core import to_json
from tornado.httpserver import HTTPServer
from tornado.iostream import StreamClosedError
from tornado.web import Application, HTTPError, RequestHandler

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.limits import MAX_SCENE_BYTES
from vfoa_ros.pages.access import Access

Reply = dict[str, Any]
Action = Callable[..., Reply | Generator[Reply, None, None]]
"""Is posted to under its name, with its arguments as JSON. A generator sends a line per reply."""

_LOOPBACK = "127.0.0.1"
_LAST_REPLIES_S = 0.5
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}
_NOT_YOURS = "Another browser has used this link, or it is out of date. Start the command again."


class Page(Protocol):
    folder: str
    """The package in `pages` whose `static` folder holds the page's files."""

    @property
    def actions(self) -> Iterable[Action]:
        """They run in threads, several at once."""


class PageServer:
    """Serves from its own thread while it is entered."""

    def __init__(
        self,
        page: Page,
        port: int = 0,
        access: Access | None = None,
        on_claim: Callable[[], None] = lambda: None,
    ) -> None:
        try:
            self._socket = socket.create_server((_LOOPBACK, port))
        except OSError as error:
            raise InputError(
                f"Port {port} cannot be used: {error.strerror}. Choose another."
            ) from None
        self._socket.setblocking(False)
        self.folder, self.access, self.on_claim = page.folder, access or Access(), on_claim
        self.port: int = self._socket.getsockname()[1]
        self.link = f"http://{_LOOPBACK}:{self.port}/#{self.access.ticket}"
        checked = validate_call(config=ConfigDict(allow_inf_nan=False))
        self.actions = {action.__name__: checked(action) for action in page.actions}
        self.requests: set[asyncio.Future[None]] = set()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), daemon=True)

    def announce(self, browser: bool) -> None:
        print(f"This link works for the first browser that opens it:\n{self.link}", flush=True)
        if browser:
            # Some browsers return only when they are closed.
            threading.Thread(target=webbrowser.open, args=[self.link], daemon=True).start()

    def __enter__(self) -> "PageServer":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()

    async def _serve(self) -> None:
        routes: list[Any] = [(r"/(shared/)?(.*)", _Handler, {"server": self})]
        application = Application(routes, log_function=lambda _: None)
        http = HTTPServer(application, max_body_size=MAX_SCENE_BYTES)
        http.add_sockets([self._socket])
        await asyncio.to_thread(self._stopping.wait)
        http.stop()
        if self.requests:
            await asyncio.wait(self.requests, timeout=_LAST_REPLIES_S)
        await http.close_all_connections()
        # An action that has begun is always finished, heard or not.
        await asyncio.gather(*self.requests, return_exceptions=True)


class _Handler(RequestHandler):
    def initialize(self, server: PageServer) -> None:
        self._server = server

    def set_default_headers(self) -> None:
        for name, value in _HEADERS.items():
            self.set_header(name, value)

    def get(self, shared: str | None, name: str) -> None:
        name = name or "index.html"
        folder = "shared" if shared else f"{self._server.folder}/static"
        served = {file.name: file for file in (files("vfoa_ros.pages") / folder).iterdir()}
        file, kind = served.get(name), _TYPES.get(name.rpartition(".")[2])
        if file is None or kind is None:
            raise HTTPError(HTTPStatus.NOT_FOUND)
        self.set_header("Content-Type", f"{kind}; charset=utf-8")
        self.write(file.read_bytes())

    def post(self, _: str | None, name: str) -> Awaitable[None] | None:
        server, secret = self._server, self.request.headers.get("X-Key", "")
        self.set_header("Content-Type", "application/json")
        if name == "claim" and (key := server.access.claim(secret)):
            server.on_claim()
            self._send({"key": key})
        elif not server.access.admits(secret):
            self._refuse(HTTPStatus.FORBIDDEN, _NOT_YOURS)
        elif name not in server.actions:
            self._refuse(HTTPStatus.NOT_FOUND, "There is no such action.")
        else:
            request = asyncio.ensure_future(self._act(server.actions[name]))
            server.requests.add(request)
            request.add_done_callback(server.requests.discard)
            return request
        return None

    def write_error(self, status_code: int, **_: Any) -> None:
        self.set_header("Content-Type", "application/json")
        self._send({"error": f"The request failed ({status_code}). The terminal may say why."})

    async def _act(self, action: Action) -> None:
        try:
            reply = await asyncio.to_thread(lambda: action(**json.loads(self.request.body)))
            if isinstance(reply, dict):
                self._send(reply)
            else:
                await self._stream(reply)
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(map(str, problem["loc"]))
            self._refuse(HTTPStatus.BAD_REQUEST, f"{place}: {problem['msg']}.")
        except InputError as error:
            self._refuse(HTTPStatus.BAD_REQUEST, str(error))
        except OSError as error:
            self._refuse(HTTPStatus.CONFLICT, f"{error}. Check permissions and free space.")
        self.finish()

    async def _stream(self, replies: Generator[Reply, None, None]) -> None:
        # The page drops the connection when it has moved on, and the work ends with it.
        with closing(replies), suppress(StreamClosedError):
            while (reply := await asyncio.to_thread(next, replies, None)) is not None:
                self._send(reply)
                await self.flush()

    def _refuse(self, status: HTTPStatus, message: str) -> None:
        self.set_status(status)
        self._send({"error": message})

    def _send(self, reply: Reply) -> None:
        self.write(to_json(reply, inf_nan_mode="null", fallback=lambda a: a.tolist()) + b"\n")
