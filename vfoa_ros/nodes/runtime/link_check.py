"""Notices a node that runs, but no longer hears the node before it."""

from vfoa_ros.core.errors import InputError
from vfoa_ros.graph.state import StateFolder, frame_count_file

_PATIENCE_CHECKS = 5


class LinkCheck:
    """Fast DDS now and then fails to connect two processes, and only a restart mends that."""

    def __init__(self, state: StateFolder, topic: str) -> None:
        self._state, self._topic = state, topic
        self._sent: str | None = None
        self._misses = 0

    def note_message(self) -> None:
        self._misses = 0

    def check(self) -> None:
        """Call it once a second. The publisher's count comes through a file, not through DDS."""
        sent = self._state.read(frame_count_file(self._topic))
        self._misses = self._misses + 1 if sent != self._sent else 0
        self._sent = sent
        if self._misses > _PATIENCE_CHECKS:
            raise InputError(f"Frames are published on {self._topic}, but none arrives here.")
