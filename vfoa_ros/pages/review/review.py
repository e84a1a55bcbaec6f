"""What the review page can ask for. Each request names its session, as two tabs may differ."""

import threading
from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

from pydantic import Field

from vfoa_ros.core.clock import clock
from vfoa_ros.core.errors import InputError, unknown_choice
from vfoa_ros.core.records import Answer, Question
from vfoa_ros.core.scene import Correction, Scene
from vfoa_ros.core.timeline import Timeline
from vfoa_ros.inference.answers.priors import MOST_ANSWERS_ADVISED, USABLE_RANGE
from vfoa_ros.pages.drawing import image_url
from vfoa_ros.pages.review.footage import Footage, SeparateVideo
from vfoa_ros.pages.review.lanes import lanes_of
from vfoa_ros.pages.review.marking import head_at, marks_in
from vfoa_ros.pages.review.results import ReviewedResult, by_need, results_in
from vfoa_ros.pages.server import Action, Reply
from vfoa_ros.study.inputs.loaded import Origin
from vfoa_ros.study.results.summary_file import SUMMARY, find_summary
from vfoa_ros.study.tables.answers import identity

_LONGEST_SIDE_PX = 1280
_PICTURES_PER_S = 15
_MOST_PICTURES = 120
_RELOAD_S = 1.5


@dataclass(frozen=True)
class _Change:
    result: ReviewedResult
    words: str
    revert: Callable[[], None]
    question: Question | None = None
    """What is asked again when it is undone."""


