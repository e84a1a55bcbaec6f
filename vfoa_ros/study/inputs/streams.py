"""Videos and bags, to a timeline: through perception, or from features that were recorded live."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace

from vfoa_ros.core import limits
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.records import Snapshot
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.scene_file import load_scene
from vfoa_ros.core.timeline import TargetSeries, Timeline
from vfoa_ros.sources.opening import open_source
from vfoa_ros.sources.rosbag.features import is_feature_bag, read_feature_bag
from vfoa_ros.study.inputs.folder_files import file_in
from vfoa_ros.study.inputs.loaded import Loaded, Origin, Progress
from vfoa_ros.study.inputs.locating import InputFiles
from vfoa_ros.study.inputs.recorded_speech import with_recorded_speech
from vfoa_ros.study.options import AnalysisOptions
from vfoa_ros.study.results.summary_file import SUMMARY, find_summary
from vfoa_ros.study.tables.frames_reader import same_place


def read_stream(
    files: InputFiles, scene: Scene, options: AnalysisOptions, progress: Progress | None
) -> Loaded:
    # A recording of ours may hold the images too, which are read when the user asks for them.
    wants_images = options.overlay or (options.topics and options.topics.color)
    if is_feature_bag(files.data) and not wants_images:
        return _read_features(files, scene, progress)
    return _perceive(files, scene, options, progress)


def _perceive(
    files: InputFiles, scene: Scene, options: AnalysisOptions, progress: Progress | None
) -> Loaded:
    from vfoa_ros.perception.pipeline import perceive  # Recorded features need no model.
    from vfoa_ros.study.results.provenance import weight_hashes

    settings = options.perception
    path = files.data.absolute()
    with open_source(path, scene, options.hfov_deg, options.topics) as source:
        seen = perceive(source, scene, settings)
        snapshots: Iterable[Snapshot] = (
            replace(found, targets=scene.targets_in(found)) for *_, found in seen
        )
        snapshots = with_recorded_speech(snapshots, path, scene, source.warn)
        timeline = _collect(snapshots, files, source.frame_count, progress)
    used = asdict(settings) | {"hfov_deg": options.hfov_deg or scene.camera.hfov_deg}
    origin = _origin(files, timeline, source.warnings)
    return Loaded(
        timeline, scene, replace(origin, perception=used, weights=weight_hashes(settings))
    )


def _read_features(files: InputFiles, scene: Scene, progress: Progress | None) -> Loaded:
    recording = read_feature_bag(files.data)
    timeline = _collect(recording.snapshots, files, None, progress)
    targets, notes = _targets(timeline, scene, load_scene(file_in(files.data.parent, "scene")))
    up = timeline.up if scene.camera.tilt_deg is None else scene.camera.up
    origin = _origin(files, timeline, recording.warnings)
    # What made the features is not in the bag, but in the result that was written beside it.
    earlier = (find_summary(files.data.parent / SUMMARY) or {}).get("recording", {})
    if earlier.get("start_ns") == origin.start_ns:
        origin = replace(origin, **{k: earlier[k] for k in ("simulated", "perception", "weights")})
    return Loaded(
        replace(timeline, targets=targets, up=up),
        scene,
        origin,
        tuple(recording.marks),
        tuple(notes),
    )


def _targets(
    timeline: Timeline, scene: Scene, recorded_with: Scene
) -> tuple[dict[str, TargetSeries], list[str]]:
    """The recorded targets, since a controller may have moved or removed them.

    One that never moved goes to where `scene` has it, if that corrects the recording's own scene.
    """
    count = len(timeline.time_s)
    targets, notes = dict(timeline.targets), []
    for target in scene.placed_targets() if count else ():
        name, placed = target.name, TargetSeries.still(target, count)
        recorded = targets.get(name)
        if recorded is not None:
            never_moved = same_place(recorded, TargetSeries.still(recorded.at(0, name), count))
            if not never_moved or same_place(recorded, placed):
                continue
        if scene.targets[name] != recorded_with.targets.get(name):
            targets[name] = replace(placed, speaking=(recorded or placed).speaking)
        elif recorded is not None and not (scene.targets[name].frame or scene.targets[name].topic):
            notes.append(
                f"{name} is taken where it was recorded, which is not where scene.yaml has it. "
                "To move it, give a corrected copy of that file with --scene."
            )
    return targets, notes


def _origin(files: InputFiles, timeline: Timeline, warnings: Iterable[str]) -> Origin:
    return Origin(files.name, files.path, start_ns=timeline.start_ns, warnings=tuple(warnings))


def _collect(
    snapshots: Iterable[Snapshot], files: InputFiles, total: int | None, progress: Progress | None
) -> Timeline:
    def watched() -> Iterator[Snapshot]:
        names: set[str] = set()
        for done, snapshot in enumerate(snapshots, start=1):
            names.update(person.name for person in snapshot.people)
            if len(names) > limits.MAX_PEOPLE_PER_RECORDING:
                raise InputError(
                    f"{files.data} shows more than the limit of "
                    f"{limits.MAX_PEOPLE_PER_RECORDING} people. Split it."
                )
            if progress:
                progress(done, total)
            yield snapshot

    return Timeline.from_snapshots(watched())
