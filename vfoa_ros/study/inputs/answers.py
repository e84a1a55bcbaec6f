"""Gathers a recording's answers from all their sources, and checks them against it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from vfoa_ros.core.errors import InputError, suggestion
from vfoa_ros.core.files import require_file
from vfoa_ros.core.geometry import Array
from vfoa_ros.core.records import ANSWER_WORDS, ELSEWHERE, Answer
from vfoa_ros.study.inputs.folder_files import COPIED_ANSWERS
from vfoa_ros.study.inputs.locating import absolute
from vfoa_ros.study.tables.answers import identity, read_answers, read_copied_answers
from vfoa_ros.study.tables.cells import folded, spellings

_TIME_SLACK_S = 1.0
"""A video player's clock, or rounding, may put an answer just outside the frames."""


@dataclass(frozen=True)
class GivenAnswers:
    given: tuple[Answer, ...] = ()
    """From the user's files, in which a mistake can be put right, and so is refused."""
    carried: tuple[Answer, ...] = ()
    """From live marks and earlier results. One that does not fit is left out, with a note."""
    notes: tuple[str, ...] = ()

    @classmethod
    def read(cls, paths: Iterable[Path], earlier: Path | None = None) -> "GivenAnswers":
        """`earlier` has the copies in a result that is about to be replaced."""
        given: list[Answer] = []
        carried: list[Answer] = []
        notes: list[str] = []
        sources = list(dict.fromkeys(map(absolute, paths)))
        for path in sources:
            if path.name == COPIED_ANSWERS:
                carried += read_copied_answers(path)
            else:
                answers, remarks = _read_file(path)
                given += (replace(answer, source=str(path)) for answer in answers)
                notes += remarks
        copies = read_copied_answers(earlier) if earlier else ()
        for source in dict.fromkeys(filter(None, (answer.source for answer in copies))):
            path = Path(source)
            if not (path.is_absolute() and path.parent.exists()):  # This is the only copy.
                carried += (answer for answer in copies if answer.source == source)
            elif path.exists() and path not in sources and path.name != COPIED_ANSWERS:
                notes.append(
                    f"The earlier result used the answers in {path}, and this one does not. "
                    "To use them, give that file with --answers."
                )
        current = {s: not _is_superseded(s, sources) for s in {each.source for each in carried}}
        return cls(tuple(given), tuple(a for a in carried if current[a.source]), tuple(notes))

    def after(self, live: Iterable[Answer]) -> "GivenAnswers":
        return replace(self, carried=(*live, *self.carried))

    def checked(
        self, people: Sequence[str], targets: Sequence[str], time_s: Array | None = None
    ) -> tuple[tuple[Answer, ...], list[str]]:
        """Each answer once, in the recording's spelling; and notes on what was left out."""
        choices = [*targets, *people, ELSEWHERE, *ANSWER_WORDS]
        every = (*self.carried, *self.given)
        spelling = spellings({name for a in every for name in (a.person, a.target)}, choices)
        kept: dict[object, Answer] = {}
        problems = []
        for index, answer in enumerate(every):
            answer = replace(answer, person=spelling[answer.person], target=spelling[answer.target])
            problem = answer_problem(answer, people, targets, time_s)
            if problem is None:
                kept.pop(identity(answer), None)
                kept[identity(answer)] = answer
            # An ELAN file may have tiers for notes, or for people whom the camera does not see.
            elif index < len(self.carried) or (
                _is_elan(answer.source) and answer.person not in people
            ):
                problems.append(problem)
            else:
                raise InputError(f"{answer.source}: {problem}")
        left_out = [
            f"Answers left out: {len(problems)}. For one, {first}" for first in problems[:1]
        ]
        return tuple(kept.values()), [*self.notes, *left_out]


def _read_file(path: Path) -> tuple[Sequence[Answer], list[str]]:
    require_file(path)
    if not _is_elan(path.name):
        return read_answers(path), []
    from vfoa_ros.study.annotation.elan_answers import read_elan_answers

    return read_elan_answers(path)


def _is_elan(name: str) -> bool:
    return name.lower().endswith(".eaf")


def _is_superseded(source: str, sources: Sequence[Path]) -> bool:
    """Whether the file that a copy was made from is being read again, here or after a move."""
    path = Path(source)
    return path in sources or (
        not path.exists() and any(path.parts[-2:] == other.parts[-2:] for other in sources)
    )


def answer_problem(
    answer: Answer, people: Sequence[str], targets: Sequence[str], time_s: Array | None = None
) -> str | None:
    """Why the answer does not fit the recording, if it does not."""
    which, names = f"the answer at {answer.time_s:g} s", (*targets, *people)
    choices = dict.fromkeys([*names, ELSEWHERE, *ANSWER_WORDS])
    if (word := folded(answer.target)) in ANSWER_WORDS and word in map(folded, names):
        return (
            f"{which} is ambiguous: '{word}' has a meaning of its own in answers, and is also "
            "a name in this recording. Rename that person or target."
        )
    if answer.person not in people:
        return (
            f"{which} is about '{answer.person}', who is not in the recording. "
            f"{suggestion(answer.person, dict.fromkeys(people))}"
        )
    if answer.target not in choices or answer.target == answer.person:
        others = (name for name in choices if name != answer.person)
        return (
            f"{which} has '{answer.person}' look at '{answer.target}', which is not possible. "
            f"{suggestion(answer.target, others)}"
        )
    if time_s is not None and len(time_s):
        first_s, last_s = time_s[0] - _TIME_SLACK_S, time_s[-1] + _TIME_SLACK_S
        if answer.time_s > last_s or (answer.end_s or answer.time_s) < first_s:
            return (
                f"{which} lies outside the recording, which runs from {time_s[0]:g} to "
                f"{time_s[-1]:g} s. Give seconds from its first frame."
            )
    return None
