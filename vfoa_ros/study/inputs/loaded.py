"""A recording once it has been read, and where it came from."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields, replace
from typing import Any

from vfoa_ros.core.records import Answer, Mark
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.timeline import Timeline
from vfoa_ros.sources.presets import CameraTopics
from vfoa_ros.study.results.summary_file import Summary, plain

Progress = Callable[[int, int | None], None]
"""Is told how many frames are done, and of how many if that is known."""

_PERCEIVED = {"camera", "people", "targets", "voices"}


@dataclass(frozen=True)
class Origin:
    """Where a timeline came from. Every later analysis of its result passes this on."""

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
    content: str = ""
    """Tells the recording from others after it has been moved."""
    scene: dict[str, Any] | None = None
    """The `perceived_part` of the scene with which the features were made, live or offline."""
    features: str = ""
    """A digest of all that perception was given."""

    @property
    def topics(self) -> CameraTopics | None:
        """Which of a bag's cameras was perceived, if one was chosen."""
        chosen = self.perception.get("topics")
        return CameraTopics(**chosen) if chosen else None

    @classmethod
    def of_result(cls, summary: Summary) -> "Origin":
        names = {each.name for each in fields(cls)}
        stored = {key: value for key, value in summary["recording"].items() if key in names}
        origin = cls(**stored | {"path": summary["input"]})
        if "scene" not in stored and (origin.perception or origin.path.endswith("bag")):
            # 0.1.0 kept only the scene of the latest analysis.
            scene = summary["settings"]["scene"]
            origin = replace(origin, scene={k: v for k, v in scene.items() if k in _PERCEIVED})
        return replace(origin, warnings=tuple(origin.warnings))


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

    def noting(self, notes: Iterable[str]) -> "Loaded":
        return replace(self, notes=(*self.notes, *notes))


def perceived_part(scene: Scene) -> dict[str, Any]:
    """The sections that features depend on, as summary.json stores them."""
    return dict(plain(scene.model_dump(mode="json", include=_PERCEIVED, exclude_defaults=True)))
