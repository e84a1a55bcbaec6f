"""A video or a bag of images, to a timeline. Perception is slow, so none of it is done twice."""

import hashlib
from collections.abc import Generator
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from typing import TypeVar

from vfoa_ros.core.records import Snapshot
from vfoa_ros.core.scene import PersonSpec, Scene, TargetSpec
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.core.timeline import PersonSeries, TargetSeries, Timeline
from vfoa_ros.core.version import VERSION
from vfoa_ros.models.store import fetch_required
from vfoa_ros.sources.chapters import chapters_of
from vfoa_ros.sources.opening import open_source
from vfoa_ros.sources.source import Source
from vfoa_ros.study.inputs.collecting import alert_warnings, collect
from vfoa_ros.study.inputs.companions import Companions
from vfoa_ros.study.inputs.feature_log import FeatureLog
from vfoa_ros.study.inputs.loaded import Loaded, Progress, perceived_part
from vfoa_ros.study.inputs.locating import InputFiles, content_id, is_result_of, is_same_folder
from vfoa_ros.study.options import AnalysisOptions
from vfoa_ros.study.results.provenance import weight_hashes
from vfoa_ros.study.results.summary_file import plain
from vfoa_ros.study.tables.csv_writer import DECIMALS

Series = TypeVar("Series", PersonSeries, TargetSeries)


def read_perceived(
    files: InputFiles, companions: Companions, options: AnalysisOptions, progress: Progress | None
) -> Loaded:
    from vfoa_ros.study.inputs.boxes import settled
    from vfoa_ros.study.inputs.pictures import upright_scene
    from vfoa_ros.study.inputs.recorded_speech import with_recorded_speech

    companions.check_before_perception()
    path, settings = files.data.absolute(), options.perception
    warnings: list[str] = []
    scene = companions.scene
    upright = upright_scene(
        path, scene, options.hfov_deg, options.topics, warnings.append, settings
    )
    fetch_required(settings, _has_moving_targets(scene))
    digest = _features_digest(files, companions, options)
    with (
        open_source(path, upright, options.hfov_deg, options.topics) as source,
        FeatureLog(options.out, files.origin.content, digest, source.frame_count) as log,
        closing(_snapshots(source, path, upright, options, log)) as seen,
    ):
        placed = (replace(found, targets=scene.targets_in(found)) for found in seen)
        snapshots = with_recorded_speech(placed, path, scene, source.warn)
        timeline = collect(snapshots, files.data, source.frame_count, progress)
    timeline = _as_stored(settled(timeline, upright, path, options))
    used = asdict(settings) | {"hfov_deg": options.hfov_deg or scene.camera.hfov_deg}
    if options.topics:
        used["topics"] = asdict(options.topics)
    origin = replace(
        files.origin,
        start_ns=timeline.start_ns,
        warnings=(*warnings, *source.warnings, *alert_warnings(timeline)),
        perception=used,
        weights=weight_hashes(settings, _has_moving_targets(scene)),
        scene=perceived_part(scene),
        features=digest,
    )
    return Loaded(timeline, scene, origin)


def reusable_result(
    files: InputFiles, companions: Companions, options: AnalysisOptions
) -> InputFiles | None:
    """The frames.csv in `out` if it has the features that are asked for."""
    if not (options.reuse_features and options.out):
        return None
    table = InputFiles(files.name, options.out / "frames.csv")
    if not (table.result and is_result_of(table.result, files.origin, options.out)):
        return None
    scene, earlier = companions.scene, table.origin
    asks_for_nothing = (
        options.perception == PerceptionSettings() and not options.hfov_deg and not options.topics
    )
    if asks_for_nothing and is_same_folder(files.data.parent, options.out):
        # Bringing a result up to date keeps its features, whichever options and version made them.
        is_current = earlier.content in ("", files.origin.content)
        is_current &= earlier.scene == perceived_part(scene)
    else:
        is_current = earlier.features == _features_digest(files, companions, options)
    return table if is_current else None


def _snapshots(
    source: Source, path: Path, scene: Scene, options: AnalysisOptions, log: FeatureLog
) -> Generator[Snapshot, None, None]:
    """Those that an interrupted run left in the log, and then the rest."""
    from vfoa_ros.perception.pipeline import perceive
    from vfoa_ros.study.inputs.boxes import previews

    yield from log.replay()
    if log.warnings is not None:
        source.warnings += log.warnings
        return
    done_ns = log.last_ns
    frames = (frame for frame in source if done_ns is None or frame.stamp_ns > done_ns)
    ahead = previews(scene, path, options)
    for *_, found in perceive(frames, scene, options.perception, log.state, log.note_state, ahead):
        log.add(found)
        yield found
    log.finish(source.warnings)


def _has_moving_targets(scene: Scene) -> bool:
    return any(target.moves for target in scene.targets.values())


def _features_digest(files: InputFiles, companions: Companions, options: AnalysisOptions) -> str:
    scene = companions.scene
    boxed: list[PersonSpec | TargetSpec] = [*scene.people.values(), *scene.targets.values()]
    calibration = scene.camera.calibration
    parts = [files.data] if files.data.is_dir() else chapters_of(files.data)
    facts = [
        VERSION,
        [content_id(path) for path in (*parts, *filter(None, [calibration]))],
        perceived_part(scene),
        plain([asdict(options.perception), options.hfov_deg]),
        options.topics,
        options.causal and any(each.box for each in boxed),
        weight_hashes(options.perception, _has_moving_targets(scene)),
        # In frames.csv, the speech file has replaced what was heard of these.
        sorted(companions.speech),
    ]
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def _as_stored(timeline: Timeline) -> Timeline:
    """Rounded as in frames.csv, so that a second analysis, from that table, changes no number."""

    def rounded(series: Series) -> Series:
        floats = {key: value for key, value in vars(series).items() if key != "frames"}
        return replace(series, **{key: value.round(DECIMALS) for key, value in floats.items()})

    return replace(
        timeline,
        time_s=timeline.time_s.round(DECIMALS),
        people={name: rounded(series) for name, series in timeline.people.items()},
        targets={name: rounded(series) for name, series in timeline.targets.items()},
    )
