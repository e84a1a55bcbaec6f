"""Joining each frame's detections into tracks."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

from vfoa_ros.core.geometry import Array
from vfoa_ros.core.limits import MAX_PEOPLE_AT_ONCE
from vfoa_ros.perception.assignment import best_pairs
from vfoa_ros.perception.detection.admission import CLEAR_HEAD_SCORE
from vfoa_ros.perception.detection.clothing import outfit
from vfoa_ros.perception.detection.head import Detection
from vfoa_ros.perception.tracking.light import RoomLight
from vfoa_ros.perception.tracking.likelihood import (
    RETURN_LOG_ODDS,
    Appearance,
    HeadState,
    appearance_log_odds,
    place_log_odds,
)
from vfoa_ros.perception.tracking.track import Track, TrackState

LOST_LIFETIME_S = 2.0
# A head is a person at once if it has a clear score and a body, or else once it has lasted: a sure
# face for the first of these times, and any other head for the second. Lamps and toys flicker.
_FACE_CONFIRM_S, _HEAD_CONFIRM_S = 0.12, 0.7
_TENTATIVE_LIFETIME_S = 0.45
_LATE_HEAD_SCORE = 0.72
# A cut says as little about where people are as an absence of this length.
_CUT_S = 1.0
_MEETING_FACES = 2.0
# A hand or a toy may hide the clothes from one frame to the next, but hardly move the head.
_COVERED_LOG_ODDS = -3.0


class HeadTracker:
    def __init__(self, light: RoomLight) -> None:
        self.tracks: list[Track] = []
        self._light = light
        self._start_s: float | None = None

    @property
    def confirmed(self) -> list[Track]:
        return [track for track in self.tracks if track.is_person]

    def update(self, detections: Sequence[Detection], now_s: float) -> None:
        start_s = self._start_s = now_s if self._start_s is None else self._start_s
        clothing = cache(self._clothing)
        pairs = self._associate(detections, clothing, now_s)
        for track in self.tracks:
            if seen := pairs.get(track):
                if track.state is TrackState.LOST or self._light.is_cut:
                    track.state, track.ambiguous_s = TrackState.CONFIRMED, now_s
                track.update(seen, clothing(seen), now_s)
            elif track.state is TrackState.CONFIRMED:
                track.lose()
        self.tracks = [track for track in self.tracks if _lives(track, track in pairs, now_s)]
        new = [seen for seen in detections if seen.may_be_new and seen not in pairs.values()]
        self.tracks += [
            Track(seen, clothing(seen), now_s) for seen in new[: MAX_PEOPLE_AT_ONCE - len(pairs)]
        ]
        for track in self.tracks:
            if track.state is TrackState.TENTATIVE and _is_person(track, start_s):
                track.state = TrackState.CONFIRMED
        for a, b in itertools.combinations(self.confirmed, 2):
            reach = _MEETING_FACES * max(a.last.height, b.last.height)
            if math.dist(a.last.centre, b.last.centre) < reach:
                a.ambiguous_s = b.ambiguous_s = now_s

    def move(self, moved: Callable[[HeadState], HeadState]) -> None:
        """Follow a change of the camera."""
        for track in self.tracks:
            track.first, track.stay, track.sure = map(moved, (track.first, track.stay, track.sure))
            # A camera that moves slowly is noticed late, when the track has followed its pixels.
            if self._light.is_cut or track.state is TrackState.LOST:
                track.last = moved(track.last)

    def restart(self) -> None:
        """End every track, when nothing links the next frame to the last."""
        for track in self.tracks:
            track.state = TrackState.LOST
        self.tracks, self._start_s = [], None

    def _clothing(self, seen: Detection) -> Array | None:
        if seen.carries or not (colors := seen.worn_colors):
            return None
        return outfit(colors[0], colors[-1], self._light.gain)

    def _associate(
        self,
        detections: Sequence[Detection],
        clothing: Callable[[Detection], Array | None],
        now_s: float,
    ) -> dict[Track, Detection]:
        is_cut, by_track = self._light.is_cut, {seen.carries: seen for seen in detections}
        carried = {track: by_track[track] for track in self.tracks if track in by_track}
        tracks = [track for track in self.tracks if track not in carried]
        measured = [seen for seen in detections if not seen.carries]
        places = {
            (track, seen): place_log_odds(
                track.last,
                HeadState(now_s, seen.centre, seen.height, seen.depth_m),
                max(now_s - track.last.time_s, _CUT_S * is_cut),
            )
            for track, seen in itertools.product(tracks, measured)
        }
        likely = {pair for pair, place in places.items() if place > 0}
        claims = Counter(side for pair in likely for side in pair)

        def log_odds(track: Track, seen: Detection) -> float:
            place, is_lost = places[track, seen], track.state is TrackState.LOST
            if is_lost and not (seen.face or seen.is_sure):
                return 0.0
            # Clothes are read only where the place leaves a doubt.
            is_contested = (track, seen) in likely and max(claims[track], claims[seen]) > 1
            if not (is_lost or is_cut or is_contested):
                return place
            looks = appearance_log_odds(track.appearance, Appearance(clothing(seen)))
            if is_lost:
                return place + looks + RETURN_LOG_ODDS
            return place + (looks if is_cut else max(looks, _COVERED_LOG_ODDS))

        return carried | best_pairs(tracks, measured, log_odds)


def _lives(track: Track, is_seen: bool, now_s: float) -> bool:
    if track.state is TrackState.TENTATIVE:
        return is_seen and now_s - track.sure.time_s < _TENTATIVE_LIFETIME_S
    return now_s - track.last.time_s < LOST_LIFETIME_S


def _is_person(track: Track, start_s: float) -> bool:
    seen, head, is_first_frame = track.detection, track.detection.head, track.last.time_s == start_s
    if head and head.score >= CLEAR_HEAD_SCORE and (head.body or is_first_frame):
        return True
    if seen.face and seen.face.is_sure:
        return is_first_frame or track.sure.time_s - track.sure_face_from_s >= _FACE_CONFIRM_S
    # Whoever walks in shows more than a faint head on the way.
    is_plausible = head is not None and (
        head.score >= _LATE_HEAD_SCORE or track.first.time_s == start_s
    )
    return is_plausible and seen.may_be_new and track.age_s >= _HEAD_CONFIRM_S
