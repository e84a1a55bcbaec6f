"""Being told to stop."""

import signal


def catch_stop_signals() -> list[int]:
    """A list that gets each such signal, so that the process can end in its own time."""
    caught: list[int] = []
    # Under nohup, a closed terminal must not end the session.
    hangs_up = signal.getsignal(signal.SIGHUP) != signal.SIG_IGN
    for number in (signal.SIGINT, signal.SIGTERM, *[signal.SIGHUP] * hangs_up):
        signal.signal(number, lambda received, _: caught.append(received))
    return caught
