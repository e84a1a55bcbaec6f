"""Which weights made a result."""

from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.models.catalogue import HEAD_DETECTOR, NANOTRACK, required_hashes
from vfoa_ros.models.gaze360_files import gaze360_paths
from vfoa_ros.models.store import find_weights
from vfoa_ros.study.results.summary_file import sha256


def weight_hashes(settings: PerceptionSettings, moving_targets: bool = False) -> dict[str, str]:
    """The SHA-256 of each published file that a run used, and of the user's own."""
    hashes = required_hashes(settings)
    if all(map(find_weights, HEAD_DETECTOR.files)):
        hashes |= HEAD_DETECTOR.files
    if moving_targets:
        hashes |= NANOTRACK.files
    own = settings.gaze_model
    files = gaze360_paths(own) if settings.gaze_backend == "gaze360" else filter(None, [own])
    return hashes | {file.name: sha256(file) for file in files}
