"""The scene's boxes as targets, frame by frame."""

from dataclasses import replace
from typing import Any

from vfoa_ros.core.frame import Frame
from vfoa_ros.core.scene import Scene, TargetSpec
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.core.tracks import Tracks
from vfoa_ros.perception.things.nanotrack import NanoTrack
from vfoa_ros.perception.things.thing import Thing


def boxed_targets(scene: Scene) -> dict[str, TargetSpec]:
    """Those that perception places. A typed position prevails over the box of a still thing."""
    return {
        name: spec
        for name, spec in scene.targets.items()
        if spec.box is not None and (spec.moves or spec.position is None)
    }


class ThingsStage:
    def __init__(self, scene: Scene, settings: PerceptionSettings) -> None:
        specs = boxed_targets(scene)
        network = NanoTrack(settings.provider) if any(s.moves for s in specs.values()) else None
        self._things = [Thing(name, s, network if s.moves else None) for name, s in specs.items()]
        self._time_s = 0.0

    def process(self, frame: Frame, tracks: Tracks, time_s: float) -> Tracks:
        """`time_s` counts from the first frame."""
        if not self._things:
            return tracks
        elapsed_s, self._time_s = abs(time_s - self._time_s), time_s
        positions = (track.person.position for track in tracks.tracks)
        people = [position for position in positions if position is not None and position[2] > 0]
        targets = [thing.update(frame, time_s, elapsed_s, people) for thing in self._things]
        return replace(
            tracks,
            targets=(*tracks.targets, *filter(None, targets)),
            alerts=(*tracks.alerts, *(thing.alert for thing in self._things if thing.alert)),
        )

    def forget_depth(self) -> None:
        """What was measured so far proved wrong."""
        for thing in self._things:
            thing.forget_depth()

    def saved(self) -> dict[str, Any]:
        return {thing.name: thing.saved() for thing in self._things}

    def restore(self, state: dict[str, Any], time_s: float) -> None:
        self._time_s = time_s
        for thing in self._things:
            if thing.name in state:
                thing.restore(state[thing.name])
