"""Noticing a zoom or a bump from the background, and correcting the camera's model for it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.frame import Frame
from vfoa_ros.core.records import Person
from vfoa_ros.perception.camera.background import KeyView, Landmarks, Thumbnail
from vfoa_ros.perception.camera.move import MIN_INLIERS, CameraMove, spanned_share
from vfoa_ros.perception.camera.probes import Probes
from vfoa_ros.perception.packing import packed, unpacked

MOVED_ALERT = (
    "The camera has turned or zoomed since the start. Positions and directions were corrected "
    "from the background, which holds unless the camera was also carried to another place."
)
UNMATCHED_ALERT = (
    "The background no longer matches: the camera was moved, cut away or covered, and this could "
    "not be corrected. Targets and seats may be wrong. Put it back, or analyse this part apart."
)
_ALERT_DEG = 3.0
_CHECK_PERIOD_S, _SEARCH_PERIOD_S = 0.1, 2.0
# Someone who walks past the lens is gone again by then.
_PATIENCE_S = 1.0
# Until then, the first picture may have shown whoever started the camera, and not the room.
_SETTLING_S = 2.0
# Light and furniture change.
_KEY_AGE_S = 10.0
# Features that span less of the picture may all be those of a screen.
_MIN_ROOM_SHARE = 0.13


class CameraWatch:
    """Each frame goes to `corrected`, and the people found in it then go to `note`.

    Results stay in the frame that the camera had at the start, so a move changes no earlier one.
    """

    def __init__(self) -> None:
        self.move = CameraMove()
        self.alert: str | None = None
        self._first: KeyView | None = None
        self._latest: KeyView | None = None
        self._restored: Landmarks | None = None
        self._probes: Probes | None = None
        self._checked_s = self._keyed_s = -math.inf
        self._first_s = math.inf
        self._unmatched_s: float | None = None
        self._to_note: tuple[Thumbnail, Frame] | None = None
        self._steady: Frame | None = None
        """The last frame in which the camera's aim was known."""
        self._needs_key = True
        self._cameras: tuple[Camera, Camera] | None = None
        self._packed: str | None = None

    def corrected(self, frame: Frame) -> Frame:
        now_s = frame.stamp_ns / 1e9
        picture = None
        is_due = abs(now_s - self._checked_s) >= self._period_s
        is_steady = self._unmatched_s is None and self._probes_hold(frame)
        if is_due and not is_steady:
            self._checked_s, picture = now_s, Thumbnail(frame.color)
            picture = picture if self._locate(picture, frame) else None
        elif self._unmatched_s is not None and now_s - self._unmatched_s >= _PATIENCE_S:
            self.alert = UNMATCHED_ALERT
        if any(self.move):
            if self._cameras is None or self._cameras[0] != frame.camera:
                self._cameras = frame.camera, self.move.applied_to(frame.camera)
            camera = self._cameras[1]
            turn = camera.start_from_camera
            up = frame.up if frame.up is None or turn is None else turn @ frame.up
            frame = replace(frame, camera=camera, up=up)
        self._to_note = None if picture is None else (picture, frame)
        self._steady = frame if is_steady or picture else self._steady
        return frame

    def note(self, people: Sequence[Person]) -> None:
        if self._to_note is None:
            return
        if self._needs_key:
            view = KeyView(*self._to_note, people)
            _, frame = self._to_note
            is_rich = len(view.pixels) >= 2 * MIN_INLIERS
            if is_rich and spanned_share(view.pixels, frame.camera) >= _MIN_ROOM_SHARE:
                self._first, self._latest, self._needs_key = self._first or view, view, False
                self._keyed_s = self._checked_s
                self._first_s = min(self._first_s, self._checked_s)
        if self._latest is not None:
            # Zoomed in on the people, only they can tell when the camera zooms out again.
            is_close_up = self._needs_key and any(self.move)
            self._probes = Probes(*self._to_note, () if is_close_up else people)

    def saved(self) -> dict[str, Any]:
        if self._packed is None and (landmarks := next(self._landmarks(), None)):
            self._packed = packed(landmarks._asdict())
        return {"move": self.move, "alert": self.alert, "landmarks": self._packed}

    def restore(self, state: dict[str, Any]) -> None:
        self.move, self.alert = CameraMove(*state["move"]), state["alert"]
        self._restored = state["landmarks"] and Landmarks(**unpacked(state["landmarks"]))

    @property
    def _period_s(self) -> float:
        if self.alert == UNMATCHED_ALERT:
            return _SEARCH_PERIOD_S
        is_steady = self._latest is not None and self._unmatched_s is None
        return _CHECK_PERIOD_S if is_steady else _PATIENCE_S / 2

    def _probes_hold(self, frame: Frame) -> bool:
        return self._probes is not None and self._probes.hold(frame.color)

    def _landmarks(self) -> Iterator[Landmarks]:
        """The oldest first, as they have gathered no error."""
        if self._restored:
            yield self._restored
        for view in dict.fromkeys(filter(None, (self._first, self._latest))):
            yield view.landmarks

    def _jump(self, picture: Thumbnail, frame: Frame) -> CameraMove | None:
        """A zoom may leave little but the people in sight. Over a moment, they too stand still."""
        before, lens = self._steady, frame.camera
        if before is None or abs(frame.stamp_ns - before.stamp_ns) / 1e9 > _PATIENCE_S:
            return None
        everything = KeyView(Thumbnail(before.color), before, people=())
        move = self.move.refitted(lens, *everything.landmarks.matched(picture))
        return move if move and move.largest_angle_deg(lens, self.move) > _ALERT_DEG else None

    def _locate(self, picture: Thumbnail, frame: Frame) -> bool:
        """Whether it is known where the camera points."""
        if self._latest is None and self._restored is None:
            return True
        lens = frame.camera
        move = None
        if self._latest is not None:
            move = self.move.refitted(lens, *self._latest.followed(picture))
        self._needs_key |= move is not self.move or self._checked_s - self._keyed_s > _KEY_AGE_S
        if move is None and self._probes_hold(frame):
            move = self.move
        if move is None:
            if len(picture.corners) < MIN_INLIERS:  # A dark picture has nothing to misplace.
                return False
            fits = (self.move.refitted(lens, *old.matched(picture)) for old in self._landmarks())
            move = next(filter(None, fits), None) or self._jump(picture, frame)
        is_settling = self._restored is None and self._checked_s - self._first_s < _SETTLING_S
        if move is None and is_settling:
            self._first = self._latest = self._probes = self._packed = None
            self._first_s = math.inf
            return True
        if move is None:
            self._unmatched_s = self._checked_s if self._unmatched_s is None else self._unmatched_s
            return False
        if move is not self.move:
            self.move, self._cameras = move, None
        self._unmatched_s = None
        self.alert = (
            MOVED_ALERT if move.largest_angle_deg(lens, CameraMove()) > _ALERT_DEG else None
        )
        return True
