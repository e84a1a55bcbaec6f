"""Which folder of a study holds which recording's result. A name, once given, stays."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from vfoa_ros.core.errors import InputError
from vfoa_ros.study.inputs.loaded import Origin
from vfoa_ros.study.inputs.locating import is_result_of, locate
from vfoa_ros.study.options import AnalysisOptions
from vfoa_ros.study.results.summary_file import Summary, result_in


def results_in(out: Path) -> dict[str, Summary]:
    results = {}
    for folder in sorted(out.glob("[!.]*/")):
        with suppress(InputError):  # Its own analysis will say what is wrong with it.
            if folder.is_dir() and (summary := result_in(folder)):
                results[folder.name] = summary
    return results


def result_names(paths: Sequence[Path], out: Path, current: Collection[str]) -> dict[Path, str]:
    """Of two results of one recording, one that is among the `current` ones is taken."""
    results = results_in(out)
    free = sorted(results, key=lambda name: name not in current)
    origins = {path: _origin(path, results.values()) for path in paths}
    names: dict[Path, str] = {}
    for has_moved in (False, True):
        for path in paths:
            if path in names:
                continue
            own = [
                name
                for name in free
                if results[name]["input"] == origins[path].path
                or (has_moved and is_result_of(results[name], origins[path], out / name))
            ]
            if own:
                names[path] = path.name if path.name in own else own[0]
                free.remove(names[path])
    return _new_names(paths, names, results) | names


def _origin(path: Path, results: Iterable[Summary]) -> Origin:
    try:
        return locate(path, AnalysisOptions()).origin
    except (InputError, OSError):  # It is going to fail, but under the name that it had.
        inside = (each["input"] for each in results if Path(each["input"]).parent == path)
        return Origin(path=next(inside, str(path)))


def _new_names(
    paths: Sequence[Path], named: Mapping[Path, str], existing: Iterable[str]
) -> dict[Path, str]:
    """Each recording's own name, led by as many of its parents' as it takes to be distinct."""

    def name(path: Path) -> str:
        whole = path.parent if path.name in ("frames.csv", "bag") else path
        last = whole.name if whole.is_dir() or depth[path] > 1 else whole.stem
        return "_".join([*whole.parent.parts[1:], last][-depth[path] :])

    def clashes(path: Path) -> bool:
        folded = name(path).casefold()
        return wanted[folded] > 1 or (folded in taken and path not in named)

    taken = {each.casefold() for each in existing}
    depth = dict.fromkeys(paths, 1)
    for _ in range(max(len(path.parts) for path in paths)):
        wanted = Counter(name(path).casefold() for path in paths)
        clashing = list(filter(clashes, paths))
        if not clashing:
            return {path: name(path) for path in paths}
        # Its neighbours are named alike, so that `ben_week1` is not followed by a bare `week2`.
        parents = {path.parent for path in clashing}
        for path in paths:
            depth[path] += path.parent in parents
    raise InputError(f"{clashing[0]} is given twice, or shares its name with another. Rename it.")
