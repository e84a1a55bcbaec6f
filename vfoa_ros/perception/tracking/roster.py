"""Everyone who is or was in the room, and the name that each one goes by."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from vfoa_ros.core.errors import InputError, unknown_choice
from vfoa_ros.core.geometry import Vector
from vfoa_ros.core.limits import MAX_PEOPLE_AT_ONCE
from vfoa_ros.core.scene import Scene
from vfoa_ros.perception.assignment import best_pairs
from vfoa_ros.perception.tracking.head_tracker import LOST_LIFETIME_S
from vfoa_ros.perception.tracking.identity import KNOWN_S, Identity
from vfoa_ros.perception.tracking.light import RoomLight
from vfoa_ros.perception.tracking.likelihood import HeadState, appearance_log_odds
from vfoa_ros.perception.tracking.reidentification import return_log_odds, undo_mix_ups
from vfoa_ros.perception.tracking.roles import assign_roles, in_boxes
from vfoa_ros.perception.tracking.track import Track

# Whoever keeps to one spot for this long is not passing by.
_SETTLED_S = 0.5
# After this, a visitor's number stands even if they resemble an earlier visitor.
_RENUMBER_S = 5.0
_DOUBT_S = 5.0
# A return is doubtful if the log odds of a stranger, or of someone else, come this close.
_RIVAL_LOG_ODDS = 1.5
_EXPECTED_LOG_ODDS = 5.0
_UNFILLED_S = 5.0


class Roster:
    def __init__(self, scene: Scene, light: RoomLight) -> None:
        self.identities: list[Identity] = []
        self.visitors = 0
        """How many numbers have been handed out."""
        self.alerts: list[str] = []
        self._roles, self._light = scene.people, light
        self._reserved = {name.casefold() for name in (*scene.people, *scene.targets)}
        self.boxes_due = {name: spec for name, spec in scene.people.items() if spec.box}
        """The roles whose box has not yet been applied at its time."""
        self._is_first = True

    @property
    def is_short(self) -> bool:
        """Whether someone from the scene, or else everyone, is or may be missing."""
        present = [identity for identity in self.identities if identity.is_present]
        are_all_here = present and {identity.name for identity in present}.issuperset(self._roles)
        return not are_all_here or any(identity.may_be_mistaken for identity in present)

    def update(self, tracks: Sequence[Track], now_s: float, up: Vector) -> None:
        """Name the confirmed tracks."""
        self.alerts = []
        if any(track.dressed_s == now_s for track in tracks):
            self._give(undo_mix_ups(self.identities, tracks, now_s))
        self._reidentify(tracks, now_s)
        self._apply_boxes(tracks, now_s)
        self._assign_roles(tracks, up)
        for track in sorted(tracks, key=lambda track: track.last.centre[0]):
            if self._holder(track) is None and self._is_visitor(track):
                self.identities.append(Identity(self._next_visitor_name(), track.last, track))
        for identity in self.identities:
            is_doubted = now_s - identity.doubted_s < _DOUBT_S
            if identity.track and identity.is_present:
                identity.learn(identity.track, is_trusted=not is_doubted)
            elif identity.track and now_s - identity.track.last.time_s > LOST_LIFETIME_S:
                identity.track = None  # It holds a whole frame.
            if is_doubted:
                self.alerts.append(
                    f"'{identity.name}' came back, but may be someone else: their clothes did not "
                    "tell. Check the picture, and swap the names if they are wrong."
                )
        self._forget()
        self._is_first = False

    def introduce(self, tracks: Sequence[Track], at_s: float) -> None:
        """Remember the people in the boxes of this time as missing, to know them when they come."""
        roles = {name: spec for name, spec in self.boxes_due.items() if spec.at_s == at_s}
        for name, track in in_boxes(roles, tracks).items():
            seat = replace(track.last, time_s=-_SETTLED_S)
            self.identities.append(Identity(name, seat, None, track.appearance, KNOWN_S, seat))

    def swap(self, name_a: str, name_b: str) -> None:
        holders = {identity.name: identity for identity in self.identities}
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
                holders[old].name = new

    def move(self, moved: Callable[[HeadState], HeadState]) -> None:
        """Follow a change of the camera."""
        for identity in self.identities:
            identity.last, identity.seat = (
                moved(identity.last),
                identity.seat and moved(identity.seat),
            )

    def _holder(self, track: Track) -> Identity | None:
        return next((identity for identity in self.identities if identity.track is track), None)

    def _has_role(self, track: Track) -> bool:
        return (holder := self._holder(track)) is not None and holder.name in self._roles

    def _missing(self) -> list[Identity]:
        return [identity for identity in self.identities if not identity.is_present]

    def _give(self, tracks: dict[Identity, Track], were_the_same: bool = False) -> None:
        """Move names to other tracks. A visitor who was only someone else misnamed is dropped."""
        for track in tracks.values():
            if (holder := self._holder(track)) and holder not in tracks:
                holder.track = None
                if holder.name not in self._roles and (were_the_same or holder.watched_s < KNOWN_S):
                    self.identities.remove(holder)
        for identity, track in tracks.items():
            identity.track = track

    def _reidentify(self, tracks: Sequence[Track], now_s: float) -> None:
        def log_odds(identity: Identity, track: Track) -> float:
            if identity.name not in self._roles and track.age_s >= _RENUMBER_S:
                return 0.0
            # Someone who was met at a later box is expected, and known from one glimpse only.
            is_expected = self._is_first and identity.name in self.boxes_due
            expected = _EXPECTED_LOG_ODDS * is_expected
            return expected + return_log_odds(identity, track, self._light.lost_s)

        missing = self._missing()
        returns = best_pairs(missing, [t for t in tracks if not self._has_role(t)], log_odds)
        for identity, track in returns.items():
            rivals = [log_odds(other, track) for other in missing if other is not identity]
            is_close = log_odds(identity, track) < max([0, *rivals]) + _RIVAL_LOG_ODDS
            is_doubtful = (
                is_close or appearance_log_odds(identity.appearance, track.appearance) <= 0
            )
            # A box that is still to come will check the name.
            if is_doubtful and identity.name not in self.boxes_due:
                identity.doubted_s = now_s
        self._give(returns, were_the_same=True)

    def _apply_boxes(self, tracks: Sequence[Track], now_s: float) -> None:
        """At its time, a box overrules whatever was believed."""
        due = {name: spec for name, spec in self.boxes_due.items() if spec.at_s <= now_s}
        for name, track in in_boxes(due, tracks).items():
            del self.boxes_due[name]
            if (holder := self._holder(track)) is None:
                self._name(track, name)
            elif holder.name != name:
                self.swap(holder.name, name)
                self.alerts.append(
                    f"The box of '{name}' moved that name to another person. Check the time before."
                )
        for name, spec in due.items():
            if now_s - spec.at_s > _SETTLED_S:
                self.boxes_due.pop(name, None)

    def _assign_roles(self, tracks: Sequence[Track], up: Vector) -> None:
        holders = {identity.name: identity for identity in self.identities}
        # A worn colour names someone at any time; the other cues only at the start.
        open_roles = {
            name: spec
            for name, spec in self._roles.items()
            if name not in holders or (spec.wears and not holders[name].is_present)
        }
        if not open_roles:
            return
        cast = [track for track in tracks if self._has_role(track)]
        candidates = [
            track
            for track in tracks
            if track not in cast and (self._is_first or track.staying_s >= _SETTLED_S)
        ]
        chosen = assign_roles(open_roles, candidates, cast, up)
        for name, track in chosen.items():
            if name not in holders or holders[name].last.time_s < track.first.time_s:
                self._name(track, name)
        waiting = (t for t in candidates if t.staying_s > _UNFILLED_S and not self._has_role(t))
        if any(waiting):
            self.alerts += [
                f"Nobody fits the scene's description of '{name}', but someone without a role is "
                f"in view. If that is them, correct 'people.{name}' in the scene file, or swap "
                "the two names."
                for name in open_roles
                if name not in {*holders, *chosen, *self.boxes_due}
            ]

    def _name(self, track: Track, name: str) -> None:
        self.identities = [identity for identity in self.identities if identity.name != name]
        if holder := self._holder(track):
            holder.name = name
        else:
            self.identities.append(Identity(name, track.last, track))

    def _is_visitor(self, track: Track) -> bool:
        """Whether to stop waiting for a better name than a number."""
        is_role_open = self._roles.keys() - {identity.name for identity in self.identities}
        may_get_name = (is_role_open and not self._is_first) or any(
            appearance_log_odds(identity.appearance, track.appearance) >= 0
            for identity in self._missing()
        )
        return not may_get_name or track.age_s > _SETTLED_S + 0.1

    def _next_visitor_name(self) -> str:
        while True:
            self.visitors += 1
            if (name := f"person_{self.visitors}") not in self._reserved:
                return name

    def _forget(self) -> None:
        gone = [identity for identity in self._missing() if identity.name not in self._roles]
        for identity in sorted(gone, key=lambda gone: -gone.last.time_s)[MAX_PEOPLE_AT_ONCE:]:
            self.identities.remove(identity)
