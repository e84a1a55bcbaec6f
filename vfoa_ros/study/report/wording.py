"""Numbers and names as a reader wants them."""

from datetime import datetime
from typing import Any

from vfoa_ros.core.records import ELSEWHERE
from vfoa_ros.study.results.summary_file import Summary

UNKNOWN = "–"

_CLOCK_STAMPS_NS = range(1_200_000_000 * 10**9, 4_000_000_000 * 10**9)
"""Stamps from a real clock, and not counted from the start of a file or of a computer."""


def percent(share: float | None) -> str:
    if share is None:
        return UNKNOWN
    if 0.995 <= share < 0.9999:
        return ">99%"
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    if seconds < 9.95:
        return f"{seconds:.1f}\xa0s" if seconds else "0\xa0s"
    minutes, rest = divmod(round(seconds), 60)
    parts = [f"{minutes}\xa0min"] * bool(minutes) + [f"{rest}\xa0s"] * bool(rest)
    return "\xa0".join(parts)


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(abs(seconds)), 60)
    return f"{'-' * (seconds < 0)}{minutes}:{rest:02}"


def shortened(name: str, length: int = 16) -> str:
    """Keeps the end too, since that is where numbered names differ."""
    end = length // 4
    return name if len(name) <= length else f"{name[: length - end - 1]}…{name[len(name) - end :]}"


def recorded_at(summary: Summary) -> datetime | None:
    start_ns = summary["recording"]["start_ns"]
    return datetime.fromtimestamp(start_ns / 1e9) if start_ns in _CLOCK_STAMPS_NS else None


def ranked(entry: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    """A person's targets, the longest looked at first, without `elsewhere`."""
    targets = [item for item in entry["targets"].items() if item[0] != ELSEWHERE]
    return sorted(targets, key=lambda item: -item[1]["total_s"])


def subject_of(summary: Summary) -> str | None:
    """Whom a page leads with: the child, or else the first person whose gaze was measured."""
    people = summary["main_people"]
    children = [name for name in people if name.casefold() == "child"]
    observed = [name for name in people if summary["people"][name]["observed_s"]]
    return next(iter([*children, *observed]), None)


def overview(summary: Summary) -> list[str]:
    """A line for each person, for the terminal."""
    lines = []
    for name in summary["main_people"]:
        entry = summary["people"][name]
        if entry["observed_s"]:
            shown = [*ranked(entry)[:5], (ELSEWHERE, entry["targets"][ELSEWHERE])]
            shares = ", ".join(f"{key} {percent(row['share_of_observed'])}" for key, row in shown)
            measured = f"{entry['observed_s']:.1f} s measured of {entry['duration_s']:.1f} s"
            lines.append(f"{name}: {shares} ({measured})")
    return lines
