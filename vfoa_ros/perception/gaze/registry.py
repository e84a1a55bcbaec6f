"""The gaze back ends by name."""

from collections.abc import Callable, Mapping
from pathlib import Path

from vfoa_ros.core.errors import InputError, unknown_choice
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.models.catalogue import INTEL_GAZE, required_models
from vfoa_ros.perception.gaze.backend import EyeBackend, FaceBackend
from vfoa_ros.perception.gaze.binned import BinnedGaze
from vfoa_ros.perception.gaze.eye_patch import EyePatch
from vfoa_ros.perception.gaze.gaze360 import Gaze360
from vfoa_ros.perception.gaze.gazenet import GazeNet
from vfoa_ros.perception.gaze.iris import IrisGaze


def _eye_patch(settings: PerceptionSettings) -> EyeBackend:
    if settings.gaze_model is not None:
        others = ", ".join(name for name in BACKENDS if name != settings.gaze_backend)
        raise InputError(
            f"The gaze back end {settings.gaze_backend} has its own weights, so it would ignore "
            f"{settings.gaze_model}. Choose the back end that the file is for: {others}."
        )
    return EyePatch(settings.provider) if INTEL_GAZE in required_models(settings) else IrisGaze()


def _users_file(settings: PerceptionSettings) -> Path:
    if settings.gaze_model is None:
        raise InputError(
            f"The gaze back end {settings.gaze_backend} needs an ONNX file of yours. "
            "Name it with --gaze-model (gaze_model:= in a launch file)."
        )
    return settings.gaze_model


def _binned(settings: PerceptionSettings) -> FaceBackend:
    return BinnedGaze(_users_file(settings), settings.provider)


BACKENDS: Mapping[str, Callable[[PerceptionSettings], EyeBackend | FaceBackend]] = {
    "eye_patch": _eye_patch,
    "gaze360": lambda settings: Gaze360(settings.gaze_model, settings.provider),
    "gazenet": lambda settings: GazeNet(_users_file(settings), settings.provider),
    "l2cs": _binned,
    "mobilegaze": _binned,
}


def create_backend(settings: PerceptionSettings) -> EyeBackend | FaceBackend:
    if settings.gaze_backend not in BACKENDS:
        raise unknown_choice("gaze back end", settings.gaze_backend, BACKENDS)
    return BACKENDS[settings.gaze_backend](settings)
