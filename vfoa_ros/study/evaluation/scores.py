"""How well a result or a study agrees with human labels, and two coders with each other."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.records import ELSEWHERE, RESERVED_NAMES, UNSEEN
from vfoa_ros.study.annotation.labels import UNLABELLED, Labels, agreed, compare, read_labels
from vfoa_ros.study.evaluation.figures import Evaluation, frame_figures, headline
from vfoa_ros.study.evaluation.label_files import own_labels
from vfoa_ros.study.evaluation.pairs import Pairing, pair_frames, pair_result
from vfoa_ros.study.evaluation.study import evaluate_study, is_study
from vfoa_ros.study.results.summary_file import plain

_RATER_HZ = 100


def evaluate_path(
    path: Path,
    label_files: Sequence[Path],
    renames: Mapping[str, str] | None = None,
    fixations: bool = False,
) -> Evaluation:
    """`path` is a result folder, a study's folder, or a second coder's file of labels."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    if path.name == "frames.csv":
        path = path.parent
    if path.is_file():
        return compare_raters(path, label_files, renames)
    if is_study(path):
        return evaluate_study(path, label_files, renames, fixations)
    return _evaluate(pair_result(path, label_files or own_labels(path), renames, fixations))


def evaluate_frames(
    frames: pd.DataFrame,
    targets: Iterable[str],
    label_files: Sequence[Path],
    renames: Mapping[str, str] | None = None,
) -> Evaluation:
    """`frames` is from `estimates_of`."""
    return _evaluate(pair_frames(frames, targets, label_files, renames))


def _evaluate(pairing: Pairing) -> Evaluation:
    coders = pairing.coders
    scores = frame_figures(pairing.pairs, choices=len(pairing.known) - 1) | {
        "decided_frames": pairing.decided_frames,
        "unknown_targets": pairing.unknown_targets,
        "unknown_people": pairing.unknown_people,
        "warnings": pairing.warnings,
        "raters": [
            {"files": [one, other], **headline(pairs)}
            for one, other in combinations(coders, 2)
            if len(pairs := _rater_pairs(coders[one], coders[other]))
        ],
    }
    return dict(plain(scores))


def compare_raters(
    rater: Path, reference_files: Sequence[Path], renames: Mapping[str, str] | None = None
) -> Evaluation:
    """One coder's labels, scored as if they were the estimate, on the time that both labelled."""
    if not reference_files:
        raise InputError(f"Name the labels to compare {rater} with: --labels FILE.")
    references = [read_labels(path).renamed((), renames) for path in reference_files]
    known = [*references[0].people, *references[0].targets]
    reference = agreed([labels.renamed(known) for labels in references])
    other = read_labels(rater).renamed(known, renames)
    pairs = _rater_pairs(reference, other)
    if (pairs["estimate"] == UNSEEN).all():
        raise InputError(
            f"{rater} and the labels share no labelled time for any person. "
            "Check their times, and match their names with --rename OLD=NEW."
        )
    lone = ({*reference.targets} ^ {*other.targets}) - {*RESERVED_NAMES}
    warnings = [
        f"Only one coder uses '{name}', which so counts as disagreement. If the other calls it "
        f"something else, give --rename '{name}=NAME'."
        for name in sorted(lone)
    ]
    strangers = sorted({*reference.people} ^ {*other.people})
    warnings += [f"Only one coder labelled '{name}', who is left out." for name in strangers]
    scores = frame_figures(
        pairs, choices=len({*reference.targets, *other.targets, ELSEWHERE} - {UNSEEN})
    )
    scores |= {"unknown_targets": sorted(lone), "unknown_people": strangers}
    return dict(plain(scores | {"warnings": warnings, "raters": [], "decided_frames": 0}))


def _rater_pairs(reference: Labels, other: Labels) -> pd.DataFrame:
    """A row for every hundredth of a second, or every sample, that the reference labels."""
    parts = [pd.DataFrame(columns=["person", "truth", "estimate"])]
    for person in (name for name in reference.people if name in other.people):
        start_s, end_s, (truth, estimate) = compare([reference, other], person)
        ticks = np.round(end_s * _RATER_HZ) - np.round(start_s * _RATER_HZ)
        rows = np.where(end_s > start_s, ticks, 1) * ~np.isin(truth, [UNLABELLED, UNSEEN])
        estimate = np.where(estimate == UNLABELLED, UNSEEN, estimate)
        columns = {
            "truth": truth.repeat(rows.astype(int)),
            "estimate": estimate.repeat(rows.astype(int)),
        }
        parts.append(pd.DataFrame({"person": person, **columns}))
    pairs = pd.concat(parts[1:] or parts)
    return pairs.assign(seconds=1 / _RATER_HZ, probability=np.nan, p_elsewhere=np.nan)
