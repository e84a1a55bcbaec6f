"""One head that is followed from frame to frame. Only the HeadTracker changes it."""

import math
import statistics
from collections import deque
from dataclasses import replace
from enum import Enum, auto

from vfoa_ros.core.geometry import Array
from vfoa_ros.perception.detection.admission import CLEAR_HEAD_SCORE
from vfoa_ros.perception.detection.clothing import difference
from vfoa_ros.perception.detection.head import FACE_PER_HEAD, Detection
from vfoa_ros.perception.detection.yolox import HeadBox
from vfoa_ros.perception.positions import metres_per_depth
from vfoa_ros.perception.tracking.likelihood import Appearance, HeadState

# Time constants.
_VELOCITY_S, _SIZE_S, _CLOTHING_S, _USUAL_S = 0.06, 0.12, 0.25, 2.0
# Clothes that change by this much at once may be on another person.
_CLOTHING_JUMP = 0.25
# Staying means keeping within this many face heights of one spot.
_STAY_RADIUS_FACES = 0.8
_BOX_LIFETIME_S = 3.1
_COVERED_S = 1.0
_STIR_FACES, _FURNITURE_S = 0.02, 8.0
_FACE_HEIGHT_SAMPLES = 15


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
        """Over some seconds, which a passer-by does not spoil."""
        self.clothing: Array | None = None
        """In the last moments."""
        self.head: HeadBox | None = None
        """The head detector's latest box, while that is recent."""
        self._head_s = self.face_s = -math.inf
        """When a face last showed."""
        self.sure_face_from_s = math.inf
        """Since when a sure face has shown without a break."""
        self.ambiguous_s = now_s
        """When it last could have passed from one person to another."""
        self._face_per_head = FACE_PER_HEAD
        self._face_heights_m: deque[float] = deque(maxlen=_FACE_HEIGHT_SAMPLES)
        self.dressed_s = -math.inf
        """When the clothes were last read."""
        self._lifeless_s, self._measured_at = 0.0, detection.centre
        self.update(detection, clothing, now_s)

    @property
    def is_person(self) -> bool:
        """Whether it is in view, and no coat on a chair: a doubtful head that has never stirred."""
        return self.state is TrackState.CONFIRMED and self._lifeless_s < _FURNITURE_S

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
        centre, width = detection.centre, detection.frame.camera.width
        is_at_side = not height < centre[0] < width - height
        self.last = HeadState(now_s, centre, height, detection.depth_m, velocity, is_at_side)
        if math.dist(detection.centre, self.stay.centre) > _STAY_RADIUS_FACES * height:
            self.stay = self.last
        if detection.head:
            self.head, self._head_s = detection.head, now_s
        elif now_s - self._head_s > _BOX_LIFETIME_S:
            self.head = None
        if detection.is_sure:
            self.sure = self.last
        if detection.face:
            self.face_s = now_s
        is_sure_face = detection.face and detection.face.is_sure
        self.sure_face_from_s = min(self.sure_face_from_s, now_s) if is_sure_face else math.inf
        self._note_life(detection, elapsed_s)
        if clothing is not None:
            self._note_clothing(clothing, now_s)
        if detection.face and detection.depth_m and not detection.carries:
            size = metres_per_depth(detection.frame, detection.centre, height)
            self._face_heights_m.append(detection.depth_m * size)
            # The median ignores depth that showed a hand or the wall.
            height_m = statistics.median(self._face_heights_m)
            self.appearance = replace(self.appearance, face_height_m=height_m)

    def lose(self) -> None:
        self.state = TrackState.LOST
        if not self.detection.face and self.last.time_s - self.face_s < _COVERED_S:
            # The pixels that were followed since the face vanished may be those of its cover.
            self.last = HeadState(
                self.last.time_s, self.sure.centre, self.sure.height, self.sure.depth_m
            )

    def _face_height_px(self, detection: Detection) -> float:
        """Hair makes each head's box its own multiple of the face."""
        if detection.head and detection.face:
            self._face_per_head = detection.height / detection.head.side
        elif detection.head:
            return self._face_per_head * detection.head.side
        return detection.height if detection.face else self.last.height

    def _note_life(self, seen: Detection, elapsed_s: float) -> None:
        if seen.carries:
            self._lifeless_s += elapsed_s
        else:
            self._measured_at = seen.centre
        is_clear = (seen.face and seen.face.is_sure) or (
            seen.head and seen.head.score >= CLEAR_HEAD_SCORE
        )
        if is_clear or math.dist(seen.centre, self._measured_at) > _STIR_FACES * seen.height:
            self._lifeless_s = -math.inf

    def _note_clothing(self, seen: Array, now_s: float) -> None:
        elapsed_s, self.dressed_s = now_s - self.dressed_s, now_s
        recent, usual = self.clothing, self.appearance.clothing
        weight = blend(elapsed_s, min(_USUAL_S, self.age_s + 0.01))
        usual = seen if usual is None else usual + weight * (seen - usual)
        self.appearance, self.clothing = replace(self.appearance, clothing=usual), seen
        if (difference(recent, seen) or 0) > _CLOTHING_JUMP:
            self.ambiguous_s = now_s
        elif recent is not None:
            self.clothing = recent + blend(elapsed_s, _CLOTHING_S) * (seen - recent)


def blend(elapsed_s: float, time_constant_s: float) -> float:
    """The weight of a new value in an exponential average."""
    return 1 - math.exp(-elapsed_s / time_constant_s)
