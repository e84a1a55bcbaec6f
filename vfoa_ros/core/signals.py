"""Requests to end: Ctrl-C, SIGTERM, and the SIGHUP of a closed terminal."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

_TERMINATING = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def exiting_cleanly() -> Iterator[None]:
    """Makes them unwind the stack as Ctrl-C does, so that temporary files are removed."""
    caught: list[int] = []

    def stop(number: int) -> None:
        caught.append(number)
        if len(caught) == 1:  # A closed terminal sends two, and the second would stop the clean-up.
            raise SystemExit(128 + number)

    # Under nohup, SIGHUP is ignored and has to stay so.
    with _handled([n for n in _TERMINATING if signal.getsignal(n) == signal.SIG_DFL], stop):
        yield


@contextmanager
def held_back() -> Iterator[None]:
    """Delays them until the block is over."""
    held: list[int] = []
    try:
        with _handled([signal.SIGINT, *_TERMINATING], held.append):
            yield
    finally:
        for number in held:
            signal.raise_signal(number)


@contextmanager
def _handled(numbers: Iterable[int], handler: Callable[[int], None]) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        numbers = ()
    usual = {number: signal.signal(number, lambda n, _: handler(n)) for number in numbers}
    try:
        yield
    finally:
        for number, earlier in usual.items():
            signal.signal(number, earlier or signal.SIG_DFL)
