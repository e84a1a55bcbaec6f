"""A node's own thread, for work that must not hold up its subscriptions."""

import threading
from collections.abc import Callable


class Worker:
    def __init__(self, work: Callable[[], None]) -> None:
        self.stopping = threading.Event()
        self._work = work
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def check(self) -> None:
        """Raise here what ended the thread, so that the node never lives on without it."""
        if self._error is not None:
            raise self._error

    def stop(self) -> None:
        self.stopping.set()
        self._thread.join(timeout=2)

    def _run(self) -> None:
        try:
            self._work()
        except Exception as error:
            self._error = error
