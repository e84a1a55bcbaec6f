"""Each frame's detections, with as little searching as the tracks allow."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple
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
    Scan,
    is_same_head,
)
from vfoa_ros.perception.pixels import Image
from vfoa_ros.perception.tracking.track import Track, TrackState

# Periods are a little under round numbers, so that rounding of stamps does not add a frame.
_MEASURE_PERIOD_S = 0.29
# Searching: just after a loss, while someone is missing or in doubt, and otherwise.
_URGENT_PERIOD_S, _EAGER_PERIOD_S, _CALM_PERIOD_S = 0.19, 0.39, 1.49
# For how long a head is followed while no detector vouches for it.
_UNSURE_LIFETIME_S = 2.5
# A scan serves for a frame that comes this soon, if each head moves by less than this share.
_SCAN_HOLDS_S, _STILL_FACES = 0.06, 0.1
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


class _Due(NamedTuple):
    """Searches of the whole image."""

    upright: bool
    quarter_turns: int = 0
    small: bool = False


class _LateSearch(NamedTuple):
    """One that its frame's result did not wait for."""

    due: _Due
    scans: Callable[[], list[Scan]]
    """Runs the networks, the first time that it is called."""


class Observer:
    def __init__(self, search: HeadSearch) -> None:
        self._search, self._faces = search, search.faces
        self._measurements: dict[Track, _Measurement] = {}
        self._windows: WeakKeyDictionary[Track, Place] = WeakKeyDictionary()
        self._rolled_s: WeakKeyDictionary[Track, float] = WeakKeyDictionary()
        self._late: _LateSearch | None = None
        self._now_s = -math.inf
        self.searched_s = -math.inf
        """When the whole image was last searched."""
        self._upright_s = self._other_view_s = self._lost_s = -math.inf
        # Small faces (0), and heads that lie on their side or upside down.
        self._other_views = itertools.cycle((*QUARTER_TURNS[:2], 0, QUARTER_TURNS[2], 0))

    def detect(
        self, frame: Frame, tracks: Sequence[Track], now_s: float, is_eager: bool, is_cut: bool
    ) -> list[Detection]:
        """`is_eager` asks for frequent searches, as when someone who is expected is missing."""
        late, self._late = self._late, None
        step_s, self._now_s = now_s - self._now_s, now_s
        if self.searched_s == -math.inf:
            self.searched_s = self._upright_s = self._other_view_s = now_s
            return self._search.everywhere(frame, self._faces.network.sweep_px, views=True)
        if is_cut:
            self._measurements, self._lost_s = {}, now_s
        found = self._follow(frame, tracks, now_s)
        is_calm = self._lost_s < now_s and step_s < _SCAN_HOLDS_S
        if late:
            joined = _joined(late.scans(), frame, found)
            # Whoever is new may be walking, and no longer where the last image showed them.
            if is_calm and not any(_is_newcomer(seen, found) for seen in joined):
                return joined
            return _joined(_scans(self._search, frame.color, found, late.due), frame, found)
        if not any(due := self._take_due(tracks, now_s, is_eager)):
            return found
        scans = cache(partial(_scans, self._search, frame.color, found, due))
        if is_calm and all(_is_still(track, step_s) for track in tracks):
            self._late = _LateSearch(due, scans)
            return found
        return _joined(scans(), frame, found)

    def catch_up(self) -> None:
        """Scan the last image, if its search was left for the next frame to use."""
        if self._late:
            self._late.scans()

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

    def _take_due(self, tracks: Sequence[Track], now_s: float, is_eager: bool) -> _Due:
        is_upright_due = now_s - self._upright_s >= self._period_s(tracks, now_s, is_eager)
        wait_s = 2 * (_EAGER_PERIOD_S if is_eager or self._search.headless else _CALM_PERIOD_S)
        if is_upright_due:
            self.searched_s = self._upright_s = now_s
            # At a very low frame rate it always is, and must not crowd out the other views.
            wait_s = 3 * _CALM_PERIOD_S
        if now_s - self._other_view_s < wait_s:
            return _Due(is_upright_due)
        self.searched_s = self._other_view_s = now_s
        quarter_turns = next(self._other_views)
        return _Due(is_upright_due, quarter_turns, small=not quarter_turns)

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


def _scans(search: HeadSearch, image: Image, seen: Sequence[Detection], due: _Due) -> list[Scan]:
    scans = []
    if due.upright:
        lying = {round(head.roll / (math.pi / 2)) % 4 for head in seen if not head.face}
        scans += [search.scan_heads(image, turns) for turns in sorted(lying | {0})]
    if due.quarter_turns:
        scans.append(search.scan_heads(image, due.quarter_turns))
    if due.small:
        scans += [search.scan_heads(image, around=body) for body in search.headless[:1]]
        scans.append(search.scan_faces(image, search.faces.network.sweep_px[1:]))
    return scans


def _joined(scans: Sequence[Scan], frame: Frame, found: list[Detection]) -> list[Detection]:
    for scan in scans:
        found = scan(frame, found)
    return found


def _is_still(track: Track, step_s: float) -> bool:
    moved = step_s * math.hypot(*track.last.velocity) / track.last.height
    return track.state is TrackState.CONFIRMED and moved < _STILL_FACES


def _is_newcomer(seen: Detection, known: Sequence[Detection]) -> bool:
    return seen.may_be_new and not any(is_same_head(seen, other) for other in known)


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
