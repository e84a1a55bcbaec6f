"""One head that is followed from frame to frame. Only the HeadTracker changes it."""

import math
import statistics
from collections import deque
from dataclasses import replace
from enum import Enum, auto

from vfoa_ros.core.geometry import Array
from vfoa_ros.perception.detection.clothing import difference
from vfoa_ros.perception.detection.head import FACE_PER_HEAD, Detection
from vfoa_ros.perception.detection.yolox import HeadBox
from vfoa_ros.perception.positions import metres_per_depth
from vfoa_ros.perception.tracking.likelihood import Appearance, HeadState

# Time constants.
_VELOCITY_S, _SIZE_S, _CLOTHING_S = 0.06, 0.12, 0.25
# Clothes that change by this much at once may be on another person.
_CLOTHING_JUMP = 0.4
# Staying means keeping within this many face heights of one spot.
_STAY_RADIUS_FACES = 0.8
_FACE_HEIGHT_SAMPLES = 40


class TrackState(Enum):
    TENTATIVE = auto()
    """Seen, but perhaps no person."""
    CONFIRMED = auto()
    LOST = auto()
    """Not seen in this frame. Its place is watched for a while."""


class Track:
    def __init__(self, detection: Detection, clothing: Array | None, now_s: float) -> None:
        self.state = TrackState.TENTATIVE
        self.detection = detection
        """The latest."""
        self.first = HeadState(now_s, detection.centre, detection.height, detection.depth_m)
        self.last = self.stay = self.sure = self.first
        """Smoothed; where the present stay began; and where a detector last vouched for it."""
        self.appearance = Appearance()
        """In the last moments."""
        self.head: HeadBox | None = None
        """The head detector's latest box."""
        self.head_s = self.face_s = -math.inf
        """When that was, and when a face last showed."""
        self.ambiguous_s = now_s
        """When it last could have passed from one person to another."""
        self._face_per_head = FACE_PER_HEAD
        self._face_heights_m: deque[float] = deque(maxlen=_FACE_HEIGHT_SAMPLES)
        self.dressed_s = -math.inf
        """When the clothes were last read."""
        self.update(detection, clothing, now_s)

    @property
    def age_s(self) -> float:
        return self.last.time_s - self.first.time_s

    @property
    def staying_s(self) -> float:
        return self.last.time_s - self.stay.time_s

    def update(self, detection: Detection, clothing: Array | None, now_s: float) -> None:
        self.detection, last, elapsed_s = detection, self.last, now_s - self.last.time_s
        height, velocity = self._face_height_px(detection), last.velocity
        if elapsed_s > 0:
            step = (detection.centre - last.centre) / elapsed_s
            velocity = velocity + blend(elapsed_s, _VELOCITY_S) * (step - velocity)
        height = last.height + blend(elapsed_s, _SIZE_S) * (height - last.height)
        self.last = HeadState(now_s, detection.centre, height, detection.depth_m, velocity)
        if math.dist(detection.centre, self.stay.centre) > _STAY_RADIUS_FACES * height:
            self.stay = self.last
        if detection.head:
            self.head, self.head_s = detection.head, now_s
        if detection.is_sure:
            self.sure = self.last
        if detection.face:
            self.face_s = now_s
        if clothing is not None:
            self._note_clothing(clothing, now_s)
        if detection.face and detection.depth_m and not detection.is_carried:
            size = metres_per_depth(detection.frame, detection.centre, height)
            self._face_heights_m.append(detection.depth_m * size)
            # The median ignores depth that showed a hand or the wall.
            height_m = statistics.median(self._face_heights_m)
            self.appearance = replace(self.appearance, face_height_m=height_m)

    def _face_height_px(self, detection: Detection) -> float:
        """Hair makes each head's box its own multiple of the face."""
        if detection.head and detection.face:
            self._face_per_head = detection.height / detection.head.side
        elif detection.head:
            return self._face_per_head * detection.head.side
        return detection.height if detection.face else self.last.height

    def _note_clothing(self, seen: Array, now_s: float) -> None:
        recent, elapsed_s, self.dressed_s = (
            self.appearance.clothing,
            now_s - self.dressed_s,
            now_s,
        )
        if (difference(recent, seen) or 0) > _CLOTHING_JUMP:
            self.ambiguous_s = now_s
        elif recent is not None:
            seen = recent + blend(elapsed_s, _CLOTHING_S) * (seen - recent)
        self.appearance = replace(self.appearance, clothing=seen)


def blend(elapsed_s: float, time_constant_s: float) -> float:
    """The weight of a new value in an exponential average."""
    return 1 - math.exp(-elapsed_s / time_constant_s)
