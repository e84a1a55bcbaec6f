"""Running a generator in a thread, a few items ahead of its reader."""

import threading
from collections import deque
from collections.abc import Generator, Iterator
from typing import Generic, TypeVar

Item = TypeVar("Item")

# The networks run in bursts, and a shorter queue leaves a core idle between them.
_ITEMS_AHEAD = 12


class ReadAhead(Generic[Item]):
    """The generator's items in order, then its exception if it raised one."""

    def __init__(self, items: Generator[Item, None, None], newest_only: bool = False) -> None:
        self.stopped = threading.Event()
        self.depth = _ITEMS_AHEAD
        """The most items that wait. The thread then rests until half of them are taken."""
        self._items = items
        self._ready: deque[Item] = deque(maxlen=1 if newest_only else None)
        self._changed = threading.Condition()
        self._ended = False
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._fill, name="read_ahead", daemon=True)

    def __iter__(self) -> Iterator[Item]:
        if not self.stopped.is_set():
            self._thread.start()
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._ready or self._ended or self.stopped.is_set())
                if self.stopped.is_set():
                    return
                if not self._ready:
                    break
                item = self._ready.popleft()
                if len(self._ready) <= self.depth // 2:
                    self._changed.notify_all()
            yield item
        if self._error is not None:
            raise self._error

    def stop(self) -> None:
        """Returns once the generator no longer runs."""
        with self._changed:
            self.stopped.set()
            self._changed.notify_all()
        if self._thread.is_alive() and self._thread is not threading.current_thread():
            self._thread.join()

    def __enter__(self) -> "ReadAhead[Item]":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _fill(self) -> None:
        try:
            for item in self._items:
                with self._changed:
                    self._ready.append(item)
                    self._changed.notify_all()
                    if len(self._ready) >= self.depth:
                        self._changed.wait_for(
                            lambda: len(self._ready) <= self.depth // 2 or self.stopped.is_set()
                        )
                if self.stopped.is_set():
                    break
        except Exception as error:
            self._error = error
        finally:
            self._items.close()
            with self._changed:
                self._ended = True
                self._changed.notify_all()
