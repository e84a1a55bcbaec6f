"""One person as the tracker knows them: a head that moves, and an identity that outlives it."""

import math
from dataclasses import dataclass, field

import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.perception.body.torso import Torso
from vfoa_ros.perception.detection.carry import CarriedFace
from vfoa_ros.perception.detection.face import Place
from vfoa_ros.perception.positions import metres_per_depth
from vfoa_ros.perception.tracking.detection import Sighting

KNOWN_CLOTHING_S = 1.0
"""Clothing that was watched for this long can be relied on."""

_CLOTHING_PERIOD_S = 0.09
_MEMORY_S = 30.0
_PROBATION_S = 10.0
# Time constants.
_RECENT_CLOTHING_S = 0.25
_VELOCITY_S = 0.06
_SIZE_S = 0.12
_MEASURED_DEPTH_S = 0.06
_GUESSED_DEPTH_S = 0.25
_MAX_COAST_S = 1.0
# Staying means keeping within this many face heights of one spot.
_STAY_RADIUS_FACES = 0.8
_SEATED_S = 1.0
# Depth further than this factor from what the face's size says belongs to a hand or the wall.
_MAX_DEPTH_RATIO = 1.3


def _blend(elapsed_s: float, time_constant_s: float) -> float:
    return 1 - math.exp(-elapsed_s / time_constant_s)


@dataclass(frozen=True, eq=False)
class Seat:
    """Where someone last stayed for a while."""

    centre: Array
    height: float
    depth_m: float | None


@dataclass(eq=False)
class Identity:
    """What is remembered of a person. Nothing in it describes their face."""

    name: str | None = None
    clothing: Array | None = None
    clothing_s: float = 0.0
    """For how long the clothing was watched."""
    face_height_m: float | None = None
    """Known only where there is depth."""
    measured_s: float = 0.0


