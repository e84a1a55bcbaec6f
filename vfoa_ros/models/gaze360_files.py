"""The two files that `vfoa models export gaze360` writes and the Gaze360 back end reads."""

from pathlib import Path

from vfoa_ros.models.store import cache_folder

IMAGE_SHAPE = (1, 3, 224, 224)
SEQUENCE_SHAPE = (1, 7, 256)


def gaze360_paths(place: Path | None) -> tuple[Path, Path]:
    """The backbone and the LSTM in a folder, beside a file, or by default in the cache."""
    folder = cache_folder() if place is None else place.parent if place.is_file() else place
    return folder / "gaze360_backbone.onnx", folder / "gaze360_lstm.onnx"
