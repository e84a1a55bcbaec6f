"""Whether ROS and the weights are ready. Nothing is downloaded."""

import shutil
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.core.version import VERSION
from vfoa_ros.doctor.finding import Finding
from vfoa_ros.graph.installation import require_ros
from vfoa_ros.models.catalogue import HEAD_DETECTOR, required_hashes
from vfoa_ros.models.store import find_weights

_EXTRAS = {"launch_ros": "ros2 launch", "tf2_msgs": "TF frames", "hri_msgs": "/humans topics"}
_SHARED_MEMORY = Path("/dev/shm")
_SHARED_MEMORY_MB = 150


def check_install() -> Iterator[Finding]:
    try:
        require_ros()
    except InputError as error:
        yield Finding("Install", "problem", str(error))
        return
    absent = [f"{use} ({package})" for package, use in _EXTRAS.items() if not find_spec(package)]
    without = f" Optional, and not installed: {', '.join(absent)}." if absent else ""
    yield Finding("Install", "ok", f"vfoa_ros {VERSION} with ROS 2.{without}")
    if _SHARED_MEMORY.is_dir():
        free_mb = shutil.disk_usage(_SHARED_MEMORY).free / 1e6
        if free_mb < _SHARED_MEMORY_MB:
            yield Finding(
                "Shared memory",
                "problem",
                f"{_SHARED_MEMORY} has {free_mb:.0f} MB free, and images need {_SHARED_MEMORY_MB}. "
                "In Docker, add --shm-size=512m.",
            )


def check_weights(settings: PerceptionSettings) -> Finding:
    names = list(required_hashes(settings))
    try:
        missing = [name for name in names if find_weights(name) is None]
        finds_heads = all(map(find_weights, HEAD_DETECTOR.files))
    except InputError as error:
        return Finding("Weights", "problem", str(error))
    if missing:
        text = f"Not on this machine: {', '.join(missing)}. Run `vfoa models fetch`."
        return Finding("Weights", "problem", text)
    if not finds_heads:
        text = (
            "No head detector, so only people whose face shows are found. Run `vfoa models fetch`."
        )
        return Finding("Weights", "warning", text)
    return Finding("Weights", "ok", f"All {len(names)} files are here and intact.")
