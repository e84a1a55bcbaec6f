"""The room as RViz markers."""

from typing import Any

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from vfoa_ros.core.geometry import Vector
from vfoa_ros.core.records import Snapshot
from vfoa_ros.nodes.display.level_frame import LEVEL_FRAME, camera_from_level, quaternion_message
from vfoa_ros.nodes.runtime.convert import point_message

# Okabe and Ito's colours, which stay apart for colour-blind viewers.
_PERSON = ColorRGBA(r=0.34, g=0.71, b=0.91, a=1.0)
_GAZE = ColorRGBA(r=0.94, g=0.89, b=0.26, a=1.0)
_TARGET = ColorRGBA(r=0.6, g=0.6, b=0.6, a=0.6)
_FIXATED = ColorRGBA(r=0.0, g=0.62, b=0.45, a=0.9)
_TEXT = ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0)
# Markers fade by themselves when results stop.
_LIFETIME = Duration(nanosec=500_000_000)
_ARROW_M = 0.5


def markers_of(header: Any, snapshot: Snapshot, fixations: dict[str, str]) -> Any:
    markers = [Marker(header=header, action=Marker.DELETEALL)]

    def add(group: str, kind: int, color: Any, scale: tuple[float, float, float]) -> Any:
        x, y, z = (max(0.0 if kind == Marker.LINE_LIST else 0.01, side) for side in scale)
        marker = Marker(header=header, ns=group, id=len(markers), type=kind, color=color)
        marker.scale, marker.lifetime = Vector3(x=x, y=y, z=z), _LIFETIME
        markers.append(marker)
        return marker

    def label(text: str, position: Vector, above_m: float) -> None:
        marker = add("labels", Marker.TEXT_VIEW_FACING, _TEXT, (0.04, 0.0, 0.08))
        marker.text, marker.pose.position = text, point_message(position + above_m * snapshot.up)

    places = snapshot.places
    for target in snapshot.targets:
        color = _FIXATED if target.name in fixations.values() else _TARGET
        box = add("targets", Marker.CUBE, color, (*target.size, min(target.size) / 2))
        box.pose.position = point_message(target.position)
        label(target.name, target.position, target.size[1] / 2 + 0.08)
    for person in snapshot.people:
        if (eyes := person.position) is None:
            continue
        add("people", Marker.SPHERE, _PERSON, (0.16, 0.2, 0.18)).pose.position = point_message(eyes)
        fixation = fixations.get(person.name, "")
        label(f"{person.name}: {fixation}", eyes, 0.2)
        for group, color, direction in (
            ("head", _PERSON, person.head),
            ("gaze", _GAZE, person.gaze),
        ):
            if direction is not None:
                arrow = add(group, Marker.ARROW, color, (0.015, 0.04, 0.06))
                arrow.points = [point_message(eyes), point_message(eyes + _ARROW_M * direction)]
        if fixation in places:
            line = add("fixations", Marker.LINE_LIST, _FIXATED, (0.008, 0.0, 0.0))
            line.points = [point_message(eyes), point_message(places[fixation])]
    return MarkerArray(markers=markers)


def level_markers_of(
    prefix: str, header: Any, snapshot: Snapshot, fixations: dict[str, str]
) -> Any:
    """In RViz's fixed frame itself, which it can show without any TF."""
    level_from_camera = camera_from_level(snapshot.up).T
    turn = quaternion_message(level_from_camera)
    level = Header(stamp=header.stamp, frame_id=prefix + LEVEL_FRAME)
    message = markers_of(level, snapshot, fixations)
    for pose in (marker.pose for marker in message.markers):
        at = pose.position
        pose.position, pose.orientation = (
            point_message(level_from_camera @ (at.x, at.y, at.z)),
            turn,
        )
    return message
