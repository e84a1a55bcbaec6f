"""The small files that go with a recording: scene, corrections, speech, marks and answers."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.geometry import Array
from vfoa_ros.core.records import Answer, Mark
from vfoa_ros.core.scene import Correction, Scene, SessionSpec
from vfoa_ros.core.scene_file import load_scene
from vfoa_ros.study.inputs.answers import GivenAnswers
from vfoa_ros.study.inputs.corrections import check_swaps, corrected
from vfoa_ros.study.inputs.loaded import Loaded
from vfoa_ros.study.inputs.locating import InputFiles
from vfoa_ros.study.inputs.targets import with_hands
from vfoa_ros.study.options import AnalysisOptions
from vfoa_ros.study.tables.marks import read_marks
from vfoa_ros.study.tables.speech import read_speech, with_speech

_VISITOR = re.compile(r"person_\d+", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Companions:
    scene: Scene
    speech: dict[str, Array]
    marks: tuple[Mark, ...] | None
    """Stamped from the first frame. None leaves the recording's own."""
    answers: GivenAnswers

    @classmethod
    def read(
        cls,
        scene: Path | Scene | None,
        speech: Path | None,
        marks: Path | None,
        answers: Iterable[Path | None] = (),
        earlier_answers: Path | None = None,
    ) -> "Companions":
        return cls(
            scene if isinstance(scene, Scene) else load_scene(scene),
            read_speech(speech) if speech else {},
            read_marks(marks) if marks else None,
            GivenAnswers.read(filter(None, answers), earlier_answers),
        )

    @classmethod
    def of(cls, files: InputFiles, options: AnalysisOptions) -> "Companions":
        read = cls.read(
            files.scene, files.speech, files.marks, files.answers, files.earlier_answers
        )
        added = (each for path in files.corrections for each in read_corrections(path))
        scene = read.scene
        answers = replace(read.answers, given=(*read.answers.given, *options.answer_rows))
        if corrections := (*scene.corrections, *added):
            scene = scene.model_copy(update={"corrections": corrections})
        if stated := options.session and options.session.model_dump(exclude_none=True):
            known = scene.session.model_dump(exclude_none=True)
            scene = scene.model_copy(update={"session": SessionSpec(**known | stated)})
        return replace(read, scene=scene, answers=answers)

    def check_before_perception(self) -> None:
        """Perception gives only the scene's names and `person_N`, so any other is a mistake."""
        named = [
            *(name for correction in self.scene.corrections for name in correction.swap),
            *(name for answer in self.answers.given for name in (answer.person, answer.target)),
        ]
        people = [*self.scene.people, *filter(_VISITOR.fullmatch, dict.fromkeys(named))]
        check_swaps(self.scene, people)
        self.answers.checked(people, list(self.scene.targets))

    def applied_to(self, loaded: Loaded) -> Loaded:
        timeline, notes = with_hands(corrected(loaded.timeline, self.scene), self.scene)
        timeline, unknown = with_speech(timeline, self.speech)
        if unknown:
            notes.append(f"The speech of {', '.join(unknown)} was left out: nobody has that name.")
        marks = loaded.marks
        if self.marks is not None:
            given = [replace(m, stamp_ns=m.stamp_ns + timeline.start_ns) for m in self.marks]
            # A file of phases and prompts does not take back what the operator answered.
            if not any(mark.kind == "answer" for mark in given):
                given += (mark for mark in marks if mark.kind == "answer")
            marks = tuple(given)
        if self.speech and len(timeline.time_s):
            self._check_speech(timeline.time_s[0], timeline.time_s[-1])
        live = [Answer.from_mark(m, timeline.start_ns) for m in marks if m.kind == "answer"]
        answers, left_out = self.answers.after(live).checked(
            [*self.scene.people, *timeline.people],
            [*self.scene.targets, *timeline.targets],
            timeline.time_s,
        )
        loaded = replace(loaded, timeline=timeline, marks=marks, answers=answers)
        return loaded.noting([*notes, *left_out])

    def _check_speech(self, first_s: float, last_s: float) -> None:
        """It would make everyone silent. Such a file is of another recording, or in other units."""
        start_s, end_s = np.concatenate(list(self.speech.values())).T
        if not ((start_s <= last_s) & (end_s >= first_s)).any():
            raise InputError(
                f"The speech file lies wholly outside the recording: it starts at "
                f"{start_s.min():g} s, and the recording runs from {first_s:g} to {last_s:g} s. "
                "Give its own file, in seconds from the first frame."
            )


def read_corrections(path: Path) -> tuple[Correction, ...]:
    """corrections.yaml is a scene file with that one section."""
    scene = load_scene(path)
    if others := scene.model_fields_set - {"format", "corrections"}:
        raise InputError(f"{path} may hold only 'corrections'. Move '{min(others)}' to the scene.")
    return scene.corrections
