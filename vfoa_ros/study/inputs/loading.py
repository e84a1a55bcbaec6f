"""Any input of `vfoa analyze`, to a timeline with its scene, speech, marks and answers."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.timeline import TargetSeries
from vfoa_ros.study.inputs.companions import Companions
from vfoa_ros.study.inputs.folder_files import TABLES
from vfoa_ros.study.inputs.loaded import Loaded, Origin, Progress
from vfoa_ros.study.inputs.locating import InputFiles
from vfoa_ros.study.inputs.targets import with_edited_targets
from vfoa_ros.study.options import AnalysisOptions
from vfoa_ros.study.tables.csv_file import table_from
from vfoa_ros.study.tables.frames_reader import REQUIRED, read_timeline, timeline_from


def read_input(
    files: InputFiles, options: AnalysisOptions, progress: Progress | None = None
) -> Loaded:
    """The recording, with the scene's corrections and the speech file applied."""
    # The small files come first, so that a mistake in one shows before the long work.
    companions = Companions.of(files, options)
    scene, scene_is_given = companions.scene, isinstance(options.scene, Path)
    if options.overlay:
        _check_pictures(files, scene, options)
    if files.is_table:
        loaded = with_edited_targets(_read_table(files, scene), scene_is_given)
    else:
        loaded = _read_stream(files, companions, options, progress)
    return companions.applied_to(loaded.noting(files.notes))


def read_frames(frames: pd.DataFrame, options: AnalysisOptions) -> Loaded:
    """`read_input`, for a table in memory with the columns of frames.csv."""
    answers = tuple(filter(None, [options.answers]))
    files = InputFiles("", Path(), options.scene, options.speech, options.marks, answers)
    companions = Companions.of(files, options)
    timeline = timeline_from(table_from(frames, REQUIRED), companions.scene)
    loaded = with_edited_targets(Loaded(timeline, companions.scene, Origin()), True)
    return companions.applied_to(loaded)


def _check_pictures(files: InputFiles, scene: Scene, options: AnalysisOptions) -> None:
    from vfoa_ros.study.inputs.pictures import open_pictures

    path = Path(files.origin.path)
    if path.suffix.lower() in TABLES or not path.name:
        raise InputError(f"{files.data} holds no images to draw on. Use --schematic instead.")
    if files.is_table or path.name == "bag":  # Any other input is opened next anyway.
        open_pictures(path, scene, options.hfov_deg, options.topics or files.origin.topics).close()


def _read_stream(
    files: InputFiles, companions: Companions, options: AnalysisOptions, progress: Progress | None
) -> Loaded:
    # Tables need no decoder and no model.
    from vfoa_ros.study.inputs import perceived, recorded

    # A recording of ours may hold the images too, which are read when the user asks for them.
    if not (options.topics and options.topics.color) and recorded.holds_features(files.data):
        loaded = recorded.read_recorded(files, companions.scene, progress)
        return with_edited_targets(loaded, isinstance(options.scene, Path))
    if table := perceived.reusable_result(files, companions, options):
        loaded = _read_table(table, companions.scene)
        here = files.origin
        return replace(loaded, origin=replace(loaded.origin, path=here.path, content=here.content))
    return perceived.read_perceived(files, companions, options, progress)


def _read_table(files: InputFiles, scene: Scene) -> Loaded:
    """A table of ours passes on what its summary says about the recording behind it."""
    timeline, summary = read_timeline(files.data, scene), files.result
    if summary is None:
        return Loaded(timeline, scene, replace(files.origin, start_ns=timeline.start_ns))
    if not timeline.people:  # With nobody in it, the table has no rows to tell its length.
        time_s = np.linspace(0, summary["duration_s"], summary["frames"], endpoint=False)
        still = {t.name: TargetSeries.still(t, len(time_s)) for t in scene.placed_targets()}
        timeline = replace(timeline, time_s=time_s, targets=still)
    return Loaded(timeline, scene, files.origin)
