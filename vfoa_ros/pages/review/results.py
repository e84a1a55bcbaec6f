"""The results in the folder under review, and how much each needs answers."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.records import Answer
from vfoa_ros.core.scene import Correction, Scene
from vfoa_ros.core.scene_file import load_scene
from vfoa_ros.pages.scene_saving import save_over
from vfoa_ros.study.inputs.folder_files import file_in, files_in
from vfoa_ros.study.results.subject import subject_of
from vfoa_ros.study.results.summary_file import SUMMARY, read_summary, result_in
from vfoa_ros.study.review import ReviewSession
from vfoa_ros.study.tables.answers import ANSWERS, read_answers


@dataclass(eq=False)
class ReviewedResult:
    folder: Path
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
        written_ns = (folder / SUMMARY).stat().st_mtime_ns
        coded = [*files_in(folder, "answers"), *files_in(folder, "corrections")]
        is_stale = any(path.stat().st_mtime_ns > written_ns for path in coded)
        return cls(folder, subject, max(widths, default=0.0), is_stale)

    @property
    def name(self) -> str:
        return self.folder.name

    @cached_property
    def session(self) -> ReviewSession:
        return ReviewSession(self.folder)

    def unload(self) -> None:
        vars(self).pop("session", None)

    def own_answers(self) -> tuple[Answer, ...]:
        """Those in the coder's file, without the ones that came with the recording."""
        return read_answers(self.folder / ANSWERS)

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
    for result in results if len(results) > 1 else ():
        if result.is_stale and result.subject:
            result.widest_range = result.session.advice([result.subject])[
                result.subject
            ].widest_range
            result.unload()
    return by_need(results)


def by_need(results: list[ReviewedResult]) -> list[ReviewedResult]:
    return sorted(results, key=lambda result: -result.widest_range)
