"""The figures that pages show, read from a summary, with what may be said about them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from vfoa_ros.core.records import ELSEWHERE
from vfoa_ros.inference.answers.priors import USABLE_RANGE
from vfoa_ros.study.results.summary_file import Summary

MIN_MEASURED_S = 10.0
"""Less than this is a look or two, which makes no headline and no end of a trend."""

Entry = dict[str, Any]
"""One person's part of a summary, over the whole recording or over a phase."""


@dataclass(frozen=True)
class Share:
    estimate: float
    range: tuple[float, float] | None = None
    """The 90% range. A share without one is unverified."""

    @property
    def is_too_uncertain(self) -> bool:
        return self.range is not None and self.range[1] - self.range[0] > USABLE_RANGE

    def direction_to(self, later: "Share") -> int:
        """1 or -1 if the ranges do not overlap, and else 0."""
        if self.range is None or later.range is None:
            return 0
        return int(later.range[0] > self.range[1]) - int(later.range[1] < self.range[0])


def combined(shares: Sequence[Share], weight: float = 1.0) -> Share | None:
    """A weighted sum. Its range adds up the ends, since the errors need not cancel."""
    if not shares:
        return None
    estimate = min(1.0, weight * sum(share.estimate for share in shares))
    ranges = [share.range for share in shares if share.range]
    if len(ranges) < len(shares):
        return Share(estimate)
    low, high = (min(1.0, weight * sum(ends)) for ends in zip(*ranges, strict=True))
    return Share(estimate, (low, high))


def mean(shares: Iterable[Share | None]) -> Share | None:
    known = [share for share in shares if share]
    return combined(known, 1 / max(1, len(known)))


def share_of(entry: Entry | None, targets: Iterable[str]) -> Share | None:
    """Of these targets together. None if there was none of them, or no time."""
    rows = [entry["targets"][name] for name in targets if name in entry["targets"]] if entry else []
    keys = ("share", "share_low", "share_high", "share_of_observed")
    return combined([share for row in rows if (share := _share(*map(row.get, keys)))])


def on_task_share(entry: Entry | None) -> Share | None:
    """None if nothing was on task, or almost none of that time was measured."""
    if entry is None or (entry["on_task_observed_s"] or 0) < MIN_MEASURED_S:
        return None
    return _share(
        *map(entry.get, ("on_task_estimate", "on_task_low", "on_task_high", "on_task_share"))
    )


def _share(
    estimate: float | None, low: float | None, high: float | None, of_observed: float | None
) -> Share | None:
    if estimate is not None and low is not None and high is not None:
        return Share(estimate, (low, high))
    return None if of_observed is None else Share(of_observed)


def ranked(*entries: Entry) -> list[str]:
    """The targets without `elsewhere`, the most looked at first."""
    totals: dict[str, float] = {}
    for entry in entries:
        for name in entry["targets"]:
            share = share_of(entry, [name])
            totals[name] = totals.get(name, 0.0) + (share.estimate if share else 0.0)
    return sorted((name for name in totals if name != ELSEWHERE), key=lambda name: -totals[name])


def asked_for(summary: Summary, entry: Entry) -> set[str]:
    """The targets that are on task in some phase, or that the person was prompted to look at."""
    on_task = {name for phase in summary["phases"].values() for name in phase["on_task"]}
    return on_task | {name for name, row in entry["targets"].items() if row["prompts"]}
