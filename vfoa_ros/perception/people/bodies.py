"""Sharing out the costly body models: one run at a time, a few times a second."""

import itertools
import math

import numpy as np

from vfoa_ros.core.frame import Frame
from vfoa_ros.core.geometry import Array, Vector
from vfoa_ros.core.limits import MAX_PEOPLE_AT_ONCE
from vfoa_ros.perception.body.blazepose import BlazePose, Pose, Region
from vfoa_ros.perception.body.facing import facing, is_pose_of, shows_back, unflipped
from vfoa_ros.perception.faces.finder import MIN_FACE_PX
from vfoa_ros.perception.people.roster import Roster
from vfoa_ros.perception.people.sighting import Sighting
from vfoa_ros.perception.people.subject import Subject
from vfoa_ros.perception.pixels import is_inside

# A head that keeps still seldom sits on a body that turns.
_MOVING_PERIOD_S, _STILL_PERIOD_S = 0.39, 0.99
_RUN_PERIOD_S = 0.19
_SEARCH_PERIOD_S = 1.49
_SURE_SCORE = 0.9
_MAX_LEADS = 3
# The detector puts a head only roughly in its place.
_KNOWN_HEAD_FACES = 1.3


class Bodies:
    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._model = BlazePose()
        self._ran_s = -math.inf
        self._searched_s = -math.inf
        self._searches = itertools.count()
        self._leads: list[Region] = []
        """Where the last search saw people whom no face accounts for."""

    def run_one(self, frame: Frame, now_s: float, up: Vector) -> None:
        """Do the most urgent job, if one is due."""
        present = self._roster.present
        subject = min(present, key=_due_s, default=None)
        # At a very low frame rate a search is always due, and must not crowd out the rest.
        has_had_turn = subject is None or self._ran_s > self._searched_s
        if subject and subject.torso.tries == 0:
            self._measure(subject, frame, now_s, up)
        elif self._leads:
            self._check_lead(self._leads.pop(0), frame, now_s, up)
        elif now_s - self._searched_s >= _SEARCH_PERIOD_S and has_had_turn:
            self._search(frame, now_s)
        elif subject and now_s >= max(_due_s(subject), self._ran_s + _RUN_PERIOD_S):
            self._measure(subject, frame, now_s, up)

    def _measure(self, subject: Subject, frame: Frame, now_s: float, up: Vector) -> None:
        self._ran_s = now_s
        subject.torso.note_try(now_s)
        region = Region.below(subject.centre, subject.height)
        # Every other run is mirrored, so that the network's bias to one side averages out.
        pose = self._model.pose(frame.color, region, mirrored=subject.torso.tries % 2 == 0)
        if not (subject.sighting and is_pose_of(pose, subject.centre, subject.height)):
            return
        if subject.sighting.face is None:
            if pose.score < _SURE_SCORE:
                return
            if shows_back(pose):
                _pull_toward(subject, pose)
                subject.belief += 1
        _update_torso(subject, unflipped(pose, subject.sighting.face), frame, now_s, up)

    def _search(self, frame: Frame, now_s: float) -> None:
        self._searched_s = now_s
        views = _views(frame)
        people = self._model.find_people(frame.color, views[next(self._searches) % len(views)])
        self._leads = [region for head, region in people if not self._is_known(head)][:_MAX_LEADS]

    def _check_lead(self, region: Region, frame: Frame, now_s: float, up: Vector) -> None:
        """Admit someone seen from behind. Anyone else has a face, which is the surer sign."""
        pose = self._model.pose(frame.color, region)
        head, height = pose.head, pose.face_height_px
        in_view = is_inside(head, frame.color) and height >= MIN_FACE_PX
        if not (pose.score >= _SURE_SCORE and shows_back(pose) and in_view):
            return
        if self._is_known(head) or len(self._roster.present) >= MAX_PEOPLE_AT_ONCE:
            return
        sighting = Sighting(frame, head, height)
        subject = self._roster.admit(sighting, now_s)
        subject.observe(sighting, now_s)
        subject.torso.note_try(now_s)
        _update_torso(subject, pose, frame, now_s, up)

    def _is_known(self, head: Array) -> bool:
        return any(
            math.dist(head, subject.centre) < _KNOWN_HEAD_FACES * subject.height
            for subject in self._roster.present
        )


def _due_s(subject: Subject) -> float:
    torso = subject.torso
    has_moved = subject.seen_s - subject.staying_s > torso.tried_s
    is_urgent = has_moved or torso.is_in_doubt or subject.belief < 1
    return torso.tried_s + (_MOVING_PERIOD_S if is_urgent else _STILL_PERIOD_S)


def _views(frame: Frame) -> list[Region]:
    """The whole image, and its two ends, in which people are larger."""
    size = np.array(frame.color.shape[1::-1], dtype=np.float64)
    side = float(size.min())
    ends = [Region(np.full(2, side / 2), side), Region(size - side / 2, side)]
    return [Region(size / 2, float(size.max())), *ends]


def _update_torso(subject: Subject, pose: Pose, frame: Frame, now_s: float, up: Vector) -> None:
    if (direction := facing(pose, frame, up)) is not None:
        subject.torso.update(now_s, pose, direction, subject.centre)


def _pull_toward(subject: Subject, pose: Pose) -> None:
    """Following by picture drifts, and is blind to a change of size."""
    subject.centre = (subject.centre + pose.head) / 2
    subject.height *= float(np.clip(pose.face_height_px / subject.height, 0.7, 1.4)) ** 0.3
