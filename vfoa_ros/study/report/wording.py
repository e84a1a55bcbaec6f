"""Numbers and names as a reader wants them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from itertools import takewhile

from markupsafe import Markup, escape

from vfoa_ros.core.records import ELSEWHERE
from vfoa_ros.study.report.figures import Share, ranked, share_of
from vfoa_ros.study.results.summary_file import Summary

UNKNOWN = "–"

_CLOCK_STAMPS_NS = range(1_200_000_000 * 10**9, 4_000_000_000 * 10**9)
"""Stamps from a real clock, and not counted from the start of a file or of a computer."""
_MAX_LISTED = 8


def percent(share: float | None) -> str:
    if share is None:
        return UNKNOWN
    if 0.995 <= share < 0.9999:
        return ">99%"
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def range_text(share: Share) -> str:
    if share.range is None:
        return "unverified"
    low, high = share.range
    return f"{100 * low:.0f}–{high:.0%}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    if seconds < 9.95:
        return f"{seconds:.1f}\xa0s" if seconds else "0\xa0s"
    minutes, rest = divmod(round(seconds), 60)
    parts = [f"{minutes}\xa0min"] * bool(minutes) + [f"{rest}\xa0s"] * bool(rest)
    return "\xa0".join(parts)


def day(when: date) -> str:
    return f"{when.day}\xa0{when:%b}\xa0{when.year}"


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number} {one if number == 1 else many or one + 's'}"


def listed(names: Iterable[str]) -> str:
    """`a, b and c`, cut short if there are many."""
    words = list(names)
    if len(words) > _MAX_LISTED:
        words[_MAX_LISTED - 1 :] = [f"{len(words) - _MAX_LISTED + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def breakable(name: str) -> Markup:
    """Lets a name such as `ana_week1` wrap between its words."""
    return Markup("<wbr>").join(re.split(r"(?<=[_/])", name))


def with_code(message: str) -> Markup:
    """Sets what a message has between backticks as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(message))))


def shared_start(sequences: Iterable[Sequence[str]]) -> int:
    """How many items at the start are the same in all."""
    return len([*takewhile(lambda items: len(set(items)) == 1, zip(*sequences, strict=False))])


def shortened(names: Iterable[str], length: int = 16) -> dict[str, str]:
    """A label for each name. Names that begin alike keep the part in which they differ."""
    by_start: dict[str, list[str]] = defaultdict(list)
    for name in dict.fromkeys(names):
        by_start[name[: length - 1]].append(name)
    labels: dict[str, str] = {}
    for start, alike in by_start.items():
        if max(map(len, alike)) <= length:
            labels |= {name: name for name in alike}
        elif len(alike) == 1:
            labels[alike[0]] = f"{start}…"
        else:
            # The part that differs begins with its word, if that is near.
            same = re.sub(r"(?<=.)[^\W_]{1,3}$", "", alike[0][: shared_start(alike)])
            ends = shortened((name[len(same) :] for name in alike), max(2 * length // 3, 5))
            room = max(length - 1 - max(map(len, ends.values())), 1)
            labels |= {name: f"{same[:room]}…{ends[name[len(same) :]]}" for name in alike}
    return labels


def recorded_at(summary: Summary) -> datetime | None:
    start_ns = summary["recording"]["start_ns"]
    return datetime.fromtimestamp(start_ns / 1e9) if start_ns in _CLOCK_STAMPS_NS else None


def session_date(summary: Summary) -> date | None:
    """The date that the study or the scene states, or else the camera's."""
    if stated := summary["session"].get("date"):
        return date.fromisoformat(stated)
    stamped = recorded_at(summary)
    return stamped and stamped.date()


def overview(summary: Summary) -> list[str]:
    """A line for each person, for the terminal."""
    lines = []
    for name in summary["main_people"]:
        entry = summary["people"][name]
        if entry["observed_s"]:
            shares = ", ".join(
                f"{target} {percent(share.estimate)} ({range_text(share)})"
                for target in [*ranked(entry)[:5], ELSEWHERE]
                if (share := share_of(entry, [target]))
            )
            measured = f"{entry['observed_s']:.1f} s measured of {entry['duration_s']:.1f} s"
            lines.append(f"{name}: {shares}; {measured}")
    return lines
