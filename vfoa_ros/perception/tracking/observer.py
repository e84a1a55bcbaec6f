"""Each frame's detections, with as little searching as the tracks allow."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from vfoa_ros.core.frame import Frame
from vfoa_ros.perception.detection.carry import Patch, find_head
from vfoa_ros.perception.detection.face import FaceBox, Place
from vfoa_ros.perception.detection.finder import distinct, misfit
from vfoa_ros.perception.detection.head import Detection
from vfoa_ros.perception.detection.search import (
    QUARTER_TURNS,
    SAME_HEAD_FACES,
    HeadSearch,
    is_same_head,
)
from vfoa_ros.perception.tracking.track import Track, TrackState

# Periods are a little under round numbers, so that rounding of stamps does not add a frame.
_MEASURE_PERIOD_S = 0.29
# Searching: just after a loss, while someone is missing or in doubt, and otherwise.
_URGENT_PERIOD_S, _EAGER_PERIOD_S, _CALM_PERIOD_S = 0.19, 0.39, 1.49
# For how long a head is followed while no detector vouches for it.
_UNSURE_LIFETIME_S = 2.5
_MAX_WATCHED = 2
_WINDOW_PLAY = 0.06
_TOUCHING_FACES, _LEAVING_FACES = 1.2, 0.3
_MAX_DEPTH_STEP_M = 0.4


@dataclass
class _Measurement:
    """The last time that a track's head was measured, and not just carried."""

    time_s: float
    detection: Detection
    patch: Patch


