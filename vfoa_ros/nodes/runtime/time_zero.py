"""The stamp of the source's first frame, from which a recording's time counts."""

from std_msgs.msg import Header

from vfoa_ros.graph import topics
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.base import StageNode
from vfoa_ros.nodes.runtime.convert import time_message

_STATE = "start_ns"


class TimeZero:
    """For the first node that sees the source's frames, since later ones may miss some."""

    def __init__(self, node: StageNode) -> None:
        self._node = node
        self._publisher = node.create_publisher(Header, topics.START, qos.LATCHED)
        self._is_known = False
        if (saved := node.state.read(_STATE)) is not None:
            self.note_frame(int(saved))

    def note_frame(self, stamp_ns: int) -> None:
        if not self._is_known:
            self._is_known = True
            self._publisher.publish(Header(stamp=time_message(stamp_ns)))
            self._node.remember(_STATE, str(stamp_ns))
