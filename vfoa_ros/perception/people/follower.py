"""Finding everyone's head in each frame, with as little searching as that allows."""

import math
from collections.abc import Sequence

from vfoa_ros.core.frame import Frame
from vfoa_ros.core.geometry import Array
from vfoa_ros.core.limits import MAX_PEOPLE_AT_ONCE
from vfoa_ros.perception.faces.detection import Detection
from vfoa_ros.perception.faces.finder import FaceFinder, distinct
from vfoa_ros.perception.people.head_picture import find_head, head_picture
from vfoa_ros.perception.people.matching import match
from vfoa_ros.perception.people.roster import Roster
from vfoa_ros.perception.people.sighting import Sighting
from vfoa_ros.perception.people.subject import Subject

# A little under 0.2 s and 1 s, so that rounding of stamps does not add a frame.
_SWEEP_PERIOD_S = 0.19
_THOROUGH_PERIOD_S = 0.95
_EARLIEST_SWEEP_S = 0.06
_MAX_NEW_FACES_PER_SWEEP = 4
# After a loss: for how long motion alone says who it is, and for how long the spot is watched.
_COAST_S = 0.35
_WATCH_S = 2.0
_MAX_WATCHED = 2
# For how long a head is followed without a sure face or a body to confirm it.
_UNCONFIRMED_S = 1.5
_MAX_BODY_MISSES = 3
_SAME_HEAD_FACES = 0.7


class Follower:
    def __init__(self, finder: FaceFinder, roster: Roster) -> None:
        self._finder, self._roster = finder, roster
        self.swept_s = -math.inf
        self._thorough_s = -math.inf

    def follow(self, frame: Frame, now_s: float) -> None:
        """Give every subject their sighting in this frame, and admit newcomers."""
        subjects = self._roster.subjects
        present = self._roster.present
        lost = [s for s in subjects if not s.sighting and now_s - s.seen_s < _WATCH_S]
        watched = present + sorted(lost, key=lambda subject: -subject.seen_s)[:_MAX_WATCHED]
        looks = self._finder.look_at(frame.color, [(_spot(s, now_s), s.height) for s in watched])
        faces = distinct([face for face in looks if face])
        just_lost = any(
            subject.sighting and subject.sighting.face and not face
            for subject, face in zip(watched, looks, strict=True)
        )
        if now_s - self.swept_s >= (_EARLIEST_SWEEP_S if just_lost else _SWEEP_PERIOD_S):
            faces += self._sweep(frame, faces, now_s)

        sightings = [Sighting.of(frame, face) for face in faces]
        followed = present + [subject for subject in lost if now_s - subject.seen_s < _COAST_S]
        found = {
            subject: sighting
            for subject, sighting in match(followed, sightings, now_s).items()
            if self._is_sure(sighting) or _may_have_weak_face(subject, now_s)
        }
        newcomers = [s for s in sightings if self._is_sure(s) and s not in found.values()]
        for subject in present:
            if subject not in found and (head := _faceless(subject, frame, now_s)):
                others = [*found.values(), *newcomers]
                if not any(is_same_head(head, other) for other in others):
                    found[subject] = head
        for subject in subjects:
            subject.sighting = None
            if subject in found:
                subject.observe(found[subject], now_s)
        for sighting in newcomers[: MAX_PEOPLE_AT_ONCE - len(found)]:
            self._roster.admit(sighting, now_s)
        for subject in self._roster.present:
            subject.head_picture = head_picture(frame.color, subject.centre, subject.height)
            if subject.sighting and self._is_sure(subject.sighting):
                subject.sure_s = now_s

    def _sweep(self, frame: Frame, known: Sequence[Detection], now_s: float) -> list[Detection]:
        quick_px, thorough_px = self._finder.network.sweep_px
        is_first = self.swept_s == -math.inf
        sizes = [quick_px]
        if now_s - self._thorough_s >= _THOROUGH_PERIOD_S:
            # A face that fills the image is too large for the thorough sweep.
            sizes, self._thorough_s = [thorough_px, *sizes[:is_first]], now_s
        self.swept_s = now_s
        proposals = [face for size in sizes for face in self._finder.sweep(frame.color, size)]
        unknown = distinct(proposals, known)[: None if is_first else _MAX_NEW_FACES_PER_SWEEP]
        return distinct(self._finder.confirm(frame.color, unknown), known)

    def _is_sure(self, sighting: Sighting) -> bool:
        return sighting.face is not None and sighting.face.score >= self._finder.network.sure_score


def is_same_head(a: Sighting, b: Sighting) -> bool:
    return math.dist(a.centre, b.centre) < _SAME_HEAD_FACES * max(a.height, b.height)


def _spot(subject: Subject, now_s: float) -> Array:
    is_moving_on = subject.sighting or now_s - subject.seen_s < _COAST_S
    return subject.expected_centre(now_s) if is_moving_on else subject.centre


def _is_confirmed(subject: Subject, now_s: float) -> bool:
    torso = subject.torso
    has_body = torso.direction(now_s) is not None and torso.misses < _MAX_BODY_MISSES
    return has_body or now_s - subject.sure_s < _UNCONFIRMED_S


def _may_have_weak_face(subject: Subject, now_s: float) -> bool:
    """The back of a head passes for a weak face, and would then seem to look at the camera."""
    return _is_confirmed(subject, now_s) and not subject.torso.is_back_turned(now_s)


def _faceless(subject: Subject, frame: Frame, now_s: float) -> Sighting | None:
    if subject.head_picture is None or not _is_confirmed(subject, now_s):
        return None
    expected = subject.expected_centre(now_s)
    centre = find_head(frame.color, subject.head_picture, expected, subject.height)
    return None if centre is None else Sighting(frame, centre, subject.height)
