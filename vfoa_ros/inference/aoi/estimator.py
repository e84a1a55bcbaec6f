"""The method of Silva: the gaze's azimuth against an area of interest for each target."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from pydantic import Field, PositiveFloat

from vfoa_ros.core.geometry import Array, wrap_deg
from vfoa_ros.core.records import ELSEWHERE
from vfoa_ros.core.timeline import FocusSeries, PersonSeries, Timeline
from vfoa_ros.inference.aoi.areas import (
    BINS,
    area_hit,
    half_width_deg,
    histogram_entries,
    histogram_offsets,
)
from vfoa_ros.inference.estimator import Memory, ViewEstimator, seen_views
from vfoa_ros.inference.model_file import Parameters
from vfoa_ros.inference.view import View, target_names
from vfoa_ros.inference.windows import Trailing, centred, window_mean, window_median

SHOULDER_WIDTH_M = 0.476
_FILTER_S = 7 / 30
_FIXATION_FILTER_S = 0.8
_LONGEST_GAP_S = 2.0
"""The paper fills every gap. Here, someone who is gone for longer has left."""


class AoiParameters(Parameters):
    noise_deg: float = Field(default=3.95, ge=0)
    """Added to each side of a geometric width: the paper's 0.069 rad."""
    sigmas: PositiveFloat = 1.0
    """k of equation 10."""
    offsets: bool = False
    """Move each area to the nearest peak of the gaze's histogram."""
    widths: dict[str, dict[str, PositiveFloat]] = Field(default_factory=dict)
    """Learned, in metres, by person and then target. They take the noise's place too."""


@dataclass(frozen=True, eq=False)
class Azimuths:
    """One person's filtered frames, seen from above. Arrays are (n, k); NaN is absent."""

    names: tuple[str, ...]
    time_s: Array
    miss_deg: Array
    """Equation 6: the gaze, less each target's standard angle."""
    distance_m: Array
    width_m: Array

    @classmethod
    def of(cls, names: tuple[str, ...], time_s: Array, gaze: Array, plan: Array) -> "Azimuths":
        """From the filtered results of `_from_above`."""
        right, ahead, width = plan.transpose(2, 0, 1)
        turn = np.arctan2(gaze[..., 0], gaze[..., 1]) - np.arctan2(right, ahead)
        return cls(names, time_s, wrap_deg(np.degrees(turn)), np.hypot(right, ahead), width)

    def histograms(self) -> Array:
        """(k, BINS)."""
        counts = [histogram_entries(column).sum(axis=0) for column in self.miss_deg.T]
        return np.array(counts).reshape(-1, BINS)


@dataclass(frozen=True)
class _Filters:
    gaze: Trailing = field(default_factory=lambda: Trailing(window_mean, _FILTER_S))
    plan: Trailing = field(default_factory=lambda: Trailing(window_median, _FILTER_S))
    votes: Trailing = field(default_factory=lambda: Trailing(window_mean, _FIXATION_FILTER_S))
    histograms: dict[str, Array] = field(default_factory=dict)


