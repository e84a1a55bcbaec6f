"""Labelled recording folders, for fitting, training and benchmarks."""

from dataclasses import dataclass
from pathlib import Path

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.records import Answer
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.timeline import Timeline
from vfoa_ros.study.annotation.labels import Labels, agreed, read_labels
from vfoa_ros.study.inputs.folder_files import file_in
from vfoa_ros.study.inputs.loading import read_input
from vfoa_ros.study.inputs.locating import locate
from vfoa_ros.study.options import AnalysisOptions
from vfoa_ros.study.tables.csv_file import Names


@dataclass(frozen=True, eq=False)
class Recording:
    folder: Path
    scene: Scene
    timeline: Timeline
    labels: Labels | None
    """In the letter case of the recording's names."""
    answers: tuple[Answer, ...] = ()

    def truth(self, person: str) -> Names:
        """The label of each of a person's rows, or `UNLABELLED`."""
        labels = self.labels or Labels.from_rows((), self.folder)
        return labels.at(person, self.timeline.time_s)[self.timeline.people[person].frames]


def load_recording(
    folder: Path, label_files: tuple[str, ...] = (), scene: Path | None = None
) -> Recording:
    """Of several `label_files`, which are names in the folder, only what agrees is kept."""
    if not folder.is_dir():
        raise InputError(
            f"{folder} is not a folder. Name a recording folder, with frames.csv or bag/."
        )
    options = AnalysisOptions(scene=scene)
    loaded = read_input(locate(folder, options, reuse_result=True), options)
    paths = [folder / name for name in label_files] if label_files else [file_in(folder, "labels")]
    known = [*loaded.timeline.people, *loaded.timeline.targets]
    coders = [read_labels(path).renamed(known) for path in paths if path]
    labels = agreed(coders) if coders else None
    return Recording(folder, loaded.scene, loaded.timeline, labels, loaded.answers)
