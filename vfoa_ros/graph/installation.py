"""What is installed, and where."""

import sys
from importlib.util import find_spec
from pathlib import Path

from vfoa_ros.core.errors import InputError


def share_folder() -> Path:
    """The folder with config/ and msg/: a checkout's top, or share/vfoa_ros under the prefix."""
    for parent in Path(__file__).absolute().parents[2:]:
        for folder in (parent, parent / "share" / "vfoa_ros"):
            if (folder / "config" / "vfoa.yaml").is_file():
                return folder
    raise InputError("vfoa_ros's config folder is missing. Install the package again.")


def executable_path(name: str) -> Path:
    """A node's executable, which is under the environment's prefix after an editable install."""
    for prefix in (*Path(__file__).absolute().parents[2:], Path(sys.prefix)):
        if (path := prefix / "lib" / "vfoa_ros" / name).is_file():
            return path
    raise InputError(f"The executable of the node '{name}' is missing. Install the package again.")


def require_ros() -> None:
    if find_spec("rclpy") is None or find_spec("vfoa_ros.msg") is None:
        raise InputError(
            "This installation has only the offline tools. For live use, install with pip on "
            "x86-64 Linux, or build with colcon in a ROS 2 workspace and source it."
        )