class Observer:
    def __init__(self, search: HeadSearch) -> None:
        self._search, self._faces = search, search.faces
        self._measurements: dict[Track, _Measurement] = {}
        self._windows: WeakKeyDictionary[Track, Place] = WeakKeyDictionary()
        self._rolled_s: WeakKeyDictionary[Track, float] = WeakKeyDictionary()
        self.searched_s = -math.inf
        """When a network last ran on the whole image."""
        self._upright_s = self._other_view_s = self._lost_s = -math.inf
        # Small faces (0), and heads that lie on their side or upside down.
        self._other_views = itertools.cycle((*QUARTER_TURNS[:2], 0, QUARTER_TURNS[2], 0))

    def detect(
        self, frame: Frame, tracks: Sequence[Track], now_s: float, is_eager: bool, is_cut: bool
    ) -> list[Detection]:
        """`is_eager` asks for frequent searches, as when someone who is expected is missing."""
        if self.searched_s == -math.inf:
            self.searched_s = self._upright_s = self._other_view_s = now_s
            return self._search.everywhere(frame, self._faces.network.sweep_px, views=True)
        if is_cut:
            self._measurements, self._lost_s = {}, now_s
        found = self._follow(frame, tracks, now_s)
        is_unexplained = is_eager or bool(self._search.headless)
        if now_s - self._upright_s >= self._period_s(tracks, now_s, is_eager):
            self.searched_s = self._upright_s = now_s
            lying = {round(seen.roll / (math.pi / 2)) % 4 for seen in found if not seen.face}
            for quarter_turns in sorted(lying | {0}):
                found = self._search.heads(frame, found, quarter_turns)
            # At a very low frame rate this search is always due, and must not crowd out the next.
            if now_s - self._other_view_s < 3 * _CALM_PERIOD_S:
                return found
        if now_s - self._other_view_s >= 2 * (
            _EAGER_PERIOD_S if is_unexplained else _CALM_PERIOD_S
        ):
            self.searched_s = self._other_view_s = now_s
            if quarter_turns := next(self._other_views):
                return self._search.heads(frame, found, quarter_turns)
            if self._search.headless:
                found = self._search.heads(frame, found, around=self._search.headless[0])
            return self._search.by_faces(frame, found, self._faces.network.sweep_px[1:])
        return found

    def restart(self) -> None:
        """Search the next frame as if it were the first."""
        self.searched_s = -math.inf

    def remember(self, tracks: Sequence[Track], now_s: float) -> None:
        """Note how the heads that were measured in this frame look."""
        before, self._measurements = self._measurements, {}
        for track in tracks:
            seen = track.detection
            if track.state is TrackState.LOST:
                continue
            if seen.carries is None:
                self._measurements[track] = _Measurement(
                    now_s, seen, Patch(seen.frame.color, seen.place)
                )
            elif track in before:
                self._measurements[track] = before[track]

    def _period_s(self, tracks: Sequence[Track], now_s: float, is_eager: bool) -> float:
        if now_s - self._lost_s <= _EAGER_PERIOD_S:
            return _URGENT_PERIOD_S
        is_in_doubt = any(
            track.state is not TrackState.CONFIRMED or now_s - track.sure.time_s > _CALM_PERIOD_S
            for track in tracks
        )
        return _EAGER_PERIOD_S if is_eager or is_in_doubt else _CALM_PERIOD_S

    def _follow(self, frame: Frame, tracks: Sequence[Track], now_s: float) -> list[Detection]:
        """What is at or near the place of each track."""
        image = frame.color
        seen = [track for track in tracks if track.state is not TrackState.LOST]
        lost = sorted(set(tracks) - set(seen), key=lambda t: (-t.last.time_s, t.last.centre[0]))
        carried = {track: self._carried(track, frame, now_s) for track in seen}
        found = [detection for detection in carried.values() if detection]
        changed = [track for track in seen if carried[track] is None]
        with_face = [track for track in changed if track.detection.face]
        without = [track for track in changed if not track.detection.face] + lost[:_MAX_WATCHED]
        faces = self._faces.follow(image, [self._window(track, now_s) for track in with_face])
        faces += self._faces.look_at(image, [self._window(t, now_s) for t in without], mirror=False)
        measured: dict[FaceBox, Track] = {}
        for track, face in zip(with_face + without, faces, strict=True):
            is_due = now_s - self._rolled_s.get(track, -math.inf) >= _URGENT_PERIOD_S
            if track in with_face and (is_due or face is None):
                self._rolled_s[track], reach = now_s, 1 if face and face.is_sure else 2
                place = face.place if face else self._windows[track]
                face = self._faces.at_best_roll(image, place, face, reach)
            if face and (face.is_sure or _may_have_weak_face(track, now_s)):
                measured[face] = track
        faces_kept = distinct(list(measured), [d.face for d in found if d.face])
        new = [Detection.of_face(frame, face) for face in faces_kept]
        found = [d for d in found if d.face or not any(is_same_head(d, n) for n in new)] + new
        for track in changed:
            if track in map(measured.get, faces_kept):
                continue
            head = _faceless(track, frame, now_s)
            if head and not self._is_carried_off(track, head, found):
                found.append(head)
            if head not in found or track.detection.face:
                self._lost_s = now_s
        return found

    def _is_carried_off(self, track: Track, head: Detection, others: Sequence[Detection]) -> bool:
        """Whether the pixels that were followed are those of whatever covered the head."""
        moved = math.dist(head.centre, track.sure.centre) / head.height
        if moved > 1 and self._upright_s > track.sure.time_s:
            return True
        reach = _TOUCHING_FACES if moved > _LEAVING_FACES else SAME_HEAD_FACES
        return any(is_same_head(head, other, reach) for other in others)

    def _carried(self, track: Track, frame: Frame, now_s: float) -> Detection | None:
        last = self._measurements.get(track)
        if last is None or now_s - last.time_s >= _MEASURE_PERIOD_S:
            return None
        shift = last.patch.shift(frame.color)
        return None if shift is None else last.detection.carried(frame, shift, track)

    def _window(self, track: Track, now_s: float) -> Place:
        """A window that holds still while the head does keeps the box from trembling."""
        last, roll = track.last, track.detection.roll
        is_moving_on = track.state is not TrackState.LOST or now_s - last.time_s < _EAGER_PERIOD_S
        centre = last.expected_centre(now_s) if is_moving_on else last.centre
        window = self._windows.get(track)
        if not window or window.roll != roll or misfit(window, centre, last.height) > _WINDOW_PLAY:
            window = self._windows[track] = Place(centre, last.height, roll)
        return window


def _may_have_weak_face(track: Track, now_s: float) -> bool:
    """The back of a head passes for a weak face, and would then seem to look at the camera."""
    return now_s - track.face_s < _EAGER_PERIOD_S and now_s - track.sure.time_s < _UNSURE_LIFETIME_S


def _faceless(track: Track, frame: Frame, now_s: float) -> Detection | None:
    """The head by how it looked a frame ago."""
    before, last = track.detection, track.last
    if now_s - track.sure.time_s >= _UNSURE_LIFETIME_S:
        return None
    expected = last.expected_centre(now_s)
    centre = find_head(before.frame.color, last.centre, frame.color, expected, last.height)
    if centre is None:
        return None
    head = Detection(frame, centre, last.height, before.roll)
    has_jumped = (
        head.depth_m and last.depth_m and abs(head.depth_m - last.depth_m) > _MAX_DEPTH_STEP_M
    )
    return None if has_jumped else head
