"""Estimators by name."""

from collections.abc import Callable
from pathlib import Path

from vfoa_ros.core.errors import InputError, unknown_choice
from vfoa_ros.core.files import require_file
from vfoa_ros.core.settings import DEFAULT_ESTIMATOR
from vfoa_ros.inference.adaptive.correction import AdaptiveParameters
from vfoa_ros.inference.adaptive.estimator import Adaptive
from vfoa_ros.inference.aoi.estimator import Aoi, AoiParameters
from vfoa_ros.inference.cone import Cone, ConeParameters
from vfoa_ros.inference.estimator import Estimator
from vfoa_ros.inference.gaussian import Gaussian, GaussianParameters
from vfoa_ros.inference.model_file import load_parameters, read_model

_ONNX_START = b"\x08"
"""The tag of an ONNX file's first field. No text starts with it."""


def _map_net(fitted: Path | None) -> Estimator:
    from vfoa_ros.inference.map_net.estimator import (
        MapNet,  # Only this estimator needs onnxruntime.
    )

    return MapNet(fitted)


ESTIMATORS: dict[str, Callable[[Path | None], Estimator]] = {
    "adaptive": lambda fitted: Adaptive(load_parameters(fitted, AdaptiveParameters)),
    "map_net": _map_net,
    "gaussian": lambda fitted: Gaussian(load_parameters(fitted, GaussianParameters)),
    "aoi": lambda fitted: Aoi(load_parameters(fitted, AoiParameters)),
    "cone": lambda fitted: Cone(load_parameters(fitted, ConeParameters)),
}


def checked_estimator_name(name: str | None) -> str:
    name = name or DEFAULT_ESTIMATOR
    if name not in ESTIMATORS:
        raise unknown_choice("estimator", name, ESTIMATORS)
    return name


def create_estimator(name: str | None = None, fitted: Path | None = None) -> Estimator:
    """With a fitted file and no name, the estimator is the one that the file was fitted for."""
    if fitted is None:
        return ESTIMATORS[checked_estimator_name(name)](None)
    owner = checked_estimator_name(_fitted_for(fitted))
    if name and checked_estimator_name(name) != owner:
        raise InputError(
            f"{fitted} was fitted for the estimator '{owner}', not '{name}'. "
            f"Leave out --estimator, or make a file with `vfoa fit --estimator {name}`."
        )
    return ESTIMATORS[owner](fitted)


def _fitted_for(path: Path) -> str:
    require_file(path)
    with path.open("rb") as file:
        is_onnx = file.read(1) == _ONNX_START
    return "map_net" if is_onnx else read_model(path).estimator
