"""Serves the page on loopback, to one browser.

The link ends in a ticket that can be exchanged once for a key. All but the empty page needs that
key. It travels in a header, because a cookie would also go to every other port of this machine.
"""

import json
import secrets
import threading
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from socketserver import TCPServer
from typing import Any

from pydantic import ValidationError

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.limits import MAX_SCENE_BYTES
from vfoa_ros.pages.scene.draft import Draft, Message
from vfoa_ros.pages.scene.editor import Answer, Box, Editor, Looker, Moment

_LOOPBACK = "127.0.0.1"
_FILES = {
    "/": ("index.html", "text/html"),
    "/editor.css": ("editor.css", "text/css"),
    "/editor.js": ("editor.js", "text/javascript"),
    "/drawing.js": ("drawing.js", "text/javascript"),
    "/requests.js": ("requests.js", "text/javascript"),
    "/rows.js": ("rows.js", "text/javascript"),
}
_ACTIONS: dict[str, tuple[type[Message], Callable[[Editor, Any], Answer]]] = {
    "/start": (Message, Editor.start),
    "/take": (Moment, Editor.take),
    "/locate": (Box, Editor.locate),
    "/look": (Looker, Editor.look),
    "/lay_out": (Draft, Editor.lay_out),
    "/save": (Draft, Editor.save),
}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}
_NOT_YOURS = "Another browser has used this link, or it is out of date. Run `vfoa scene` again."


class EditorServer(ThreadingHTTPServer):
    def __init__(self, editor: Editor, port: int = 0) -> None:
        try:
            super().__init__((_LOOPBACK, port), _Handler)
        except OSError as error:
            raise InputError(
                f"Port {port} cannot be used: {error.strerror}. Choose another."
            ) from None
        self.editor = editor
        self.busy = threading.Lock()
        self._secret, self._claimed = secrets.token_urlsafe(), False
        self._claiming = threading.Lock()
        self.link = f"http://{_LOOPBACK}:{self.server_address[1]}/#{self._secret}"

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer's own would ask a name server who we are.

    def claim(self, ticket: str) -> str | None:
        """The key, for the first who shows the ticket."""
        with self._claiming:
            if self._claimed or not self._is_secret(ticket):
                return None
            self._secret, self._claimed = secrets.token_urlsafe(), True
            return self._secret

    def admits(self, key: str) -> bool:
        return self._claimed and self._is_secret(key)

    def _is_secret(self, text: str) -> bool:
        return secrets.compare_digest(text.encode(), self._secret.encode())


class _Handler(BaseHTTPRequestHandler):
    server: EditorServer
    timeout = 30

    def do_GET(self) -> None:
        if self.path not in _FILES:
            self._refuse(HTTPStatus.NOT_FOUND, "There is no such page.")
            return
        name, kind = _FILES[self.path]
        self._send(
            HTTPStatus.OK, kind, (files("vfoa_ros.pages.scene") / "static" / name).read_bytes()
        )

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or int(length) > MAX_SCENE_BYTES:
            self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "The scene is too large.")
            return
        body, secret = self.rfile.read(int(length)), self.headers.get("X-Key", "")
        if self.path == "/claim" and (key := self.server.claim(secret)):
            self._answer({"key": key})
        elif not self.server.admits(secret):
            self._refuse(HTTPStatus.FORBIDDEN, _NOT_YOURS)
        elif self.path == "/close":
            self._answer({})
            self.server.shutdown()
        elif self.path in _ACTIONS:
            self._act(body)
        else:
            self._refuse(HTTPStatus.NOT_FOUND, "There is no such action.")

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are of no interest in the terminal."""

    def _act(self, body: bytes) -> None:
        kind, action = _ACTIONS[self.path]
        try:
            with self.server.busy:
                answer = action(self.server.editor, kind.model_validate_json(body))
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(map(str, problem["loc"]))
            self._refuse(HTTPStatus.BAD_REQUEST, f"{place}: {problem['msg']}.")
        except InputError as error:
            self._refuse(HTTPStatus.BAD_REQUEST, str(error))
        except OSError as error:
            self._refuse(HTTPStatus.CONFLICT, f"{error}. Check permissions and free space.")
        else:
            self._answer(answer)

    def _refuse(self, status: HTTPStatus, message: str) -> None:
        self._answer({"error": message}, status)

    def _answer(self, answer: Answer, status: HTTPStatus = HTTPStatus.OK) -> None:
        self._send(status, "application/json", json.dumps(answer).encode())

    def _send(self, status: HTTPStatus, kind: str, content: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(content)))
        for name, value in _HEADERS.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)
