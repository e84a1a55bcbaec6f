"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

from vfoa_ros.core.errors import InputError

_MODELS = "Models"

SceneFile = Annotated[
    Path | None, typer.Option("--scene", help="Scene file that names people and places targets.")
]
Hfov = Annotated[
    float | None,
    typer.Option(
        "--hfov",
        metavar="DEG",
        help="Horizontal field of view, for input without intrinsics. 70 if not given.",
    ),
]
EstimatorName = Annotated[
    str | None,
    typer.Option(
        "--estimator",
        metavar="NAME",
        help="adaptive (the default), map_net, gaussian, aoi or cone.",
    ),
]
FittedFile = Annotated[
    Path | None, typer.Option("--fitted", help="A file from `vfoa fit` or `vfoa train`.")
]
ModelSet = Annotated[
    str,
    typer.Option(
        "--model-set",
        help="default, or mediapipe for Apache-2.0 weights only.",
        rich_help_panel=_MODELS,
    ),
]
GazeBackend = Annotated[
    str,
    typer.Option(
        "--gaze-backend",
        help="eye_patch, gaze360, gazenet, l2cs or mobilegaze.",
        rich_help_panel=_MODELS,
    ),
]
GazeModel = Annotated[
    Path | None,
    typer.Option(
        "--gaze-model", help="Your own weights for the gaze back end.", rich_help_panel=_MODELS
    ),
]
Provider = Annotated[
    str,
    typer.Option(
        "--provider", help="onnxruntime provider: cpu, cuda or openvino.", rich_help_panel=_MODELS
    ),
]
LiveSource = Annotated[
    str | None,
    typer.Option(
        "--source",
        help="kinect (the default), sim, a webcam (0), a video or bag, or a running driver: "
        "azure_kinect, orbbec, realsense, kinect2.",
    ),
]
LaunchArguments = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[NAME:=VALUE]...", help="Any launch argument, such as depth_topic:=/d."
    ),
]


def launch_arguments(arguments: list[str] | None, **flags: object) -> dict[str, str]:
    """The flags that were given and the NAME:=VALUE words, as `ros2 launch` would pass them."""
    given = {name: str(value) for name, value in flags.items() if value}
    for argument in arguments or []:
        name, separator, value = argument.partition(":=")
        if not separator:
            raise InputError(f"'{argument}' is not NAME:=VALUE. For a source, use --source.")
        given[name] = value
    return given
