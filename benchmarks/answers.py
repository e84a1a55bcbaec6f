"""Regenerate the tables of docs/answers.md.

    python benchmarks/answers.py DATA

DATA holds interview/ and child_robot/. The model was designed on every second child of
child_robot, and the tables are about the others.
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from docs_tables import write_table

from vfoa_ros.core.records import UNSURE, Answer
from vfoa_ros.core.timeline import Timeline
from vfoa_ros.inference.answers.attention import PersonAttention
from vfoa_ros.inference.answers.decisions import evenly
from vfoa_ros.inference.answers.lessons import lessons_of, with_lessons
from vfoa_ros.inference.answers.questions import Questioner
from vfoa_ros.inference.answers.shares import Shares, shares_of
from vfoa_ros.inference.registry import create_estimator
from vfoa_ros.simulation.sensor import NOISY, TYPICAL
from vfoa_ros.simulation.session import random_session
from vfoa_ros.study.evaluation import metrics
from vfoa_ros.study.inputs.labelled import load_recording

COUNTS = (0, 3, 6, 12, 20, 40)
FIGURES = ["kappa", "error", "bias", "ICC", "range holds", "width"]


@dataclass
class Clip:
    """One person, with the label of each of their rows; an empty one is missing."""

    timeline: Timeline
    person: str
    labels: np.ndarray
    scored: Sequence[str] | None = None
    """The targets whose shares count; None for all."""
    other_raters: Sequence[np.ndarray] = ()
    coder: np.ndarray | None = None
    """Who answers, if not whoever gave the labels."""

    def attention(self, causal: bool) -> PersonAttention:
        estimate = create_estimator().run(self.timeline, causal)[self.person]
        return PersonAttention.of(self.timeline, self.person, estimate)

    @cached_property
    def unaided(self) -> PersonAttention:
        return self.attention(causal=False)

    @cached_property
    def chosen(self) -> list[Answer]:
        return self.asked(self.labels if self.coder is None else self.coder, max(COUNTS))

    def asked(self, coder: np.ndarray, count: int, wrong_at: int | None = None) -> list[Answer]:
        """As `vfoa review` asks: each question follows from the answers before it."""
        answers: list[Answer] = []
        for index in range(count):
            time_s = next(iter(Questioner(self.unaided.given(answers)))).time_s
            answer = self.answer(coder, int(np.searchsorted(self.unaided.cues.time_s, time_s)))
            if index == wrong_at:
                others = [name for name in self.unaided.estimate.names if name != answer.target]
                answer = replace(answer, target=others[index % len(others)])
            answers.append(answer)
        return answers

    def spaced(self, count: int) -> list[Answer]:
        coder = self.labels if self.coder is None else self.coder
        return [self.answer(coder, row) for row in evenly(np.flatnonzero(coder != ""), count)]

    def answer(self, coder: np.ndarray, row: int) -> Answer:
        target = coder[row] if coder[row] in self.unaided.estimate.names else UNSURE
        return Answer(float(self.unaided.cues.time_s[row]), self.person, target)


Outcome = tuple[np.ndarray, Shares]
"""The target of each row, empty where it is not to be scored; and the shares."""


def modelled(person: PersonAttention, answers: Sequence[Answer], causal: bool = False) -> Outcome:
    person = person.given(answers)
    focus, count = person.focus(causal), len(person.cues.time_s)
    seconds = np.gradient(person.cues.time_s)
    targets = np.where((focus.chosen >= 0) & ~focus.answered, focus.target, "")
    return targets, shares_of(person, np.arange(count), seconds, 0.0)


def answers_alone(clip: Clip, count: int) -> Outcome:
    """Each frame takes the nearest of evenly spaced answers."""
    answers, estimate = clip.spaced(count), clip.unaided.estimate
    apart_s = np.abs(np.subtract.outer(clip.unaided.cues.time_s, [a.time_s for a in answers]))
    targets = np.array([answer.target for answer in answers])[apart_s.argmin(axis=1)]
    share = np.array([np.mean([a.target == name for a in answers]) for name in estimate.names])
    scored = (estimate.chosen >= 0) & (apart_s.min(axis=1) > 0)
    return np.where(scored, targets, ""), Shares(share, share * np.nan, share * np.nan)


def figures(clips: Sequence[Clip], method: Callable[[Clip], Outcome]) -> list[str]:
    frames, rows = [], []
    for clip in clips:
        targets, shares = method(clip)
        names, labels = clip.unaided.estimate.names, clip.labels
        frames.append(np.array([labels, targets])[:, (targets != "") & np.isin(labels, names)])
        rows += [
            [(labels == name).sum() / np.isin(labels, names).sum(), *found]
            for name, *found in zip(names, *shares, strict=True)
            if clip.scored is None or name in clip.scored
        ]
    true, share, low, high = np.array(rows).T
    ranges = [f"{np.mean((low <= true) & (true <= high)):.0%}", f"{100 * np.mean(high - low):.0f}"]
    return [
        f"{metrics.kappa(*np.hstack(frames)):.3f}",
        f"{100 * np.abs(share - true).mean():.1f}",
        f"{100 * (share - true).mean():+.1f}",
        f"{metrics.icc(np.column_stack([share, true])):.2f}" if len(clips) > 1 else "",
        *(["", ""] if np.isnan(low).any() else ranges),
    ]


def curve(clips: Sequence[Clip]) -> list[list[str]]:
    header = ["answers", *FIGURES, "alone: kappa", "alone: error"]
    return [header] + [
        [
            str(count),
            *figures(clips, lambda clip, n=count: modelled(clip.unaided, clip.chosen[:n])),
            *(figures(clips, lambda c, n=count: answers_alone(c, n))[:2] if count else ["", ""]),
        ]
        for count in COUNTS
    ]


def conditions(clips: Sequence[Clip], design: Sequence[Clip], interview: Clip) -> list[list[str]]:
    lessons = [
        lesson
        for clip in design
        for lesson in lessons_of(
            clip.unaided.estimate, clip.unaided.given(clip.asked(clip.labels, 12)).decisions
        )
    ]

    def taught(clip: Clip) -> Outcome:
        estimate = with_lessons(clip.unaided.estimate, lessons)
        return modelled(PersonAttention.of(clip.timeline, clip.person, estimate), [])

    def one_wrong(clip: Clip) -> Outcome:
        return modelled(clip.unaided, clip.asked(clip.labels, 12, len(clip.labels) % 12))

    cases: dict[str, tuple[Sequence[Clip], Callable[[Clip], Outcome]]] = {
        "12 chosen, on the children of the design": (
            design,
            lambda c: modelled(c.unaided, c.asked(c.labels, 12)),
        ),
        "12 chosen, one of them wrong": (clips, one_wrong),
        "12 evenly spaced": (clips, lambda c: modelled(c.unaided, c.spaced(12))),
        "12 evenly spaced, `--causal`": (
            clips,
            lambda c: modelled(c.attention(causal=True), c.spaced(12), causal=True),
        ),
        "none, but 12 in each session of ten other children": (clips, taught),
        "none, on `interview`": ([interview], lambda c: modelled(c.unaided, [])),
    }
    return [["answers", *FIGURES]] + [[name, *figures(*case)] for name, case in cases.items()]


def child_clip(folder: Path) -> Clip:
    recording = load_recording(folder)
    labels = recording.truth("child")
    raters = [load_recording(folder, (p.name,)).truth("child") for p in folder.glob("rater_*.csv")]
    # labels.csv is one rater's. The one who differs from it most goes first.
    others = sorted(raters, key=lambda rater: np.mean(rater == labels))[:-1]
    return Clip(recording.timeline, "child", labels, ("robot", "tablet"), others)


def simulated_clip(seed: int) -> Clip:
    session = random_session(1800, seed, TYPICAL.toward(NOISY, 0.5), "playroom")
    person = next(iter(session.timeline.people))
    return Clip(session.timeline, person, session.truth[person])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    folders = sorted((data / "child_robot").iterdir())
    children = sorted({folder.name[:3] for folder in folders})
    designed_on, held_out = (
        [child_clip(folder) for folder in folders if folder.name[:3] in children[half::2]]
        for half in (0, 1)
    )
    talk = load_recording(data / "interview")
    applicant = Clip(talk.timeline, "applicant", talk.truth("applicant"))
    write_table("answers.md", "curve", curve(held_out))
    write_table("answers.md", "conditions", conditions(held_out, designed_on, applicant))
    rated = [clip for clip in (*designed_on, *held_out) if clip.other_raters]
    by_another = [replace(clip, coder=clip.other_raters[0]) for clip in rated]
    write_table("answers.md", "another", curve(by_another))
    write_table("answers.md", "simulated", curve([simulated_clip(s) for s in range(100, 106)]))
