"""Sharing out the costly body models: one run at a time, a few times a second."""

import math

import numpy as np

from vfoa_ros.core.frame import Frame
from vfoa_ros.core.geometry import Array, Vector
from vfoa_ros.core.limits import MAX_PEOPLE_AT_ONCE
from vfoa_ros.core.scene import Scene
from vfoa_ros.perception.body.blazepose import BlazePose
from vfoa_ros.perception.body.facing import facing, is_pose_of, shows_back, unflipped
from vfoa_ros.perception.body.silhouettes import Silhouettes
from vfoa_ros.perception.tracking.detection import Sighting
from vfoa_ros.perception.tracking.roster import Roster
from vfoa_ros.perception.tracking.track import Subject

# A head that keeps still seldom sits on a body that turns.
_MOVING_PERIOD_S, _STILL_PERIOD_S = 0.39, 0.99
# Less still does one that has been measured several times, and whose face shows where they look.
_SETTLED_PERIOD_S, _SETTLED_TRIES = 1.99, 3
_RUN_PERIOD_S = 0.19
_SEARCH_PERIOD_S = 0.99
# A head that may or may not be one gets the faster pace, for this long.
_EAGER_S = 2.5
_SURE_SCORE = 0.9
_COVERED_S = 5.0
_SAME_HEAD_FACES = 1.0
# A coat on a chair has a head's outline, but does not stir between two searches.
_STIR_FACES = 0.015
_BELIEF_PER_STIR = 0.34
_TARGET_MARGIN = 1.3


class Bodies:
    def __init__(self, roster: Roster, scene: Scene) -> None:
        self._roster = roster
        self._model, self._silhouettes = BlazePose(), Silhouettes()
        self._targets = scene.placed_targets()
        self._knows_all_targets = len(self._targets) == len(scene.targets)
        self._ran_s = self._searched_s = -math.inf

    def run_one(self, frame: Frame, now_s: float, up: Vector) -> None:
        """Do the most urgent job, if one is due."""
        subject = min(self._roster.present, key=_due_s, default=None)
        is_due = subject is not None and now_s >= max(_due_s(subject), self._ran_s + _RUN_PERIOD_S)
        # At a very low frame rate a search is always due, and must not crowd out the rest.
        may_search = not is_due or self._ran_s > self._searched_s
        is_eager = any(map(_is_on_trial, self._roster.present))
        search_period_s = _MOVING_PERIOD_S if is_eager else _SEARCH_PERIOD_S
        if subject and subject.torso.tries == 0:
            self._measure(subject, frame, now_s, up)
        elif may_search and now_s - self._searched_s >= search_period_s:
            self._search(frame, now_s)
        elif subject and is_due:
            self._measure(subject, frame, now_s, up)

    def _measure(self, subject: Subject, frame: Frame, now_s: float, up: Vector) -> None:
        self._ran_s, torso = now_s, subject.torso
        torso.note_try(now_s)
        # Every other run is mirrored, so that the network's bias to one side averages out.
        pose = self._model.pose(frame.color, subject.centre, subject.height, torso.tries % 2 == 0)
        if not (subject.sighting and is_pose_of(pose, subject.centre, subject.height)):
            return
        face = subject.sighting.face
        if face is None:
            # Told that someone is there, the network readily imagines a chest, but seldom a back.
            if pose.score < _SURE_SCORE or not (
                shows_back(pose) or now_s - subject.sure_s < _COVERED_S
            ):
                return
            if shows_back(pose):
                subject.belief += 1
                _pull_toward(subject, pose.head, pose.face_height_px)
        pose = unflipped(pose, face)
        if (direction := facing(pose, frame, up)) is not None:
            torso.update(now_s, pose, direction, subject.centre)

    def _search(self, frame: Frame, now_s: float) -> None:
        """Find heads that show no face, and confirm those that are being followed."""
        self._searched_s = now_s
        sightings = [subject.sighting for subject in self._roster.present]
        known = [seen.face.place for seen in sightings if seen and seen.face]
        for centre, height in self._silhouettes.heads(frame.color, known):
            present = self._roster.present
            subject = min(present, key=lambda s: math.dist(centre, s.centre), default=None)
            if subject and math.dist(centre, subject.centre) < _SAME_HEAD_FACES * max(
                height, subject.height
            ):
                _confirm_outline(subject, centre, height, now_s)
            elif len(present) < MAX_PEOPLE_AT_ONCE and not self._may_be_target(centre, frame):
                sighting = Sighting(frame, centre, height)
                newcomer = self._roster.admit(sighting, now_s)
                newcomer.observe(sighting, now_s)
                newcomer.outlined_s, newcomer.outlined_at = now_s, centre
        for subject in self._roster.present:
            if subject.name is None and not subject.shows_face and subject.outlined_s < now_s:
                subject.belief = max(subject.belief - _BELIEF_PER_STIR, 0)

    def _may_be_target(self, pixel: Array, frame: Frame) -> bool:
        """From behind, a humanoid robot passes for a person, who would take its looks."""
        ray = frame.camera.unproject(pixel)
        return not self._knows_all_targets or any(
            (
                np.abs(ray * target.position[2] - target.position)[:2]
                < _TARGET_MARGIN * np.array(target.size) / 2
            ).all()
            for target in self._targets
            if target.position[2] > 0
        )


def _is_on_trial(subject: Subject) -> bool:
    return (
        subject.name is None and subject.belief < 1 and subject.seen_s - subject.born_s < _EAGER_S
    )


def _due_s(subject: Subject) -> float:
    torso = subject.torso
    has_moved = subject.seen_s - subject.staying_s > torso.tried_s
    if has_moved or torso.is_in_doubt or _is_on_trial(subject):
        return torso.tried_s + _MOVING_PERIOD_S
    is_settled = subject.shows_face and torso.tries >= _SETTLED_TRIES and not torso.misses
    return torso.tried_s + (_SETTLED_PERIOD_S if is_settled else _STILL_PERIOD_S)


def _confirm_outline(subject: Subject, centre: Array, height: float, now_s: float) -> None:
    before = subject.outlined_at
    if before is not None and math.dist(before, subject.centre) > _STIR_FACES * subject.height:
        subject.belief += _BELIEF_PER_STIR
    # A face or a body places the head better than an outline does.
    if not (subject.shows_face or subject.torso.is_back_turned(now_s)):
        _pull_toward(subject, centre, height)
    subject.outlined_s, subject.outlined_at = now_s, subject.centre


def _pull_toward(subject: Subject, centre: Array, height: float) -> None:
    """Following by picture drifts, and is blind to a change of size."""
    subject.centre = (subject.centre + centre) / 2
    subject.height *= min(max(height / subject.height, 0.7), 1.4) ** 0.3
