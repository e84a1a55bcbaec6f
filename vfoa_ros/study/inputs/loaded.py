"""A recording once it has been read, and where it came from."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from vfoa_ros.core.records import Answer, Mark
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.timeline import Timeline

Progress = Callable[[int, int | None], None]
"""Is told how many frames are done, and of how many if that is known."""


@dataclass(frozen=True)
class Origin:
    """Where a timeline came from."""

    name: str = "recording"
    path: str = ""
    """The video, bag or table that was read."""
    simulated: bool = False
    start_ns: int = 0
    """The capture stamp of the first frame."""
    warnings: tuple[str, ...] = ()
    perception: dict[str, Any] = field(default_factory=dict)
    weights: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each file of weights, by name."""


@dataclass(frozen=True, eq=False)
class Loaded:
    timeline: Timeline
    scene: Scene
    origin: Origin
    marks: tuple[Mark, ...] = ()
    notes: tuple[str, ...] = ()
    """Warnings about this reading, where those of `origin` are about the recording."""
    answers: tuple[Answer, ...] = ()
    """In the recording's names, and in the order in which they were given."""
