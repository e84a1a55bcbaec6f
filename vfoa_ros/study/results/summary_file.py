"""Reading summary.json, which marks a folder as a complete result and lists the files in it."""

import hashlib
import json
import math
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from vfoa_ros.core.errors import InputError
from vfoa_ros.study.inputs.folder_files import files_in

SUMMARY = "summary.json"
RESULT_FORMAT = 1
GENERATOR = "vfoa_ros"

_BLOCK_BYTES = 1 << 20
_OF_A_RECORDING = {
    *("input", "recording", "duration_s", "frames", "warnings", "flags", "settings", "weights"),
    *("targets", "main_people", "people"),
}

Summary = dict[str, Any]


def find_summary(path: Path) -> Summary | None:
    """The content of a file that we wrote, or None if it is absent or something else."""
    try:
        summary = json.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError, RecursionError):
        return None
    if not isinstance(summary, dict) or summary.get("generator") != GENERATOR:
        return None
    if summary.get("format") != RESULT_FORMAT:
        raise InputError(
            f"{path} has result format {summary.get('format')}, and this version reads format "
            f"{RESULT_FORMAT}. Upgrade vfoa_ros, or analyse the recording into another folder."
        )
    if not isinstance(summary.get("files"), dict):
        return None
    # A study's summary, and the journal of a folder, have none of these.
    if (missing := _OF_A_RECORDING - summary.keys()) and missing != _OF_A_RECORDING:
        raise InputError(
            f"{path} lacks {', '.join(sorted(missing))}. Analyse the recording into a new folder."
        )
    return summary


def result_in(folder: Path) -> Summary | None:
    """The summary of the folder, if it holds the result of one recording."""
    summary = find_summary(folder / SUMMARY)
    return summary if summary and "recording" in summary else None


def read_summary(folder: Path) -> Summary:
    summary = find_summary(folder / SUMMARY)
    if summary is None:
        raise InputError(
            f"{folder} is not a complete result: it has no readable {SUMMARY}. "
            "Make one with `vfoa analyze RECORDING --out FOLDER`."
        )
    if "results" in summary:
        raise InputError(f"{folder} holds a whole study. Name the result of one recording in it.")
    return summary


def written_by(summary: Summary | None, path: Path) -> bool:
    """Whether the file is one that the summary lists, and unchanged since."""
    listed = summary["files"].get(path.name) if summary else None
    return listed is not None and path.is_file() and sha256(path) == listed


def lacks_answers(folder: Path) -> bool:
    """Whether the folder's answers or corrections were changed after its result was written."""
    written_ns = (folder / SUMMARY).stat().st_mtime_ns
    coded = [*files_in(folder, "answers"), *files_in(folder, "corrections")]
    return any(path.stat().st_mtime_ns > written_ns for path in coded)


def plain(value: Any) -> Any:
    """The same data in the types that JSON has, in which an unknown number is None."""
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return round(value, 6) if math.isfinite(value) else None
    if isinstance(value, Path):
        return str(value)
    return None if value is pd.NA else value


def sha256(path: Path) -> str:
    """A long frames.csv is asked about several times in one analysis, and hashed once."""
    stat = path.stat()
    if stat.st_size < _BLOCK_BYTES:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    return _long_sha256(path, stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)


@lru_cache(maxsize=64)
def _long_sha256(path: Path, *_state: int) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            digest.update(block)
    return digest.hexdigest()
