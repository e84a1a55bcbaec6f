"""The targets of a running graph: the scene's, as services change them and poses move them."""

import json
from functools import partial
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped

from vfoa_ros import srv
from vfoa_ros.core.errors import InputError, unknown_choice
from vfoa_ros.core.geometry import Vector
from vfoa_ros.core.records import Snapshot, Target
from vfoa_ros.core.scene import DEFAULT_TARGET_SIZE, Scene, TargetSpec
from vfoa_ros.core.scene_file import parse_scene
from vfoa_ros.graph.topics import check_name
from vfoa_ros.nodes.runtime.base import StageNode
from vfoa_ros.nodes.runtime.feed import Feed
from vfoa_ros.nodes.runtime.transforms import Transforms
from vfoa_ros.sources.our_messages import read_point

_STATE = "targets.json"


class LiveTargets:
    def __init__(self, node: StageNode) -> None:
        self._node = node
        self._transforms = Transforms(node)
        self._specs: dict[str, TargetSpec] = {}
        self._removed: set[str] = set()
        self._people = set(node.scene.people)
        self._feeds: dict[str, Feed] = {}
        self._poses: dict[str, tuple[str, Vector]] = {}
        targets: Any = node.scene.model_dump(exclude_unset=True).get("targets", {})
        if (saved := node.state.read(_STATE)) is not None:
            targets, removed = json.loads(saved)
            self._removed = set(removed)
        self._use(targets)
        node.serve(srv.SetTarget, "vfoa/set_target", self._set)
        node.serve(srv.RemoveTarget, "vfoa/remove_target", self._remove)

    def tick(self) -> None:
        for feed in self._feeds.values():
            feed.follow()

    def place(self, snapshot: Snapshot, camera_frame: str) -> tuple[Target, ...]:
        """Ours, and those that perception, a simulator or a replayed recording brings."""
        self._people = {*self._node.scene.people, *(person.name for person in snapshot.people)}
        perceived = self._perceived.targets_in(snapshot)
        brought = {target.name: target for target in perceived if target.name not in self._removed}
        placed = dict(brought)
        for name, spec in self._specs.items():
            if name in self._perceived.targets:
                continue
            if (position := self._position(name, spec, camera_frame)) is not None:
                speaking = brought[name].speaking if name in brought else None
                placed[name] = Target(name, position, spec.size, speaking)
        return tuple(target for target in placed.values() if target.name not in self._people)

    def _position(self, name: str, spec: TargetSpec, camera_frame: str) -> Vector | None:
        fixed = None if spec.position is None else np.array(spec.position)
        if not (spec.frame or spec.topic):
            return fixed
        if spec.topic and spec.topic not in self._poses:
            missing = f"no pose has come on {spec.topic}"
        else:
            frame, point = self._poses[spec.topic] if spec.topic else (spec.frame, np.zeros(3))
            moved = self._transforms.move(point, frame or camera_frame, camera_frame)
            if moved is not None:
                return moved
            missing = f"TF does not link '{frame}' to the camera's frame '{camera_frame}'"
        place = "is left out" if fixed is None else "stays at its position in the scene"
        self._node.report_problem(f"target {name}", f"The target '{name}' {place}: {missing}.")
        return fixed

    def _set(self, request: Any) -> None:
        name, at = request.name.strip(), request.position
        if name.casefold() in map(str.casefold, self._people):
            raise InputError(f"'{name}' is a person. Give the target another name.")
        check_name("topic", request.topic)
        size = self._specs[name].size if name in self._specs else DEFAULT_TARGET_SIZE
        spec = {
            "position": None if request.frame or request.topic else (at.x, at.y, at.z),
            "size": (request.width or size[0], request.height or size[1]),
            "frame": request.frame or None,
            "topic": request.topic or None,
        }
        self._use({**self._plain(), name: spec})
        self._removed.discard(name)
        self._save()

    def _remove(self, request: Any) -> None:
        if request.name not in self._specs:
            raise unknown_choice("target", request.name, self._specs)
        self._use({name: spec for name, spec in self._plain().items() if name != request.name})
        self._removed.add(request.name)
        self._save()

    def _use(self, targets: dict[str, Any]) -> None:
        """The scene file's rules hold for services too. Nothing changes if one is broken."""
        specs = parse_scene({"targets": targets}, "The target").targets
        if any(spec.frame for spec in specs.values()):
            self._transforms.listen()
        self._specs = specs
        self._perceived = Scene(targets={n: s for n, s in specs.items() if s.box or s.hands_of})
        followed = {spec.topic for spec in specs.values() if spec.topic}
        for topic in followed - set(self._feeds):
            on_pose = partial(self._on_pose, topic)
            self._feeds[topic] = Feed(self._node, topic, (PoseStamped,), on_pose).expect()
        for topic in set(self._feeds) - followed:
            self._feeds.pop(topic).close()
            self._poses.pop(topic, None)

    def _on_pose(self, topic: str, message: Any) -> None:
        if (point := read_point(message.pose.position)) is None:
            raise ValueError("its position is not finite.")
        self._poses[topic] = message.header.frame_id, point

    def _plain(self) -> dict[str, Any]:
        return {name: spec.model_dump(exclude_unset=True) for name, spec in self._specs.items()}

    def _save(self) -> None:
        self._node.remember(_STATE, json.dumps([self._plain(), sorted(self._removed)]))
