"""A result folder under review: the next questions, and the shares as the answers come in."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import pandas as pd

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.records import Answer, Question
from vfoa_ros.core.timeline import FocusSeries
from vfoa_ros.inference.answers.questions import Questioner
from vfoa_ros.inference.registry import create_estimator
from vfoa_ros.study.analysis import with_every_row
from vfoa_ros.study.inputs.answers import answer_problem
from vfoa_ros.study.inputs.loading import read_input
from vfoa_ros.study.inputs.locating import locate
from vfoa_ros.study.results.earlier_options import options_of_result
from vfoa_ros.study.results.summary_file import read_summary
from vfoa_ros.study.shares import SessionAttention, ShareAdvice
from vfoa_ros.study.tables.answers import append_answer, identity, own_answers, remove_answer


class ReviewSession:
    """Reads the result's tables, and never its video. Each answer is on the disk at once."""

    def __init__(self, folder: Path) -> None:
        summary = read_summary(folder)
        self._options = options_of_result(folder)
        files = locate(folder / "frames.csv", self._options)
        loaded = read_input(files, self._options)
        self.scene, self.marks, self.origin = loaded.scene, loaded.marks, loaded.origin
        self.answers = list(loaded.answers)
        self.timeline = with_every_row(loaded.timeline, self.scene, self.answers)
        self._path = own_answers(folder)
        self._added: list[Answer] = []
        self._session = self._estimated()
        main = [self.scene.about] if self.scene.about else summary["main_people"]
        main = [name for name in main if name in self.timeline.people]
        self.people = [name for name in main if self._session.people[name].is_known] or main
        """Those whom the questions are about."""

    def questions(
        self, count: int, pending: Sequence[Question] = (), person: str | None = None
    ) -> list[Question]:
        """The best first. `pending` are questions that have been put and not yet answered."""

        def about(name: str) -> Iterator[tuple[float, Question]]:
            pending_s = [question.time_s for question in pending if question.person == name]
            for gain, time_s in Questioner(self._session.people[name], pending_s):
                yield -gain, Question(round(time_s, 6), name)

        everyone = heapq.merge(*map(about, [person] if person else self.people))
        return [question for _, question in islice(everyone, count)]

    def add(self, answer: Answer) -> None:
        people = self.timeline.people
        if problem := answer_problem(answer, list(people), list(self.timeline.targets)):
            raise InputError(f"Not saved: {problem}")
        append_answer(self._path, answer)
        self.answers.append(answer)
        self._added.append(answer)
        timeline = with_every_row(self.timeline, self.scene, [answer])
        if all(len(timeline.people[n].frames) == len(s.frames) for n, s in people.items()):
            self._session = self._session.given(self.answers)
        else:
            self.timeline = timeline
            self._session = self._estimated()

    def remove(self, answer: Answer) -> None:
        """Takes back the latest row of the file that holds this answer."""
        remove_answer(self._path, answer)
        for answers in (self.answers, self._added):
            same = [i for i, other in enumerate(answers) if identity(other) == identity(answer)]
            if same:
                del answers[same[-1]]
        self._session = self._session.given(self.answers)

    def undo(self) -> Answer | None:
        """Takes back the latest answer that was added here."""
        answer = self._added[-1] if self._added else None
        if answer:
            self.remove(answer)
        return answer

    def focus(self) -> dict[str, FocusSeries]:
        return self._session.focus(self._options.causal)

    def shares(self, people: Sequence[str] = ()) -> pd.DataFrame:
        """Of the whole recording: person, target, share, share_low, share_high."""
        return self._session.table(people or self.people)

    def advice(self, people: Sequence[str] = ()) -> dict[str, ShareAdvice]:
        return {name: self._session.advice(name) for name in people or self.people}

    def _estimated(self) -> SessionAttention:
        estimator = create_estimator(self._options.estimator, self._options.fitted)
        estimate = estimator.run(self.timeline, self._options.causal)
        return SessionAttention.of(self.timeline, estimate, self._options.study_lessons).given(
            self.answers
        )
