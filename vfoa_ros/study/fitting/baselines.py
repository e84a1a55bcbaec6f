"""The parameters of the papers' estimators that fit labels best."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from vfoa_ros.core.geometry import Array, angle_deg, wrap_deg
from vfoa_ros.core.timeline import Indices
from vfoa_ros.inference.aoi.areas import area_hit, half_width_deg, histogram_offsets
from vfoa_ros.inference.aoi.estimator import AoiParameters, filtered_azimuths
from vfoa_ros.inference.cone import Cone, ConeParameters
from vfoa_ros.inference.gaussian import Gaussian, GaussianParameters, angle_errors, speaking_status
from vfoa_ros.study.fitting.examples import Example

_PRIOR_FRAMES = 10
"""The defaults count as this many frames, so that what the labels lack stays as it was."""
_WIDTHS_M = np.arange(2, 31, 2) / 10
_MOST_AOI_FRAMES = 4000


def fit_cone(examples: Sequence[Example]) -> ConeParameters:
    """The most accurate threshold, and then the softness that gives the truth most probability."""
    thresholds = np.arange(1.0, 90.5, 0.5)
    right = np.zeros(len(thresholds))
    for example in examples:
        view = example.view
        angles = np.nan_to_num(angle_deg(view.looking[:, None], view.directions), nan=np.inf)
        angles = np.column_stack([angles, np.full(len(view), 360.0)])
        within = angles.min(axis=1)[:, None] <= thresholds
        right += within[angles.argmin(axis=1) == example.focus].sum(axis=0)
        right += (~within[example.focus == len(view.names)]).sum(axis=0)
    best = thresholds[right == right.max()]
    candidates = [
        ConeParameters(threshold_deg=best[len(best) // 2], softness_deg=softness)
        for softness in (1, 1.5, 2.5, 4, 6, 10, 15, 25, 40)
    ]
    return max(candidates, key=lambda cone: sum(_log_likelihood(cone, e) for e in examples))


def _log_likelihood(parameters: ConeParameters, example: Example) -> float:
    probabilities = Cone(parameters).filter(example.view)
    return float(np.log(probabilities[np.arange(len(example.rows)), example.focus] + 1e-9).sum())


def fit_gaussian(examples: Sequence[Example]) -> GaussianParameters:
    """Every target in every frame is one sample, focused or not."""
    samples = []
    for example in examples:
        view = example.view
        focused = example.focus[:, None] == np.arange(len(view.names))
        samples.append(
            [x[view.present] for x in (angle_errors(view), speaking_status(view), focused)]
        )
    errors, status, focused = (np.concatenate(arrays) for arrays in zip(*samples, strict=True))
    default = GaussianParameters()
    hits = np.bincount(status, focused, 8) + _PRIOR_FRAMES * np.array(default.prior)
    likeliest = GaussianParameters(
        focused=_covariance(errors[focused], np.array(default.focused)),
        unfocused=_covariance(errors[~focused], np.array(default.unfocused)),
        prior=tuple(hits / (np.bincount(status, minlength=8) + _PRIOR_FRAMES)),
    )
    # The paper judges each target alone. Where none ever reaches even odds, as with a very noisy
    # gaze, that always says `elsewhere`; so the prior odds are scaled if that is more accurate.
    odds = np.array(likeliest.prior) / (1 - np.array(likeliest.prior))
    candidates = [
        likeliest.model_copy(update={"prior": tuple((odds / (odds + 1 / factor)).tolist())})
        for factor in (1, 0.5, 2, 4, 8)
    ]
    return max(candidates, key=lambda candidate: _frames_right(Gaussian(candidate), examples))


def _frames_right(estimator: Gaussian, examples: Sequence[Example]) -> int:
    return sum(int((estimator.filter(e.view).argmax(axis=1) == e.focus).sum()) for e in examples)


def _covariance(errors: Array, default: Array) -> list[list[float]]:
    """About zero, as in equation 7. Frames that lack a direction add to the other's variance."""
    known = ~np.isnan(errors)
    squares = np.nansum(errors**2, axis=0) + _PRIOR_FRAMES * default.diagonal()
    deviations = np.sqrt(squares / (known.sum(axis=0) + _PRIOR_FRAMES))
    whole = errors[known.all(axis=1)]
    scatter = whole.T @ whole + _PRIOR_FRAMES * default
    scale = deviations / np.sqrt(scatter.diagonal())
    return list((scatter * np.outer(scale, scale)).tolist())


