"""What `adaptive` assumes before it has seen anyone. docs/estimators.md states the model."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Priors:
    """Angles and lengths are standard deviations, unless they name a place."""

    # How far a target's apparent direction lies from its measured one.
    bias_deg: float = 4.0
    """Common to all of a person's targets."""
    under_rotation: float = 0.15
    """The share of a turn from the camera that gaze models miss, or add."""
    offset_deg: float = 3.0
    """Of each target alone."""
    offset_per_stated: float = 0.4
    """The share of perception's stated error that lasts."""
    thing_placement_m: float = 0.1
    person_placement_m: float = 0.05
    """Things are measured by hand, and people by the camera that also measures the onlooker."""
    depth_per_turn: float = 0.2
    """In a rough set-up distances are guesses: this share of the angle to the camera is unknown."""
    moved_m: float = 0.2
    """A target that has moved this far has lost half of what was learned about it."""

    # How the gaze scatters around that direction.
    tremor_deg: float = 1.0
    scatter_per_stated: float = 0.5
    scatter_per_half_size: float = 0.3
    """Looks crowd toward a target's middle."""
    eyes_in_head_deg: float = 20.0
    """Added to the error of the head's direction, where that stands in for the gaze."""
    degrees_of_freedom: float = 8.0
    clean_deg: float = 5.0
    rough_deg: float = 8.0
    """The blur up to which a set-up is clean, and from which it is rough."""

    # What draws the eye.
    most_odds: float = 3.0
    """The odds of being on some target are the number of targets, up to this."""
    size_exponent: float = 0.7
    """Shares grow with solid angle, to this power."""
    face_area_m2: float = 0.15
    """A face draws the eye like something far larger."""
    talking_distance_m: float = 1.2
    """A nearer face gains no looks, and loses some to things: a child on a lap watches the toy."""
    speaker_odds: float = 2.0
    from_behind_odds: float = 0.1
    """For the back of a head."""
    hidden_odds: float = 0.4
    """For a target behind another on the line of gaze. Not zero, as a box is rarely filled."""
    lean_m: float = 0.04
    """The head moves this far toward what is looked at, and sways about as much."""
    field_deg2: float = 25_000.0
    """The area over which looks `elsewhere` spread: a little over half a sphere."""
    unspotted_odds: float = 4.0
    """In a clean set-up, until `elsewhere` has spots: looks away crowd near the targets too."""
    spot_blurs: float = 1.6
    narrowest_spot_deg: float = 3.5
    """The width of a spot of `elsewhere`."""

    # The rivals of a face, and their odds against it.
    lap_odds: float = 0.15
    lap_below_m: float = 0.45
    lap_m: float = 0.15
    """The other person's hands, or else their lap."""
    surface_odds: float = 0.15
    surface_down_deg: float = 50.0
    surface_deg: float = 12.0
    """The onlooker's own hands, and the surface in front of them."""

    # How much the data can teach.
    most_looks: float = 10.0
    """Errors of gaze persist, so no recording counts as more independent looks than this."""
    prior_looks: float = 2.5
    """The weight of the prior shares and scatter."""
    most_widening: float = 2.0
    """Of the scatter's variance, lest a target swallow a cluster beside it. Squared when rough."""
    adoption_odds: float = 1.5
    """That a target is looked at, against a steady look at something unnamed."""
    rough_doubt: float = 0.08
    """The chance, in a rough set-up, that the calibration took the wrong targets."""
    doubtful_error_deg: float = 60.0
    """At this stated error, half of a frame's probability goes back to the prior shares."""

    # Averaging over time.
    fade_s_per_deg: float = 0.05
    """Twice this in a rough set-up."""
    longest_fade_s: float = 0.4


PRIORS = Priors()
