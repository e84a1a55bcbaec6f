"""The small files that go with a recording: scene, speech, marks and answers."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from vfoa_ros.core.geometry import Array
from vfoa_ros.core.records import Answer, Mark
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.scene_file import load_scene
from vfoa_ros.study.inputs.corrections import corrected
from vfoa_ros.study.inputs.loaded import Loaded
from vfoa_ros.study.tables.answers import read_answers
from vfoa_ros.study.tables.marks import read_marks
from vfoa_ros.study.tables.speech import read_speech, with_speech


@dataclass(frozen=True, eq=False)
class Companions:
    """The content of the small files that go with a recording."""

    scene: Scene
    speech: dict[str, Array]
    marks: tuple[Mark, ...] | None
    """Stamped from the first frame. None leaves the recording's own."""
    answers: tuple[Answer, ...] = ()

    @classmethod
    def read(
        cls,
        scene: Path | Scene | None,
        speech: Path | None,
        marks: Path | None,
        answers: Iterable[Path] = (),
    ) -> "Companions":
        return cls(
            scene if isinstance(scene, Scene) else load_scene(scene),
            read_speech(speech) if speech else {},
            read_marks(marks) if marks else None,
            tuple(answer for path in answers for answer in read_answers(path)),
        )

    def applied_to(self, loaded: Loaded) -> Loaded:
        timeline, unknown = with_speech(corrected(loaded.timeline, self.scene), self.speech)
        loaded = replace(loaded, timeline=timeline)
        if unknown:
            note = f"The speech of {', '.join(unknown)} was left out: nobody has that name."
            loaded = replace(loaded, notes=(*loaded.notes, note))
        if self.marks is not None:
            marks = (
                replace(mark, stamp_ns=mark.stamp_ns + timeline.start_ns) for mark in self.marks
            )
            loaded = replace(loaded, marks=tuple(marks))
        live = [Answer.from_mark(m, timeline.start_ns) for m in loaded.marks if m.kind == "answer"]
        return replace(loaded, answers=(*live, *self.answers))
