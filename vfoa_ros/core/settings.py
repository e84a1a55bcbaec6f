"""The choices that the command line, the Python API and the nodes share."""

from dataclasses import dataclass
from pathlib import Path

DEFAULT_ESTIMATOR = "adaptive"


@dataclass(frozen=True)
class PerceptionSettings:
    model_set: str = "default"
    gaze_backend: str = "eye_patch"
    gaze_model: Path | None = None
    """The weights of a back end that users bring themselves."""
    provider: str = "cpu"
    """The onnxruntime execution provider."""
