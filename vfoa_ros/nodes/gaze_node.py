"""Adds to each tracked person where the eyes point. No pixel passes this node."""

from typing import Any

from vfoa_ros import msg
from vfoa_ros.graph import topics
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.base import MODEL_PARAMETERS, StageNode
from vfoa_ros.nodes.runtime.convert import read_tracks, snapshot_message
from vfoa_ros.perception.gaze.stage import GazeStage


class GazeNode(StageNode):
    uses = MODEL_PARAMETERS
    reads = topics.HEAD_POSES
    writes = (topics.GAZES,)

    def start(self) -> None:
        self._stage = GazeStage(self.options.perception, live=True)
        self._output = self.create_publisher(msg.Snapshot, topics.GAZES, qos.FRAMES)
        self.subscribe(msg.Tracks, topics.HEAD_POSES, self._on_tracks)

    def _on_tracks(self, message: Any) -> None:
        snapshot = self._stage.process(read_tracks(message, self.stage_time(message)))
        self._output.publish(snapshot_message(message.header, snapshot))
        self.frame_done(message.header)
