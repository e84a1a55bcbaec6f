"""What a mirror image or another network adds to a direction.

That is mostly a trait of the face, so it is kept for a while, as long as the direction is similar.
"""

from dataclasses import dataclass

from vfoa_ros.core.geometry import Array, Vector, angle_deg

_HOLDS_NS, _HOLDS_DEG = 1_000_000_000, 12.0


@dataclass(frozen=True, eq=False)
class SecondOpinion:
    stamp_ns: int
    of: Vector
    """The first opinion's direction."""
    shift: Array
    doubt_deg: float
    """How far the face and its mirror image contradicted each other."""

    def holds_for(self, direction: Vector, stamp_ns: int) -> bool:
        is_recent = 0 < stamp_ns - self.stamp_ns < _HOLDS_NS
        return is_recent and bool(angle_deg(direction, self.of) < _HOLDS_DEG)
