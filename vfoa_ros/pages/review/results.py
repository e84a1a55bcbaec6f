"""The results in the folder under review, and how much each needs answers."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.records import Answer
from vfoa_ros.core.scene import Correction, Scene
from vfoa_ros.core.scene_file import load_scene
from vfoa_ros.pages.scene_saving import save_over
from vfoa_ros.study.inputs.folder_files import file_in
from vfoa_ros.study.results.subject import subject_of
from vfoa_ros.study.results.summary_file import (
    Summary,
    lacks_answers,
    read_summary,
    result_in,
)
from vfoa_ros.study.tables.answers import own_answers, read_answers

if TYPE_CHECKING:
    from vfoa_ros.study.review import ReviewSession

_MOST_PEOPLE = 12


@dataclass(eq=False)
class ReviewedResult:
    folder: Path
    summary: Summary
    subject: str | None
    """Whom the report is about."""
    widest_range: float
    """Of the subject's shares."""
    is_stale: bool
    """Whether its tables lack some of the answers or swaps."""

    @classmethod
    def read(cls, folder: Path) -> "ReviewedResult":
        """From the summary, since a study may hold hundreds."""
        summary = read_summary(folder)
        subject = subject_of(summary) or next(iter(summary["people"]), None)
        rows = summary["people"][subject]["targets"].values() if subject else ()
        widths = [
            1.0 if row.get("share_high") is None else row["share_high"] - row["share_low"]
            for row in rows
        ]
        return cls(folder, summary, subject, max(widths, default=0.0), lacks_answers(folder))

    @property
    def name(self) -> str:
        return self.folder.name

    @cached_property
    def session(self) -> "ReviewSession":
        # The first picture need not wait for the estimators' libraries.
        from vfoa_ros.study.review import ReviewSession

        return ReviewSession(self.folder)

    @property
    def is_loaded(self) -> bool:
        return "session" in vars(self)

    @property
    def people(self) -> list[str]:
        """The subject first. Passers-by come last, and would push the others off the page."""
        names = [self.subject, *self.summary["main_people"], *self.summary["people"]]
        return list(dict.fromkeys(filter(None, names)))[:_MOST_PEOPLE]

    @property
    def stored_advice(self) -> dict[str, Any]:
        """Empty if it is out of date."""
        return {} if self.is_stale else self.summary.get("advice", {}).get(self.subject, {})

    def unload(self) -> None:
        vars(self).pop("session", None)

    def removable_answers(self) -> tuple[Answer, ...]:
        """Those in the coder's file, without the ones that came with the recording."""
        return read_answers(own_answers(self.folder))

    def swap(self, correction: Correction) -> None:
        self._save_corrections([*self._corrections(), correction])

    def unswap(self, correction: Correction) -> None:
        corrections = self._corrections()[::-1]
        if correction in corrections:
            corrections.remove(correction)
        self._save_corrections(corrections[::-1])

    @property
    def _corrections_file(self) -> Path:
        return file_in(self.folder, "corrections") or self.folder / "corrections.yaml"

    def _corrections(self) -> list[Correction]:
        return list(load_scene(file_in(self.folder, "corrections")).corrections)

    def _save_corrections(self, corrections: list[Correction]) -> None:
        save_over(Scene(corrections=tuple(corrections)), self._corrections_file)
        self.unload()


def results_in(folder: Path) -> list[ReviewedResult]:
    """The folder's own result, or those of a study. The one that needs answers most is first."""
    if not folder.is_dir():
        cause = "is a file" if folder.exists() else "does not exist"
        raise InputError(f"{folder} {cause}. Give a result folder of `vfoa analyze`, or a study's.")
    inside = [] if result_in(folder) else list(filter(result_in, sorted(folder.iterdir())))
    results = [ReviewedResult.read(path.resolve()) for path in inside or [folder]]
    if not (results := [result for result in results if result.subject]):
        raise InputError(f"Nobody was seen in {folder}, so there is nothing to ask about.")
    for result in results:
        if result.is_stale and result.subject:
            result.widest_range = result.session.advice([result.subject])[
                result.subject
            ].widest_range
            if len(results) > 1:
                result.unload()
    return by_need(results)


def by_need(results: list[ReviewedResult]) -> list[ReviewedResult]:
    return sorted(results, key=lambda result: -result.widest_range)
