"""A lens from the file that ROS's camera_calibration or an OpenCV program wrote."""

import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import yaml

from vfoa_ros.core.camera import FISHEYE_MODELS, Camera
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.files import read_text
from vfoa_ros.core.geometry import Array
from vfoa_ros.core.limits import MAX_SCENE_BYTES

_PINHOLE_MODELS = ("plumb_bob", "rational_polynomial")
# OpenCV's first line is not valid YAML, and `ros2 topic echo` ends each message with dashes.
_NOT_CONTENT = re.compile(r"^(%YAML.*|---\s*)$", re.MULTILINE)


def read_calibration(path: Path) -> Camera:
    text = read_text(path, 10 * MAX_SCENE_BYTES)  # OpenCV's sample also stores every corner.
    try:
        fields = _from_xml(text) if text.lstrip().startswith("<") else _from_yaml(text)
        return _camera({re.sub(r"[\s_]", "", key).lower(): v for key, v in fields.items()})
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = f"line {line} is not YAML: {error.problem}"
    except (yaml.YAMLError, ElementTree.ParseError, AttributeError, TypeError, RecursionError):
        cause = "it is not YAML, JSON or XML with named values"
    except ValueError as error:
        cause = str(error)
    raise InputError(
        f"{path} is not a calibration that can be used ({cause}). Give a ROS camera_info YAML, or "
        "an OpenCV file with image_width, image_height, camera_matrix and distortion_coefficients."
    )


def _from_yaml(text: str) -> Any:
    """The base loader takes OpenCV's tags for plain mappings."""
    return yaml.load(_NOT_CONTENT.sub("", text), yaml.BaseLoader)


def _from_xml(text: str) -> dict[str, Any]:
    return {e.tag: e.findtext("data", e.text or "") for e in ElementTree.fromstring(text.strip())}


def _camera(fields: dict[str, Any]) -> Camera:
    def numbers(*names: str) -> Array:
        value: Any = next((fields[name] for name in names if name in fields), [])
        value = value.get("data", []) if isinstance(value, dict) else value
        return np.array(value.split() if isinstance(value, str) else value, np.float64).ravel()

    matrix = numbers("cameramatrix", "k", "mtx")
    coefficients = numbers("distortioncoefficients", "distcoeffs", "distcoeff", "d", "dist")
    size = [*numbers("imagewidth", "width"), *numbers("imageheight", "height")]
    size = size or [*numbers("cameraresolution", "imagesize")]
    if len(matrix) != 9:
        raise ValueError("it has no camera_matrix of 9 numbers")
    if len(size) != 2 or not all(0 < side < 1e6 for side in size):
        raise ValueError("it has no image_width and image_height")
    # OpenCV names no model. Only its fisheye calibration gives four coefficients.
    unnamed = "fisheye" if len(coefficients) == 4 else "plumb_bob"
    model = fields.get("distortionmodel", unnamed).strip().lower()
    if model not in (*_PINHOLE_MODELS, *FISHEYE_MODELS):
        known = ", ".join((*_PINHOLE_MODELS, *FISHEYE_MODELS))
        raise ValueError(f"its distortion_model '{model}' is none of {known}")
    return Camera.calibrated(
        round(size[0]), round(size[1]), matrix.reshape(3, 3), coefficients.tolist(), model
    )
