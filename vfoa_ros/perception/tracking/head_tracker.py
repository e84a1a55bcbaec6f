"""Finding everyone's head in each frame, with as little searching as that allows."""

import math
from collections.abc import Sequence

from vfoa_ros.core.frame import Frame
from vfoa_ros.core.limits import MAX_PEOPLE_AT_ONCE
from vfoa_ros.perception.detection.carry import CarriedFace
from vfoa_ros.perception.detection.face import Detection, Place
from vfoa_ros.perception.detection.finder import FaceFinder, distinct, misfit
from vfoa_ros.perception.pixels import Image
from vfoa_ros.perception.tracking.association import match
from vfoa_ros.perception.tracking.detection import Sighting
from vfoa_ros.perception.tracking.head_picture import find_head
from vfoa_ros.perception.tracking.roster import Roster
from vfoa_ros.perception.tracking.track import Subject

# A little under 0.2 s, 0.8 s and 2 s, so that rounding of stamps does not add a frame.
_SWEEP_PERIOD_S = 0.19
# Only a thorough sweep finds small faces, so it is more frequent while someone is missing.
_THOROUGH_MISSING_S, _THOROUGH_S = 0.79, 1.99
_EARLIEST_SWEEP_S = 0.06
_MAX_NEW_FACES_PER_SWEEP = 4
# After a loss: for how long motion alone says who it is, and for how long the spot is watched.
_COAST_S = 0.35
_WATCH_S = 2.0
_MAX_WATCHED = 2
# For how long a head is followed without a sure face or a body to confirm it.
_UNCONFIRMED_S = 1.5
_MAX_BODY_MISSES = 3
_OUTLINE_LIFETIME_S = 3.5
_SAME_FACE_FACES, _SAME_HEAD_FACES = 0.2, 0.7
# A picture that leaves its place this close to another head is riding along with that one.
_TOUCHING_FACES, _LEAVING_FACES = 1.1, 0.4
_MAX_DEPTH_STEP_M = 0.4
_WINDOW_PLAY = 0.06
# For how long a face must be seen before it gets a name, by which time a false one is gone.
_BELIEVE_CLEAR_S, _BELIEVE_SURE_S = 0.06, 0.5


class HeadTracker:
    def __init__(self, finder: FaceFinder, roster: Roster) -> None:
        self._finder, self._roster = finder, roster
        self.swept_s = -math.inf
        self._thorough_s = -math.inf

    def follow(self, frame: Frame, now_s: float) -> None:
        """Give every subject their sighting in this frame, and admit newcomers."""
        present = self._roster.present
        lost = [s for s in self._roster.subjects if not s.sighting and now_s - s.seen_s < _WATCH_S]
        faces = self._find_faces(frame, present, lost, now_s)
        sightings = [Sighting.of(frame, face) for face in faces]
        # Someone hidden behind another may come out of their head at any moment.
        followed = present + [
            subject
            for subject in lost
            if now_s - subject.seen_s < _COAST_S
            or any(other.faces_from(subject.centre, now_s) < 1 for other in present)
        ]
        found = {
            subject: sighting
            for subject, sighting in match(followed, sightings, now_s).items()
            if self._is_sure(sighting) or _may_have_weak_face(subject, now_s)
        }
        newcomers = [
            sighting
            for sighting, face in zip(sightings, faces, strict=True)
            if sighting not in found.values() and self._finder.is_person(face, faces)
        ]
        for subject in present:
            head = None if subject in found else _faceless(subject, frame, now_s)
            if head and not _belongs_to_another(head, subject, [*found.values(), *newcomers]):
                found[subject] = head

        for subject in self._roster.subjects:
            subject.sighting = None
        for sighting in newcomers[: max(MAX_PEOPLE_AT_ONCE - len(found), 0)]:
            found[self._roster.admit(sighting, now_s)] = sighting
        for subject, sighting in found.items():
            self._weigh(subject, sighting, now_s)
            subject.observe(sighting, now_s)

    def _find_faces(
        self, frame: Frame, present: Sequence[Subject], lost: Sequence[Subject], now_s: float
    ) -> list[Detection]:
        with_face = [subject for subject in present if subject.shows_face]
        without = [subject for subject in present if not subject.shows_face]
        without += sorted(lost, key=lambda subject: -subject.seen_s)[:_MAX_WATCHED]
        followed = self._follow_faces(frame.color, with_face, now_s)
        glimpsed = self._finder.look_at(frame.color, [_aim(s, now_s) for s in without])
        faces = distinct([face for face in (*followed, *glimpsed) if face])
        period_s = _EARLIEST_SWEEP_S if None in followed else _SWEEP_PERIOD_S
        if now_s - self.swept_s >= period_s:
            faces += self._sweep(frame, faces, now_s)
        return faces

    def _follow_faces(
        self, image: Image, subjects: Sequence[Subject], now_s: float
    ) -> list[Detection | None]:
        faces = {subject: _carried_face(subject, image, now_s) for subject in subjects}
        changed = [subject for subject, face in faces.items() if face is None]
        measured = self._finder.follow(image, [_aim(subject, now_s) for subject in changed])
        for subject, face in zip(changed, measured, strict=True):
            faces[subject], subject.carried = face, None
            if face and face.score >= self._finder.network.sure_score:
                subject.carried = CarriedFace(image, face, now_s)
        return list(faces.values())

    def _weigh(self, subject: Subject, sighting: Sighting, now_s: float) -> None:
        elapsed_s = now_s - subject.seen_s
        if sighting.face and self._is_sure(sighting):
            subject.sure_s, subject.sure_at = now_s, sighting.centre
            is_clear = sighting.face.score >= self._finder.network.clear_score
            subject.belief += elapsed_s / (_BELIEVE_CLEAR_S if is_clear else _BELIEVE_SURE_S)

    def _sweep(self, frame: Frame, known: Sequence[Detection], now_s: float) -> list[Detection]:
        quick_px, thorough_px = self._finder.network.sweep_px
        is_first = self.swept_s == -math.inf
        sizes = [quick_px]
        if now_s - self._thorough_s >= (
            _THOROUGH_MISSING_S if self._roster.is_short else _THOROUGH_S
        ):
            # A face that fills the image is too large for the thorough sweep.
            sizes, self._thorough_s = [thorough_px, *sizes[:is_first]], now_s
        self.swept_s = now_s
        proposals = [face for size in sizes for face in self._finder.sweep(frame.color, size)]
        unknown = distinct(proposals, known)[: None if is_first else _MAX_NEW_FACES_PER_SWEEP]
        return distinct(self._finder.confirm(frame.color, unknown), known)

    def _is_sure(self, sighting: Sighting) -> bool:
        return sighting.face is not None and sighting.face.score >= self._finder.network.sure_score


