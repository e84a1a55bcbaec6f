"""What the console's page can ask for. A node feeds it, and carries out what it asks."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from typing import Protocol

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.frame import Frame
from vfoa_ros.core.records import UNSEEN, Mark, Snapshot
from vfoa_ros.core.scene import Scene
from vfoa_ros.pages.console.alarms import alarms_of, fresh_report
from vfoa_ros.pages.console.room import places_in
from vfoa_ros.pages.console.watch import WINDOW_S, NodeReport, Watch
from vfoa_ros.pages.drawing import half_fov, image_url
from vfoa_ros.pages.server import Action, Reply

REACTION_S = 0.5
"""From seeing a look to pressing one of several keys. An answer is dated back by this."""
_CLOSED_AFTER_S = 5.0
"""Long enough for a reload, and for a hidden tab, which asks once a second."""
_LONGEST_SIDE_PX = 640
_NOW = 0
_MARKS_SHOWN = 4
_NOMINAL_CAMERA = Camera.from_hfov(1280, 840)


class LiveGraph(Protocol):
    def picture(self, stamp_ns: int) -> Frame | None:
        """The upright picture with that stamp, or else the newest."""

    def camera_now_ns(self) -> int | None: ...

    def send_mark(self, mark: Mark) -> None: ...

    def swap_roles(self, first: str, second: str) -> None: ...


class Console:
    folder = "console"

    def __init__(
        self,
        graph: LiveGraph,
        scene: Scene,
        records: bool,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._graph, self._scene, self._records, self._clock = graph, scene, records, clock
        self._lock = threading.Lock()
        self._asked_s = -math.inf
        self._watch = Watch(clock())
        # A name keeps its place in this list, and so its key.
        self._choices = dict.fromkeys([*scene.targets, *scene.people])
        self._marks: deque[Mark] = deque(maxlen=_MARKS_SHOWN)
        self._phase = ""

    @property
    def is_open(self) -> bool:
        return self._clock() - self._asked_s < _CLOSED_AFTER_S

    def on_frame(self, snapshot: Snapshot, fixations: Mapping[str, str]) -> None:
        with self._lock:
            self._watch.add_frame(self._clock(), snapshot, fixations)
            self._choices |= dict.fromkeys(target.name for target in snapshot.targets)

    def on_report(self, node: str, is_error: bool, values: Mapping[str, str]) -> None:
        with self._lock:
            self._watch.nodes[node] = NodeReport(self._clock(), is_error, values)

    def on_mark(self, mark: Mark) -> None:
        with self._lock:
            self._marks.appendleft(mark)
            self._phase = mark.label if mark.kind == "phase" else self._phase

    @property
    def actions(self) -> list[Action]:
        return [self.state, self.start_phase, self.prompt, self.answer, self.swap]

    def state(self, with_picture: bool = True) -> Reply:
        with self._lock:
            if not self.is_open:
                self._watch = Watch(self._clock())
            self._asked_s = now_s = self._clock()
            state = self._described(now_s)
            snapshot = self._watch.snapshot if self._watch.is_flowing(now_s) else None
        frame = self._graph.picture(snapshot.stamp_ns) if snapshot and with_picture else None
        camera = frame.camera if frame else _NOMINAL_CAMERA
        return state | {
            "image": frame and image_url(frame, _LONGEST_SIDE_PX),
            "size": [camera.width, camera.height],
            "half_fov": half_fov(camera),
            "places": places_in(snapshot, camera) if snapshot else [],
        }

    def start_phase(self, name: str) -> Reply:
        """An empty name ends the phase."""
        self._graph.send_mark(Mark(_NOW, "phase", name.strip()))
        return {}

    def prompt(self, person: str, target: str) -> Reply:
        self._graph.send_mark(Mark(_NOW, "prompt", f"Look at {target}", person, target))
        return {}

    def answer(self, person: str, target: str) -> Reply:
        now_ns = self._graph.camera_now_ns()
        if now_ns is None or not self._watch.is_flowing(self._clock()):
            raise InputError("Not noted: no frame is arriving that the answer could belong to.")
        self._graph.send_mark(Mark(now_ns - round(REACTION_S * 1e9), "answer", "", person, target))
        return {}

    def swap(self, first: str, second: str) -> Reply:
        self._graph.swap_roles(first, second)
        return {}

    def _described(self, now_s: float) -> Reply:
        watch, roles = self._watch, list(self._scene.people)
        present = [person.name for person in watch.snapshot.people] if watch.snapshot else []
        names = list(dict.fromkeys([*roles, *present]))
        children = (name for name in names if name.casefold() == "child")
        subject = self._scene.about or next(children, next(iter(names), None))
        camera_ns = self._graph.camera_now_ns()
        names.sort(key=lambda name: name != subject)
        recorder = fresh_report(watch, "recorder", now_s)
        is_disk_full = recorder and recorder.is_error and "disk" in recorder.problems
        return {
            "people": [self._person(name, now_s) for name in names],
            "roles": [name for name in names if name in roles or name == subject],
            "subject": subject,
            "choices": list(dict.fromkeys([*self._choices, *names])),
            "phases": list(self._scene.phases),
            "phase": self._phase,
            "marks": [
                vars(mark) | {"ago_s": camera_ns and max(camera_ns - mark.stamp_ns, 0) / 1e9}
                for mark in self._marks
            ],
            "rate_hz": watch.rate_hz(now_s),
            "records": self._records,
            "recording": recorder.values if recorder and not is_disk_full else None,
            "alarms": alarms_of(watch, now_s, roles, subject, self._records),
        }

    def _person(self, name: str, now_s: float) -> Reply:
        watch = self._watch
        own = watch.people.get(name)
        if own is None or watch.first_frame_s is None:
            return {"name": name, "target": UNSEEN, "looks": [], "measured": None}
        is_flowing = watch.is_flowing(now_s)
        from_s = max(watch.first_frame_s, now_s - WINDOW_S)
        return {
            "name": name,
            "target": own.runs[-1].target if is_flowing else UNSEEN,
            "looks": [(run.start_s - now_s, run.end_s - now_s, run.target) for run in own.runs],
            "measured": own.measured_share(from_s, watch.frames_s[-1] if is_flowing else now_s),
        }
