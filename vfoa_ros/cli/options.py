"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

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