def _belongs_to_another(head: Sighting, subject: Subject, others: Sequence[Sighting]) -> bool:
    place = head.centre if subject.sure_at is None else subject.sure_at
    has_left = math.dist(head.centre, place) > _LEAVING_FACES * head.height
    reach = _TOUCHING_FACES if has_left else _SAME_HEAD_FACES
    return any(
        math.dist(head.centre, other.centre) < reach * max(head.height, other.height)
        for other in others
    )


def _carried_face(subject: Subject, image: Image, now_s: float) -> Detection | None:
    face = subject.carried.find(image, now_s) if subject.carried else None
    # The face that was measured at their place may since have proved to be someone else's.
    is_theirs = face and subject.faces_from(face.centre, now_s) < _SAME_FACE_FACES
    return face if is_theirs else None


def _aim(subject: Subject, now_s: float) -> Place:
    """Where to look. A window that holds still while the head does keeps the box from trembling."""
    is_moving_on = subject.sighting or now_s - subject.seen_s < _COAST_S
    centre = subject.expected_centre(now_s) if is_moving_on else subject.centre
    if subject.window is None or misfit(subject.window, centre, subject.height) > _WINDOW_PLAY:
        subject.window = (centre, subject.height)
    return subject.window


def _is_confirmed(subject: Subject, now_s: float) -> bool:
    torso = subject.torso
    has_body = torso.direction(now_s) is not None and torso.misses < _MAX_BODY_MISSES
    has_outline = now_s - subject.outlined_s < _OUTLINE_LIFETIME_S
    return has_body or has_outline or now_s - subject.sure_s < _UNCONFIRMED_S


def _may_have_weak_face(subject: Subject, now_s: float) -> bool:
    """The back of a head passes for a weak face, and would then seem to look at the camera."""
    had_face = subject.sighting is None or subject.shows_face
    is_expected = had_face or now_s - subject.sure_s < _UNCONFIRMED_S
    return is_expected and _is_confirmed(subject, now_s) and not subject.torso.is_back_turned(now_s)


def _faceless(subject: Subject, frame: Frame, now_s: float) -> Sighting | None:
    if subject.sighting is None or not _is_confirmed(subject, now_s):
        return None
    centre = find_head(
        subject.sighting.frame.color,
        subject.centre,
        frame.color,
        subject.expected_centre(now_s),
        subject.height,
    )
    if centre is None:
        return None
    head = Sighting(frame, centre, subject.height)
    before_m = subject.sighting.depth_m
    has_jumped = head.depth_m and before_m and abs(head.depth_m - before_m) > _MAX_DEPTH_STEP_M
    return None if has_jumped else head
