"""The inputs of the fitted network: cues of each frame, averaged over three spans of time."""

import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.inference.adaptive.evidence import Evidence
from vfoa_ros.inference.adaptive.smoothing import Stretch

_PERSON_CUES, _TARGET_CUES = 19, 12
_MOTION_CUES = 8
"""The first cues, for which any departure from the habit tells something, whichever its sign."""
_SPANS_S = np.array([0.15, 1.0, 20.0])
_TYPICAL_DEG = 30.0


def cue_count(targets: int) -> int:
    return _PERSON_CUES + _TARGET_CUES * targets


def input_count(targets: int, causal: bool) -> int:
    return _MOTION_CUES + cue_count(targets) * (3 if causal else 4)


class CueReader:
    """Reads one person's consecutive frames. Each of `targets` has cues of its own."""

    def __init__(self, targets: tuple[str, ...]) -> None:
        self._targets = targets
        self._last: Array | None = None

    def feed(self, evidence: Evidence) -> Stretch:
        count = len(evidence.view)
        cues = np.ones((count, cue_count(len(self._targets)) + 1), dtype=np.float32)
        cues[:, :_PERSON_CUES] = self._of_person(evidence).T
        cues[:, _PERSON_CUES:-1] = self._of_targets(evidence).reshape(count, -1)
        # The last column stays one, so that its sum turns the other sums into means.
        shape = (count, 1, len(_SPANS_S), cues.shape[1])
        return Stretch(
            ("cues",),
            evidence.view.time_s,
            np.broadcast_to(cues[:, None, None], shape),
            np.broadcast_to(_SPANS_S[:, None], (*shape[:3], 1)),
        )

    def _of_person(self, evidence: Evidence) -> Array:
        view, away = evidence.view, evidence.probabilities[:, -1]
        now = np.concatenate([view.time_s[:, None], view.position], axis=1)
        change = now - np.concatenate([now[:1] if self._last is None else self._last, now[:-1]])
        self._last = now[-1:].copy()
        gaze, position = view.looking.T, view.position.T
        head = np.where(np.isnan(view.head), 0.0, view.head - view.looking).T
        return np.array(
            [
                *gaze,
                *position,
                *(position[:2] / (np.sqrt((position**2).sum(axis=0)) + 1e-3)),
                *(gaze[0] * gaze[:2]),
                *head,
                # A face that is bent over something is measured poorly, and is often lost.
                np.log1p(evidence.bearings.step_deg),
                np.log(0.002 + np.sqrt((change[:, 1:] ** 2).sum(axis=1))),
                np.log(np.minimum(np.maximum(change[:, 0], 1 / 30), 1)),
                view.speaking == 1,
                away,
                np.log(away + 0.02),
            ]
        )

    def _of_targets(self, evidence: Evidence) -> Array:
        """(n, targets, cues); zero for a target that is absent."""
        view, bearings = evidence.view, evidence.bearings
        slots = [slot for slot, name in enumerate(self._targets) if name in view.names]
        columns = [view.names.index(self._targets[slot]) for slot in slots]
        angles = np.array([bearings.gaze, bearings.camera])[:, :, columns]
        gaze, camera = angles.swapaxes(2, 3) / _TYPICAL_DEG
        probability, miss = evidence.probabilities[:, columns], np.hypot(*gaze)
        # In the image plane, a wrong distance does not turn the direction to a target.
        line, toward = (
            view.looking.T[:2, :, None],
            view.directions[:, columns].transpose(2, 0, 1)[:2],
        )
        cues = np.array(
            [
                *gaze,
                *camera,
                miss,
                np.exp(-(miss**2)),
                (gaze * camera).sum(axis=0) / (np.hypot(*camera) + 0.03),
                (line * toward).sum(axis=0) / (np.hypot(*line) * np.hypot(*toward) + 1e-3),
                probability,
                np.log(probability + 0.02),
                view.target_speaking[:, columns] == 1,
                np.ones_like(miss),
            ]
        )
        placed = np.zeros((len(view), len(self._targets), _TARGET_CUES))
        placed[:, slots] = np.where(view.present[:, columns], cues, 0.0).transpose(1, 2, 0)
        return placed


def causal_inputs(past: Array) -> Array:
    """(n, inputs) from the sums of a reader's stretch. The person's habit comes last."""
    fast, middle, slow = _means(past)
    return _departures(slow, fast, middle)


def offline_inputs(past: Array, future: Array) -> Array:
    fast, _, slow = _means(past + future)
    before, after = _means(past)[1], _means(future)[1]
    return _departures(slow, fast, before, after)


def _departures(habit: Array, *recent: Array) -> Array:
    changes = [mean - habit for mean in recent]
    return np.concatenate([np.abs(changes[0][:, :_MOTION_CUES]), *changes, habit], axis=1)


def _means(sums: Array) -> Array:
    return (sums[:, 0, :, :-1] / sums[:, 0, :, -1:]).swapaxes(0, 1)
