"""Saving a scene over a user's file, without losing what only that file holds."""

from itertools import count
from pathlib import Path

from vfoa_ros.core.files import read_text, replacing
from vfoa_ros.core.limits import MAX_SCENE_BYTES
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.scene_file import load_scene, save_scene


def save_over(scene: Scene, path: Path, keep_copy: bool = False) -> Path | None:
    """A file with comments, which cannot be kept, is copied first. Returns the copy."""
    copy = None
    if path.exists() and (keep_copy or _has_comments(path)):
        copies = (Path(f"{path}.bak{number if number > 1 else ''}") for number in count(1))
        copy = next(copy for copy in copies if not copy.exists())
        with replacing(copy) as partial:
            partial.write_bytes(path.read_bytes())
    save_scene(scene, path)
    return copy


def _has_comments(path: Path) -> bool:
    in_names = load_scene(path).model_dump_json().count("#")
    return read_text(path, MAX_SCENE_BYTES).count("#") > in_names
