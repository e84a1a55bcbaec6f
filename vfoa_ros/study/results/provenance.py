"""Which weights made a result."""

from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.models.catalogue import required_hashes
from vfoa_ros.models.gaze360_files import gaze360_paths
from vfoa_ros.study.results.summary_file import sha256


def weight_hashes(settings: PerceptionSettings) -> dict[str, str]:
    """The SHA-256 of each published file that these settings use, and of the user's own."""
    own = settings.gaze_model
    files = gaze360_paths(own) if settings.gaze_backend == "gaze360" else filter(None, [own])
    return required_hashes(settings) | {file.name: sha256(file) for file in files}
