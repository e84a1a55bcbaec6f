"""Reading and writing scene.yaml."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from vfoa_ros.core import scene as specs
from vfoa_ros.core.errors import InputError, suggestion
from vfoa_ros.core.files import read_text, replacing
from vfoa_ros.core.limits import MAX_SCENE_BYTES
from vfoa_ros.core.scene import Scene

_MAX_VALUES = 20_000
_MAX_NESTING = 10
_SECTIONS: dict[str | int, type[specs.Section]] = {
    "camera": specs.CameraSpec,
    "people": specs.PersonSpec,
    "targets": specs.TargetSpec,
    "voices": specs.VoiceSpec,
    "phases": specs.PhaseSpec,
    "corrections": specs.Correction,
    "session": specs.SessionSpec,
}
_SHAPES = {
    "position": "[x, y, z] in metres",
    "near": "[x, y, z] in metres",
    "size": "[width, height] in metres",
    "start_s": "seconds, or h:mm:ss",
    "end_s": "seconds, or h:mm:ss",
    "head_width": "metres with a decimal point, from 0.08 to 0.25",
    "box": "[left, top, right, bottom] in pixels",
    "at_s": "seconds, or h:mm:ss",
    "rotation_deg": "0, 90, 180 or 270",
    "swap": "[one name, another name]",
}


def load_scene(path: Path | None) -> Scene:
    """The scene in a file; an empty scene for no file."""
    if path is None:
        return Scene()
    # Editors indent with tabs, and text from a web page or a word processor has no-break spaces.
    text = read_text(path, MAX_SCENE_BYTES).expandtabs(2).replace("\u00a0", " ")
    try:
        data = _Reader().plain(yaml.compose(text, yaml.SafeLoader))
    except (yaml.YAMLError, RecursionError) as error:
        cause = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())
        raise InputError(f"{path} is not valid YAML: {cause}. Correct that line.") from None
    scene = parse_scene(data, str(path))
    if calibration := scene.camera.calibration:
        calibration = path.parent.absolute() / calibration.expanduser()
        camera = scene.camera.model_copy(update={"calibration": calibration})
        scene = scene.model_copy(update={"camera": camera})
    return scene


def parse_scene(data: object, origin: str) -> Scene:
    """Check plain data against the scene's rules. `origin` names it in the error."""
    try:
        return Scene.model_validate(data)
    except ValidationError as error:
        # A newer format or a misspelt key explains the other errors, so it comes first.
        problem = min(
            error.errors(),
            key=lambda item: (item["loc"] != ("format",), item["type"] != "extra_forbidden"),
        )
        raise InputError(f"{origin}: {_explain(problem)}") from None


def save_scene(scene: Scene, path: Path, folder: Path | None = None) -> None:
    """`folder` is where the file will end up, if it is to be moved."""
    data: dict[str, Any] = {
        "format": scene.format,
        **scene.model_dump(mode="json", exclude_unset=True, exclude_none=True),
    }
    calibration, folder = scene.camera.calibration, (folder or path.parent).absolute()
    if calibration and calibration.is_relative_to(folder):
        data["camera"]["calibration"] = str(calibration.relative_to(folder))
    text = yaml.safe_dump(data, sort_keys=False, default_flow_style=None, allow_unicode=True)
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8")


class _Reader:
    """Turns YAML nodes into dicts, lists and text, leaving every conversion to the scene's types.

    So a target called `no` or `007` keeps its name, and a repeated key cannot hide another.
    """

    def __init__(self) -> None:
        self._values = 0

    def plain(self, node: yaml.Node | None, depth: int = 0) -> Any:
        self._values += 1
        if self._values > _MAX_VALUES or depth > _MAX_NESTING:
            raise yaml.YAMLError(f"it holds over {_MAX_VALUES} values or {_MAX_NESTING} levels")
        if node is None or node.tag.endswith(":null"):
            return None
        if isinstance(node, yaml.SequenceNode):
            return [self.plain(item, depth + 1) for item in node.value]
        if not isinstance(node, yaml.MappingNode):
            return node.value
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key_node, value_node in node.value:
            key, value = str(key_node.value), self.plain(value_node, depth + 1)
            if key in own:
                raise yaml.YAMLError(
                    f"'{key}' appears again at line {key_node.start_mark.line + 1}"
                )
            if key == "<<" and isinstance(value, dict):
                merged.update(value)
            else:
                own[key] = value
        return merged | own


def _explain(problem: Mapping[str, Any]) -> str:
    location = [part for part in problem["loc"] if part != "[key]"]
    key = ".".join(map(str, location))
    if problem["type"] == "extra_forbidden":
        section = _SECTIONS[location[0]] if len(location) > 1 else Scene
        section = specs.TimedBox if "later" in location[2:-1] else section
        return f"unknown key '{key}'. {suggestion(str(location[-1]), section.model_fields)}"
    if location == ["format"]:
        return f"this version reads scene format {specs.SCENE_FORMAT}. Upgrade vfoa_ros."
    cause = problem["msg"].removeprefix("Value error, ")
    if problem["type"] in ("model_type", "dict_type"):
        cause = "expected 'key: value' entries, as in 'targets: {robot: {position: [0, 0.3, 0.8]}}'"
    elif problem["type"] != "value_error":
        for index, part in enumerate(location[1:], start=1):
            if part in _SHAPES and (index > 1 or location[0] == "camera"):
                key = ".".join(map(str, location[: index + 1]))
                cause = f"expected {_SHAPES[part]}"
    return f"'{key}': {cause}." if key else f"{cause}."
