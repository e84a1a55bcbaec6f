"""Adds to each tracked person where the face points."""

from typing import Any

from vfoa_ros import msg
from vfoa_ros.graph import topics
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.base import MODEL_PARAMETERS, StageNode
from vfoa_ros.nodes.runtime.convert import read_tracks, with_head_poses
from vfoa_ros.perception.head_pose.stage import HeadPoseStage


class HeadPoseNode(StageNode):
    uses = MODEL_PARAMETERS
    reads = topics.SKELETONS
    writes = (topics.HEAD_POSES,)

    def start(self) -> None:
        self._stage = HeadPoseStage(self.options.perception)
        self._output = self.create_publisher(msg.Tracks, topics.HEAD_POSES, qos.FRAMES)
        self.subscribe(msg.Tracks, topics.SKELETONS, self._on_tracks)

    def _on_tracks(self, message: Any) -> None:
        tracks = self._stage.process(read_tracks(message, self.stage_time(message)))
        self._output.publish(with_head_poses(message, tracks))
        self.frame_done(message.header)
