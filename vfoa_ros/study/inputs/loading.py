"""Any input of `vfoa analyze`, to a timeline with its scene, speech and marks."""

from dataclasses import replace

import numpy as np

from vfoa_ros.core.scene import Scene
from vfoa_ros.core.timeline import TargetSeries
from vfoa_ros.study.inputs.companions import Companions as Companions
from vfoa_ros.study.inputs.folder_files import file_in
from vfoa_ros.study.inputs.loaded import Loaded as Loaded
from vfoa_ros.study.inputs.loaded import Origin as Origin
from vfoa_ros.study.inputs.loaded import Progress as Progress
from vfoa_ros.study.inputs.locating import OVERLAY as OVERLAY
from vfoa_ros.study.inputs.locating import InputFiles
from vfoa_ros.study.inputs.locating import images_in as images_in
from vfoa_ros.study.inputs.locating import locate as locate
from vfoa_ros.study.options import AnalysisOptions
from vfoa_ros.study.results.summary_file import SUMMARY, find_summary, written_by
from vfoa_ros.study.tables.frames_reader import read_timeline


def read_input(
    files: InputFiles, options: AnalysisOptions, progress: Progress | None = None
) -> Loaded:
    """The recording, with the scene's corrections and the speech file applied."""
    # The small files come first, so that a mistake in one shows before the long work.
    companions = Companions.read(files.scene, files.speech, files.marks, files.answers)
    if files.is_table:
        loaded = _read_table(files, companions.scene)
    else:
        # Tables need no decoder and no model.
        from vfoa_ros.study.inputs.streams import read_stream

        loaded = read_stream(files, companions.scene, options, progress)
    if files.scene is None and file_in(files.data.parent, "scene"):
        note = "The scene.yaml beside the input was not used. Give --scene, or the folder."
        loaded = replace(loaded, notes=(*loaded.notes, note))
    return companions.applied_to(loaded)


def _read_table(files: InputFiles, scene: Scene) -> Loaded:
    """A table of ours passes on what its summary says about the recording behind it."""
    timeline = read_timeline(files.data, scene)
    summary = find_summary(files.data.with_name(SUMMARY))
    if summary is None or files.data.name != "frames.csv" or not written_by(summary, files.data):
        return Loaded(timeline, scene, Origin(files.name, files.path, start_ns=timeline.start_ns))
    if not timeline.people:  # With nobody in it, the table has no rows to tell its length.
        time_s = np.linspace(0, summary["duration_s"], summary["frames"], endpoint=False)
        still = {t.name: TargetSeries.still(t, len(time_s)) for t in scene.placed_targets()}
        timeline = replace(timeline, time_s=time_s, targets=still)
    earlier = Origin(path=summary["input"], **summary["recording"])
    return Loaded(timeline, scene, replace(earlier, warnings=tuple(earlier.warnings)))