@dataclass(eq=False)
class Subject:
    """Places are in pixels, and times in seconds on the stage's clock."""

    centre: Array
    height: float
    born_s: float
    seen_s: float
    identity: Identity = field(default_factory=Identity)
    sighting: Sighting | None = None
    """In the current frame."""
    velocity: Array = field(default_factory=lambda: np.zeros(2))
    depth_m: float | None = None
    clothing: Array | None = None
    """In the last moments."""
    sure_s: float = -math.inf
    sure_at: Array | None = None
    """When and where the face was last beyond doubt."""
    outlined_s: float = -math.inf
    outlined_at: Array | None = None
    """When and where a silhouette last showed this head."""
    seat: Seat | None = None
    belief: float = 0.0
    """Evidence that this is a person at all; one is enough."""
    window: Place | None = None
    """Where their face was last looked for."""
    carried: CarriedFace | None = None
    torso: Torso = field(default_factory=Torso)

    def __post_init__(self) -> None:
        self._stay_centre, self._stay_start_s = self.centre, self.born_s
        self._clothing_s = -math.inf
        self._located_s = -math.inf
        self._learns_from_s = -math.inf

    @property
    def name(self) -> str | None:
        return self.identity.name

    @property
    def shows_face(self) -> bool:
        return self.sighting is not None and self.sighting.face is not None

    @property
    def proven_s(self) -> float:
        """When a face, a body or an outline last showed that a person was there."""
        return max(self.sure_s, self.torso.found_s, self.outlined_s)

    @property
    def staying_s(self) -> float:
        """For how long they have kept to one spot."""
        return self.seen_s - self._stay_start_s

    def expected_centre(self, now_s: float) -> Array:
        return self.centre + self.velocity * min(now_s - self.seen_s, _MAX_COAST_S)

    def faces_from(self, pixel: Array, now_s: float) -> float:
        """The distance in face heights from a pixel to where they were, or were heading."""
        nearer = min(math.dist(pixel, self.centre), math.dist(pixel, self.expected_centre(now_s)))
        return nearer / self.height

    def observe(self, sighting: Sighting, now_s: float) -> None:
        elapsed = now_s - self.seen_s
        if elapsed > 0:
            step = (sighting.centre - self.centre) / elapsed
            self.velocity = self.velocity + _blend(elapsed, _VELOCITY_S) * (step - self.velocity)
            self.height += _blend(elapsed, _SIZE_S) * (sighting.height - self.height)
        self.sighting, self.centre, self.seen_s = sighting, sighting.centre, now_s
        if math.dist(self.centre, self._stay_centre) > _STAY_RADIUS_FACES * self.height:
            self._stay_centre, self._stay_start_s = self.centre, now_s
        if self.staying_s >= _SEATED_S and sighting.face:
            self.seat = Seat(self._stay_centre, self.height, sighting.depth_m)
        if now_s - self._clothing_s >= _CLOTHING_PERIOD_S:
            self._note_clothing(sighting, now_s)
        if sighting.face and sighting.depth_m is not None:
            self._note_face_height(sighting.depth_m * self._height_per_depth(sighting), elapsed)

    def position(self, now_s: float, assumed_face_height_m: float) -> Array | None:
        """The point between the eyes. Call it once a frame: it also smooths the distance."""
        if (sighting := self.sighting) is None:
            return None
        face_height_m = self.identity.face_height_m or assumed_face_height_m
        depth, time_constant = face_height_m / self._height_per_depth(sighting), _GUESSED_DEPTH_S
        if sighting.depth_m is not None and (
            sighting.face is None or _agree(sighting.depth_m, depth)
        ):
            depth, time_constant = sighting.depth_m, _MEASURED_DEPTH_S
        if self.depth_m is not None:
            depth += (1 - _blend(now_s - self._located_s, time_constant)) * (self.depth_m - depth)
        self.depth_m, self._located_s = depth, now_s
        return sighting.frame.camera.unproject(sighting.eyes) * depth

    def take_over(self, earlier: "Subject", now_s: float) -> None:
        """Become someone who was missing. In case that is a mistake, their memory rests a while."""
        self.identity, self.born_s = earlier.identity, earlier.born_s
        self.seat = earlier.seat
        if self.identity.clothing_s >= KNOWN_CLOTHING_S:
            self._learns_from_s = now_s + _PROBATION_S

    def rescale(self, factors: Array) -> None:
        """Follow a change of the image's size."""
        self.centre, self.velocity = self.centre * factors, self.velocity * factors
        self._stay_centre = self._stay_centre * factors
        self.height *= float(factors[1])
        self.torso, self.sighting, self.seat = Torso(), None, None

    def _height_per_depth(self, sighting: Sighting) -> float:
        return metres_per_depth(sighting.frame, self.centre, self.height)

    def _note_clothing(self, sighting: Sighting, now_s: float) -> None:
        elapsed, self._clothing_s = min(now_s - self._clothing_s, 1.0), now_s
        if (seen := sighting.clothing) is None:
            return
        identity = self.identity
        if self.clothing is None:
            self.clothing, elapsed = seen, _CLOTHING_PERIOD_S
        self.clothing = self.clothing + _blend(elapsed, _RECENT_CLOTHING_S) * (seen - self.clothing)
        may_be_covered = sighting.face is None and self.sure_at is not None
        if may_be_covered or now_s < self._learns_from_s:
            return
        identity.clothing_s += elapsed
        usual = seen if identity.clothing is None else identity.clothing
        identity.clothing = usual + elapsed / min(identity.clothing_s, _MEMORY_S) * (seen - usual)

    def _note_face_height(self, height_m: float, elapsed_s: float) -> None:
        identity, elapsed_s = self.identity, min(max(elapsed_s, 0.01), 0.2)
        known = identity.face_height_m or height_m
        if _agree(height_m, known):
            identity.measured_s = min(identity.measured_s + elapsed_s, 3.0)
            identity.face_height_m = known + elapsed_s / identity.measured_s * (height_m - known)
            return
        # Depth that disagrees for long enough was right after all.
        identity.measured_s -= elapsed_s
        if identity.measured_s <= 0:
            identity.face_height_m, identity.measured_s = height_m, elapsed_s


def _agree(a: float, b: float) -> bool:
    return max(a, b) < _MAX_DEPTH_RATIO * min(a, b)