def fit_aoi(examples: Sequence[Example]) -> AoiParameters:
    """Widths for each group (a person's name), with the best k, and offsets if they help."""
    people = dict.fromkeys(example.person for example in examples)
    groups = {name: _Group([e for e in examples if e.person == name]) for name in people}
    candidates = []
    for offsets, sigmas in product((False, True), (1, 2, 3)):
        found = {name: group.best_widths(offsets, sigmas) for name, group in groups.items()}
        widths = {name: widths for name, (_, widths) in found.items()}
        score = sum(score * len(groups[name].focus) for name, (score, _) in found.items())
        candidates.append((score, AoiParameters(sigmas=sigmas, offsets=offsets, widths=widths)))
    return min(candidates, key=lambda candidate: candidate[0])[1]


class _Group:
    """The frames of everyone with one name, with a column for each target's name."""

    def __init__(self, examples: Sequence[Example]) -> None:
        people = [name for e in examples for name in e.view.names[: e.view.people_count]]
        self.names = list(dict.fromkeys(people + [n for e in examples for n in e.view.names]))
        step = sum(len(example.rows) for example in examples) // _MOST_AOI_FRAMES + 1
        tables, focus = [], []
        for example in examples:
            columns = np.array([*map(self.names.index, example.view.names), -1])
            table = np.full((3, len(example.rows), len(self.names)), np.nan)
            table[:, :, columns[:-1]] = _azimuths(example)
            tables.append(table[:, ::step])
            focus.append(columns[example.focus[::step]])
        self.miss, self.corrected, self.distance = np.concatenate(tables, axis=1)
        self.focus: Indices = np.concatenate(focus)

    def best_widths(self, offsets: bool, sigmas: float) -> tuple[float, dict[str, float]]:
        """One target at a time, as trying every combination is possible only for the paper's 3."""
        miss = self.corrected if offsets else self.miss

        def score(widths: Array) -> float:
            hit = area_hit(miss, half_width_deg(widths, self.distance), sigmas)
            return _roc_distance(self.focus, hit, len(self.names) + 1)

        widths = np.full(len(self.names), _WIDTHS_M[1])
        looked_at = np.bincount(self.focus + 1, minlength=len(self.names) + 1)[1:]
        order = np.argsort(-looked_at)[: np.count_nonzero(looked_at)].tolist()
        for column in order * 2:
            own = np.arange(len(widths)) == column
            widths = min((np.where(own, width, widths) for width in _WIDTHS_M), key=score)
        return score(widths), dict(zip(self.names, widths.tolist(), strict=True))


def _azimuths(example: Example) -> Array:
    """(3, rows, k): the miss, the miss after the histogram's offset, and the distance."""
    azimuths = filtered_azimuths(example.timeline, example.person)
    corrected = wrap_deg(azimuths.miss_deg - histogram_offsets(azimuths.histograms()))
    table = np.array([azimuths.miss_deg, corrected, azimuths.distance_m])[:, example.seen_rows]
    return table[:, :, [azimuths.names.index(name) for name in example.view.names]]


def _roc_distance(truth: Indices, estimate: Indices, choices: int) -> float:
    """Equation 12, on the summed one-against-rest tables. An error is one miss and one alarm."""
    missed = float((truth != estimate).mean())
    return float(np.hypot(missed, missed / max(choices - 1, 1)))
