"""Finding the files into which a camcorder cut one recording."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from vfoa_ros.core.errors import InputError
from vfoa_ros.sources.live_tag import LiveTag
from vfoa_ros.sources.media_file import (
    open_media,
    origin_ns,
    picture_stream,
    stated_duration_s,
)

# GH010042, GH020042 and so on; before the HERO6, GOPR0042, GP010042 and so on.
_GOPRO = re.compile(r"(?:GOPR|(G[HXP])(\d\d))(\d{4})", re.IGNORECASE)
_NUMBERED = re.compile(r"(.*?)(\d+)")
# A creation time is cut to whole seconds. Nobody stops and starts a camcorder this quickly.
_SEAM_S = 1.5
# Copies and exports that are made together have close times too, but no chapter is this short.
_MIN_CHAPTER_S = 60.0


class Chapter(NamedTuple):
    path: Path
    offset_ns: int
    """What to add to the file's own stamps."""


class _Times(NamedTuple):
    duration_s: float = 0.0
    first_picture_s: float = 0.0
    created_s: float | None = None
    is_ours: bool = False


def chapters_of(first: Path) -> list[Path]:
    """The file and those that continue it."""
    chapters = [first]
    while following := next(_continuations(chapters[-1]), None):
        chapters.append(following)
    return chapters


def without_later_chapters(paths: Iterable[Path]) -> list[Path]:
    """One path for each recording."""
    paths = list(paths)
    later: set[Path] = set()
    for path in sorted(paths, key=lambda path: (len(path.name), path)):
        if path not in later and path.is_file():
            later.update(chapters_of(path)[1:])
    return [path for path in paths if path not in later]


def timed_chapters(first: Path) -> list[Chapter]:
    paths = chapters_of(first)
    chapters = [Chapter(first, 0)]
    for path in paths[1:]:
        before = _times(chapters[-1].path)
        length_ns = 0 if before.is_ours else round(before.duration_s * 1e9)
        chapters.append(Chapter(path, chapters[-1].offset_ns + length_ns))
    return chapters


def _continuations(path: Path) -> Iterator[Path]:
    if gopro := _GOPRO.fullmatch(path.stem):
        name = f"{gopro[1] or 'GP'}{int(gopro[2] or 0) + 1:02}{gopro[3]}{path.suffix}".lower()
        yield from (file for file in path.parent.iterdir() if file.name.lower() == name)
        return
    # Other makers number chapters like separate recordings, so the files' times must agree too.
    stems = [f"{path.stem}_2"]
    if numbered := _NUMBERED.fullmatch(path.stem):
        stems.append(numbered[1] + str(int(numbered[2]) + 1).zfill(len(numbered[2])))
    for candidate in map(path.with_stem, stems):
        if candidate.is_file() and _runs_on(_times(path), _times(candidate)):
            yield candidate


def _runs_on(before: _Times, after: _Times) -> bool:
    if before.is_ours or after.is_ours:
        return before.is_ours and after.is_ours
    if before.duration_s < _MIN_CHAPTER_S:
        return False
    steps = [after.first_picture_s - before.first_picture_s]  # AVCHD's clock goes on.
    if before.created_s is not None and after.created_s is not None:
        steps.append(after.created_s - before.created_s)
    return any(abs(step - before.duration_s) < _SEAM_S for step in steps)


def _times(path: Path) -> _Times:
    """Nothing is known of a file that cannot be read; opening it as a source says why."""
    with suppress(InputError, OSError), open_media(path) as container:
        if (stream := picture_stream(container)) is not None:
            created_s = None
            with suppress(KeyError, ValueError):
                created = container.metadata["creation_time"].replace("Z", "+00:00")
                created_s = datetime.fromisoformat(created).timestamp()
            return _Times(
                stated_duration_s(container, stream),
                origin_ns(container) / 1e9,
                created_s,
                LiveTag.read(container) is not None,
            )
    return _Times()