class Aoi(ViewEstimator):
    name = "aoi"

    def __init__(self, parameters: AoiParameters | None = None) -> None:
        super().__init__()
        self.parameters = parameters or AoiParameters()
        self._people = Memory(lambda _: _Filters())

    def reset(self) -> None:
        super().reset()
        self._people.clear()

    def run(self, timeline: Timeline, causal: bool) -> dict[str, FocusSeries]:
        return super().run(timeline if causal else with_gaps_filled(timeline), causal)

    def filter(self, view: View) -> Array:
        person, (gaze, plan) = self._people.of(view.person), _from_above(view)
        gaze = person.gaze.feed(("gaze",), view.time_s, gaze)
        plan = np.where(np.isnan(plan), np.nan, person.plan.feed(view.names, view.time_s, plan))
        azimuths = Azimuths.of(view.names, view.time_s, gaze, plan)
        offsets = np.zeros(view.present.shape)
        if self.parameters.offsets:
            counts = histogram_entries(azimuths.miss_deg).cumsum(axis=0)
            for column, name in enumerate(view.names):
                counts[:, column] += person.histograms.get(name, 0.0)
                person.histograms[name] = counts[-1, column].copy()
            offsets = histogram_offsets(counts)
        votes = self._votes(view.person, azimuths, offsets)
        return _shares(person.votes.feed((*view.names, ELSEWHERE), view.time_s, votes), view)

    def smooth(self, timeline: Timeline, person: str) -> Iterator[Array]:
        azimuths = filtered_azimuths(timeline, person)
        offsets = np.zeros(len(azimuths.names))
        if self.parameters.offsets:
            counts = azimuths.histograms()
            self._people.of(person).histograms.update(zip(azimuths.names, counts, strict=True))
            offsets = histogram_offsets(counts)
        votes = self._votes(person, azimuths, offsets)
        votes = centred(window_mean, _FIXATION_FILTER_S, azimuths.time_s, votes)
        start = 0
        for view in seen_views(timeline, person):
            columns = [*map(azimuths.names.index, view.names), -1]
            yield _shares(votes[start : start + len(view), columns], view)
            start += len(view)

    def learned(self) -> dict[str, Any]:
        return {
            name: {
                "offsets_deg": {
                    target: [round(float(histogram_offsets(counts)), 1), 0.0]
                    for target, counts in person.histograms.items()
                    if counts.any()
                }
            }
            for name, person in self._people.items()
            if person.histograms
        }

    def state(self) -> dict[str, Any]:
        histograms = {
            name: {target: counts.tolist() for target, counts in person.histograms.items()}
            for name, person in self._people.items()
        }
        return super().state() | {"histograms": histograms}

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        for name, own in state["histograms"].items():
            self._people.of(name).histograms.update({key: np.array(x) for key, x in own.items()})

    def _votes(self, person: str, azimuths: Azimuths, offsets: Array) -> Array:
        """(n, k + 1): one for the area that is hit. The paper's last median is their majority."""
        widths = self.parameters.widths.get(person, {})
        learned = np.array([widths.get(name, np.nan) for name in azimuths.names])
        half_width = np.where(
            np.isnan(learned),
            half_width_deg(azimuths.width_m, azimuths.distance_m) + self.parameters.noise_deg,
            half_width_deg(learned, azimuths.distance_m),
        )
        hit = area_hit(wrap_deg(azimuths.miss_deg - offsets), half_width, self.parameters.sigmas)
        votes = np.zeros((len(hit), len(azimuths.names) + 1))
        votes[np.arange(len(hit)), hit] = 1.0
        votes[:, :-1][np.isnan(azimuths.miss_deg)] = np.nan
        return votes


def filtered_azimuths(timeline: Timeline, person: str) -> Azimuths:
    """All the frames in which a person is seen, with the paper's centred filters."""
    names = target_names(timeline, person)
    parts = []
    for view in seen_views(timeline, person):
        gaze, some = _from_above(view)
        plan = np.full((len(view), len(names), 3), np.nan, dtype=np.float32)
        plan[:, [names.index(name) for name in view.names]] = some
        parts.append((view.time_s, gaze, plan))
    time_s, gaze, plans = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    plans = np.where(np.isnan(plans), np.nan, centred(window_median, _FILTER_S, time_s, plans))
    return Azimuths.of(names, time_s, centred(window_mean, _FILTER_S, time_s, gaze), plans)


def with_gaps_filled(timeline: Timeline) -> Timeline:
    """People's positions, interpolated across short losses, so that they remain targets."""
    people = {name: _filled(series, timeline.time_s) for name, series in timeline.people.items()}
    return replace(timeline, people=people)


def _filled(series: PersonSeries, all_time_s: Array) -> PersonSeries:
    known = np.isfinite(series.position).all(axis=1)
    if known.all() or not known.any():
        return series
    time_s = all_time_s[series.frames]
    known_s = time_s[known]
    edges = np.concatenate([time_s[:1], known_s, time_s[-1:]])
    gap_s = np.diff(edges)[np.searchsorted(known_s, time_s)]
    line = np.stack([np.interp(time_s, known_s, axis) for axis in series.position[known].T], 1)
    return replace(
        series, position=np.where((known | (gap_s <= _LONGEST_GAP_S))[:, None], line, np.nan)
    )


def _from_above(view: View) -> tuple[Array, Array]:
    """The gaze (n, 1, 2) as right and ahead; each target (n, k, 3) as right, ahead and width."""
    plan = view.level(view.directions * view.distance[..., None])[..., [0, 2, 1]]
    plan[..., 2] = view.target_size[..., 0]
    plan[:, : view.people_count, 2] = SHOULDER_WIDTH_M
    plan[~view.present] = np.nan
    return view.level(view.looking)[:, None, ::2], plan


def _shares(votes: Array, view: View) -> Array:
    """Votes as probabilities. A tie goes to the higher priority, and nothing is impossible."""
    shares = np.round(np.nan_to_num(votes), 9) + 0.02 / (
        view.present.sum(axis=1, keepdims=True) + 1
    )
    shares[:, :-1] *= view.present
    return np.asarray(shares / shares.sum(axis=1, keepdims=True))
