"""Everyone who is or was in the room, and the name that each one goes by."""

import itertools
import logging
from collections.abc import Sequence

from vfoa_ros.core.errors import InputError, unknown_choice
from vfoa_ros.core.geometry import Vector
from vfoa_ros.core.limits import MAX_PEOPLE_AT_ONCE
from vfoa_ros.core.scene import Scene
from vfoa_ros.perception.tracking import reidentification as recall
from vfoa_ros.perception.tracking import roles
from vfoa_ros.perception.tracking.association import cheapest_pairs
from vfoa_ros.perception.tracking.clothing import difference
from vfoa_ros.perception.tracking.detection import Sighting
from vfoa_ros.perception.tracking.track import Subject

logger = logging.getLogger(__name__)

_MAX_NAMING_DELAY_S = recall.SETTLED_S + 0.1
_FORGET_UNNAMED_S = 0.35
# After this, a visitor's number stands even if they resemble an earlier visitor.
_RENUMBER_S = 5.0
_MEETING_FACES = 2.0
_MIX_UP_S = 3.0
_WARN_AFTER_S = 5.0


class Roster:
    def __init__(self, scene: Scene) -> None:
        self.subjects: list[Subject] = []
        self.visitors = 0
        """How many numbers have been handed out."""
        self._roles = scene.people
        self._reserved = {name.casefold() for name in (*scene.people, *scene.targets)}
        self._met_s: dict[tuple[Subject, Subject], float] = {}
        self._warned: set[str] = set()

    @property
    def present(self) -> list[Subject]:
        return [subject for subject in self.subjects if subject.sighting]

    @property
    def is_short(self) -> bool:
        """Whether someone from the scene, or else everyone, is missing."""
        names = {subject.name for subject in self.present}
        return not (names and names.issuperset(self._roles))

    def admit(self, sighting: Sighting, now_s: float) -> Subject:
        subject = Subject(sighting.centre, sighting.height, now_s, now_s)
        self.subjects.append(subject)
        return subject

    def name_everyone(self, now_s: float, up: Vector, is_first_frame: bool) -> None:
        self._undo_mix_ups(now_s)
        self._recall(now_s)
        self._cast(up, is_first_frame)
        for subject in sorted(self.present, key=lambda subject: subject.centre[0]):
            if subject.name is None and self._is_visitor(subject, is_first_frame):
                subject.identity.name = self._next_visitor_name()
        self._forget(now_s)

    def swap(self, name_a: str, name_b: str) -> None:
        holders = {subject.name: subject for subject in self.subjects if subject.name}
        names = list(dict.fromkeys([*self._roles, *holders]))
        for name in (name_a, name_b):
            if name not in names:
                raise unknown_choice("person", name, names)
        if name_a not in holders and name_b not in holders:
            raise InputError(
                f"Nobody is '{name_a}' or '{name_b}' yet. "
                "To assign a role, swap it with a visitor's name, such as person_1."
            )
        for old, new in ((name_a, name_b), (name_b, name_a)):
            if old in holders:
                holders[old].identity.name = new

    def _undo_mix_ups(self, now_s: float) -> None:
        """Two people who met may have left with each other's names; their clothes tell."""
        for a, b in itertools.combinations(self.present, 2):
            if a.faces_from(b.centre, now_s) < _MEETING_FACES:
                self._met_s[a, b] = now_s
        self._met_s = {pair: at for pair, at in self._met_s.items() if now_s - at < _MIX_UP_S}
        for a, b in self._met_s:
            if a in self.subjects and b in self.subjects and recall.are_mixed_up(a, b):
                a.identity, b.identity = b.identity, a.identity

    def _recall(self, now_s: float) -> None:
        covered = [s for s in self.present if s.name and recall.may_be_carried_off(s, now_s)]
        missing = self._absent() + covered
        missing_roles = [subject for subject in missing if subject.name in self._roles]
        newcomers = [
            subject
            for subject in self.present
            if subject.name not in self._roles and subject not in covered
            if subject.shows_face or subject.belief >= 1
        ]
        returns = cheapest_pairs(
            (cost, newcomer, earlier)
            for newcomer in newcomers
            for earlier in recall.lookalikes(
                newcomer, missing if now_s - newcomer.born_s < _RENUMBER_S else missing_roles
            )
            if (cost := recall.return_cost(newcomer, earlier, now_s)) is not None
        )
        for newcomer, earlier in returns.items():
            newcomer.take_over(earlier, now_s)
            self.subjects.remove(earlier)

    def _cast(self, up: Vector, is_first_frame: bool) -> None:
        holders = {subject.name: subject for subject in self.subjects}
        # A worn colour names someone at any time; the other cues only at the start.
        open_roles = {
            name: spec
            for name, spec in self._roles.items()
            if name not in holders or (spec.wears and holders[name].sighting is None)
        }
        candidates = [
            subject
            for subject in self.present
            if subject.name not in self._roles
            and (is_first_frame or (subject.belief >= 1 and subject.staying_s >= recall.SETTLED_S))
        ]
        if not (open_roles and candidates):
            return
        cast_already = [subject for subject in self.present if subject.name in self._roles]
        chosen = roles.assign_roles(open_roles, candidates, cast_already, up)
        for name, subject in chosen.items():
            if name in holders:
                if holders[name].proven_s >= subject.born_s:
                    continue
                self.subjects.remove(holders[name])
            subject.identity.name = name
        self._warn([name for name in open_roles if name not in {*holders, *chosen}], candidates)

    def _warn(self, unfilled: Sequence[str], candidates: Sequence[Subject]) -> None:
        for name, subject in itertools.product(unfilled, candidates):
            is_waiting = subject.name not in self._roles and subject.staying_s > _WARN_AFTER_S
            if is_waiting and name not in self._warned:
                self._warned.add(name)
                logger.warning(
                    "Nobody fits the scene's description of '%s', but %s is in view. If that is "
                    "them, correct 'people.%s' in the scene file, or swap the two names.",
                    *(name, subject.name, name),
                )

    def _is_visitor(self, subject: Subject, is_first_frame: bool) -> bool:
        """Whether to stop waiting for a better name than a number."""
        if subject.belief < 1 and not is_first_frame:
            return False
        unlike = (difference(subject.clothing, other.identity.clothing) for other in self._absent())
        is_role_open = not is_first_frame and self._roles.keys() - {s.name for s in self.subjects}
        if is_role_open or any((value or 0) < recall.MAX_DIFFERENCE for value in unlike):
            return subject.seen_s - subject.born_s >= _MAX_NAMING_DELAY_S
        return True

    def _next_visitor_name(self) -> str:
        while True:
            self.visitors += 1
            if (name := f"person_{self.visitors}") not in self._reserved:
                return name

    def _absent(self) -> list[Subject]:
        return [subject for subject in self.subjects if subject.name and not subject.sighting]

    def _forget(self, now_s: float) -> None:
        gone = [subject for subject in self._absent() if subject.name not in self._roles]
        gone.sort(key=lambda subject: -subject.seen_s)
        self.subjects = [
            subject
            for subject in self.subjects
            if (subject.name or now_s - subject.seen_s < _FORGET_UNNAMED_S)
            and subject not in gone[MAX_PEOPLE_AT_ONCE:]
        ]