class Review:
    folder = "review"

    def __init__(self, folder: Path, video: SeparateVideo | None = None) -> None:
        self._video = video
        self._results = {result.name: result for result in results_in(folder)}
        if video and len(self._results) > 1:
            raise InputError("--video belongs to one session. Give that session's folder.")
        self._changes: list[_Change] = []
        self._lock = threading.RLock()
        self._current = next(iter(self._results.values()))
        self._footage = self._footage_of(self._current)
        self._timeline: Timeline | None = None
        self.reports: dict[Path, None] = {}
        """Those that were brought up to date, in order."""
        self.finished, self._is_open = threading.Event(), threading.Event()

    @property
    def actions(self) -> list[Action]:
        reading: list[Action] = [self.glimpse, self.open, self.questions, self.timeline, self.clip]
        return [*reading, self.answer, self.remove, self.swap, self.undo, self.leave, self.finish]

    def glimpse(self, session: str | None) -> Reply:
        """What the summary alone can show, since a long session takes seconds to load."""
        self._is_open.set()
        with self._lock:
            result = self._opened(session)
            time_s = None if result.is_loaded else result.stored_advice.get("next_s")
            question = None if time_s is None else {"time_s": time_s, "person": result.subject}
            return self._outline(result) | {"person": result.subject, "question": question}

    def open(self, session: str, person: str) -> Reply:
        with self._lock:
            return self._state(self._opened(session), person)

    def questions(
        self, session: str, person: str, count: Annotated[int, Field(ge=1)], pending: list[Question]
    ) -> Reply:
        with self._lock:
            questions = self._opened(session).session.questions(count, pending, person)
        return {"questions": [question._asdict() for question in questions]}

    def timeline(self, session: str) -> Reply:
        with self._lock:
            result = self._opened(session)
            return lanes_of(result.session, result.people)

    def clip(self, session: str, start_s: float, end_s: float) -> Generator[Reply, None, None]:
        """It takes no lock, so that the pictures never wait for the statistics."""
        if session != self._current.name:
            self.open(session, "")
        result, footage, timeline = self._current, self._footage, self._timeline
        step_s = max(1 / _PICTURES_PER_S, (end_s - start_s) / _MOST_PICTURES)
        unmarked: Reply = {"heads": [], "things": []}
        picture = None
        for picture in footage.pictures(start_s, end_s, step_s):
            camera, marks = picture.frame.camera, unmarked
            if footage.marks_people and timeline is not None:
                marks = marks_in(picture, timeline)
            elif footage.marks_people and (pixel := result.stored_advice.get("next_pixel")):
                marks = marks | {"heads": [head_at(str(result.subject), pixel, camera)]}
            yield marks | {
                "time_s": picture.time_s,
                "image": image_url(picture.frame, _LONGEST_SIDE_PX),
                "size": [camera.width, camera.height],
            }
        if picture is None:
            yield unmarked | {"time_s": start_s, "image": None, "size": [16, 9]}

    def answer(
        self, session: str, person: str, answers: Annotated[list[Answer], Field(min_length=1)]
    ) -> Reply:
        """Several answers, such as a stretch left out for everyone, are undone as one."""

        def take_back() -> None:
            for answer in answers:
                result.session.remove(answer)

        with self._lock:
            result, first = self._opened(session), answers[0]
            result.is_stale = True
            for answer in answers:
                result.session.add(answer)
            question = None if first.end_s else Question(first.time_s, first.person)
            return self._changed(_Change(result, _words(answers), take_back, question), person)

    def remove(self, session: str, person: str, answer: Answer) -> Reply:
        with self._lock:
            result = self._opened(session)
            if identity(answer) not in map(identity, result.removable_answers()):
                raise InputError("That answer is not in answers.csv. Give a new one over it.")
            result.session.remove(answer)
            words = f"the removal of {_words([answer])}"
            return self._changed(_Change(result, words, lambda: result.session.add(answer)), person)

    def swap(self, session: str, person: str, correction: Correction) -> Reply:
        with self._lock:
            result = self._opened(session)
            for name in set(correction.swap) - set(result.session.timeline.people):
                raise unknown_choice("person", name, result.session.timeline.people)
            result.swap(correction)
            when = _stretch_words(correction.start_s, correction.end_s)
            words = f"{' and '.join(correction.swap)} swapped {when}"
            return self._changed(_Change(result, words, partial(result.unswap, correction)), person)

    def undo(self, person: str) -> Reply:
        with self._lock:
            if not self._changes:
                raise InputError("There is nothing to undo.")
            change = self._changes[-1]
            result = self._opened(change.result.name)
            change.revert()
            result.is_stale = True
            self._changes.pop()
            question = change.question
            state = self._state(result, question.person if question else person)
            return state | {"undone": change.words, "question": question and question._asdict()}

    def update(self) -> Reply:
        """Brings the tables and reports up to date with the answers."""
        from vfoa_ros.study.batch.study import update_study
        from vfoa_ros.study.results.update import update_result
        from vfoa_ros.study.results.writer import REPORT

        with self._lock:
            stale = [result for result in self._results.values() if result.is_stale]
            for result in stale:
                result.summary = update_result(result.folder)
                self.reports[result.folder / REPORT] = None
            # A session that is reviewed on its own is still part of its study's tables.
            for study in {result.folder.parent for result in stale}:
                if "results" in (find_summary(study / SUMMARY) or {}):
                    update_study(study)
                    self.reports[study / "measures.csv"] = None
            for result in stale:
                result.is_stale = False
            return {"reports": list(self.reports)}

    def leave(self) -> Reply:
        """For a coder who closes the tab, and forgets the terminal. A reload need not wait."""
        self._is_open.clear()
        return {} if self._is_open.wait(_RELOAD_S) else self.update()

    def finish(self) -> Reply:
        reply = self.update()
        self.finished.set()
        return reply

    def close(self) -> None:
        self._footage.close()

    def _opened(self, name: str | None) -> ReviewedResult:
        """Only one is in memory at a time."""
        if name is not None and name != self._current.name:
            if name not in self._results:
                raise unknown_choice("session", name, self._results)
            footage = self._footage_of(self._results[name])
            self._footage.close()
            self._current.unload()
            self._footage, self._timeline = footage, None
            self._current = self._results[name]
        return self._current

    def _footage_of(self, result: ReviewedResult) -> Footage:
        scene = Scene.model_validate(result.summary["settings"]["scene"])
        return Footage(result.folder, Origin.of_result(result.summary), scene, self._video)

    def _changed(self, change: _Change, person: str) -> Reply:
        change.result.is_stale = True
        self._changes.append(change)
        return self._state(change.result, person)

    def _state(self, result: ReviewedResult, person: str) -> Reply:
        session = result.session
        self._timeline = session.timeline
        person = person if person in result.people else result.people[0]
        advice = session.advice([person])[person]
        if person == result.subject:
            result.widest_range = advice.widest_range
        return self._outline(result) | {
            "person": person,
            "shares": session.shares([person]).to_dict("records"),
            "advice": vars(advice) | {"or_more": advice.answers_needed >= MOST_ANSWERS_ADVISED},
            "answers": session.answers,
        }

    def _outline(self, result: ReviewedResult) -> Reply:
        choices = [*result.summary["targets"], *result.people]
        sessions = [
            {
                "name": other.name,
                "widest_range": other.widest_range,
                "usable": other.widest_range <= USABLE_RANGE,
            }
            for other in by_need(list(self._results.values()))
        ]
        return {
            "session": result.name,
            "sessions": sessions,
            "people": result.people,
            "choices": {name: [one for one in choices if one != name] for name in result.people},
            "last_change": self._changes[-1].words if self._changes else None,
            "has_pictures": self._footage.has_pictures,
            "marks_people": self._footage.marks_people,
            "note": self._footage.note,
        }


def _words(answers: list[Answer]) -> str:
    first, people = answers[0], " and ".join(answer.person for answer in answers)
    return f"{first.target} for {people} {_stretch_words(first.time_s, first.end_s)}"


def _stretch_words(start_s: float, end_s: float | None) -> str:
    return f"from {clock(start_s)} to {clock(end_s)}" if end_s else f"at {clock(start_s)}"
