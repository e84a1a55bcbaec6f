"""What hindsight adds to the people and targets that a scene gives as boxes."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from vfoa_ros.core.frame import Frame
from vfoa_ros.core.geometry import Array, angle_deg
from vfoa_ros.core.scene import Scene, TargetSpec, TimedBox
from vfoa_ros.core.timeline import TargetSeries, Timeline
from vfoa_ros.perception.things.box import ImageBox
from vfoa_ros.perception.things.nanotrack import NanoTrack
from vfoa_ros.perception.things.stage import boxed_targets
from vfoa_ros.perception.things.thing import AT_SLACK_S, SUGGESTED_SPREAD, lost_alert
from vfoa_ros.perception.things.tracker import ThingTracker
from vfoa_ros.sources.playback import Playback
from vfoa_ros.study.inputs.pictures import open_pictures
from vfoa_ros.study.options import AnalysisOptions

_STEP_S = 0.065
_CHUNK_BYTES = 200_000_000
# Beyond this, the camera had moved by the box's time, and earlier pictures do not say by how much.
_MAX_CAMERA_TURN_DEG = 3.0


def previews(scene: Scene, path: Path, options: AnalysisOptions) -> dict[float, Frame]:
    """The later frames on which people's boxes were drawn, so that names hold from the start."""
    times_s = sorted({spec.at_s for spec in scene.people.values() if spec.box and spec.at_s})
    if options.causal or not times_s:
        return {}
    with open_pictures(path, scene, options.hfov_deg, options.topics) as playback:
        return {at_s: playback.frame_at(at_s) for at_s in times_s}


def settled(timeline: Timeline, scene: Scene, path: Path, options: AnalysisOptions) -> Timeline:
    """Still things at the distance known in the end, and moving ones followed back in time."""
    targets, alerts = dict(timeline.targets), dict(timeline.alerts)
    for name, spec in boxed_targets(scene).items():
        if name not in targets or options.causal:
            continue
        if not spec.moves:
            targets[name] = _held_still(targets[name], _first_frames(timeline, spec))
            continue
        targets[name] = _followed_back(timeline, name, scene, path, options)
        alerts[lost_alert(name)] = np.flatnonzero(np.isnan(targets[name].position[:, 0]))
    alerts = {alert: frames for alert, frames in alerts.items() if len(frames)}
    return replace(timeline, targets=targets, alerts=alerts)


def _first_frames(timeline: Timeline, spec: TargetSpec) -> list[int]:
    times_s = np.array([timed.at_s for timed in spec.boxes]) - AT_SLACK_S
    return [int(frame) for frame in np.searchsorted(timeline.time_s, times_s)]


def _held_still(series: TargetSeries, first_frames: list[int]) -> TargetSeries:
    last = np.empty(len(series.position), np.intp)
    for start, end in pairwise([0, *first_frames[1:], len(last)]):
        last[start:end] = end - 1
    return replace(
        series,
        position=series.position[last],
        size=series.size[last],
        distance_spread=series.distance_spread[last],
    )


def _followed_back(
    timeline: Timeline, name: str, scene: Scene, path: Path, options: AnalysisOptions
) -> TargetSeries:
    """From each box into the frames before it that lack the thing, at the distance of that box."""
    series, spec = timeline.targets[name], scene.targets[name]
    position, size, spread = map(np.array, (series.position, series.size, series.distance_spread))
    is_absent = np.isnan(position[:, 0])
    for timed, end in zip(spec.boxes, _first_frames(timeline, spec), strict=True):
        if not (0 < end < len(position) and is_absent[end - 1] and not is_absent[end]):
            continue
        start = int(np.flatnonzero(~is_absent[:end]).max(initial=-1)) + 1
        with open_pictures(
            path, scene, options.hfov_deg, options.topics, timeline.start_ns
        ) as playback:
            network = NanoTrack(options.perception.provider)
            times_s = timeline.time_s[start : end + 1]
            position[start:end] = _track(playback, network, timed, times_s, position[end])
        found = start + np.flatnonzero(~np.isnan(position[start:end, 0]))
        size[found], spread[found] = size[end], max(spread[end], SUGGESTED_SPREAD)
    return replace(series, position=position, size=size, distance_spread=spread)


def _track(
    playback: Playback, network: NanoTrack, timed: TimedBox, times_s: Array, last_position: Array
) -> Array:
    """Positions at all but the last of the times, which is that of the box; NaN while lost."""
    positions = np.full((len(times_s), 3), np.nan)
    frame, box = playback.frame_at(times_s[-1]), ImageBox.of(timed.box)
    point = frame.camera.unproject(box.centre)
    if angle_deg(point, last_position) < _MAX_CAMERA_TURN_DEG:
        depth_m = np.linalg.norm(last_position) / np.linalg.norm(point)
        tracker, end = ThingTracker.start(network, frame, box), len(times_s)
        for earlier in _backwards(playback, times_s[0], frame):
            tracker.update(earlier)
            start = int(np.searchsorted(times_s, earlier.stamp_ns / 1e9 - AT_SLACK_S))
            if not tracker.is_lost:
                positions[start:end] = earlier.camera.unproject(tracker.box.centre) * depth_m
            end = start
    return positions[:-1]


def _backwards(playback: Playback, start_s: float, last: Frame) -> Iterator[Frame]:
    """Videos decode only forward, so this reads one short stretch after another."""
    end_s, length_s = last.stamp_ns / 1e9, _STEP_S * max(_CHUNK_BYTES // last.color.nbytes, 2)
    while end_s > start_s:
        from_s = max(end_s - length_s, start_s)
        yield from reversed(list(playback.frames(from_s, end_s - AT_SLACK_S, _STEP_S)))
        end_s = from_s
