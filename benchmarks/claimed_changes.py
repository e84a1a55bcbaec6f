"""Regenerate the table of docs/report.md: how often a claimed change is one that the raters saw.

    python benchmarks/claimed_changes.py DATA

DATA holds child_robot/. The children are those on whom the ranges were not designed.
"""

import argparse
from itertools import combinations
from pathlib import Path

import numpy as np
from answers import Clip, child_clip, modelled
from docs_tables import write_table

from vfoa_ros.study.report.figures import Share

LARGE_CHANGE = 0.25


def shares(clip: Clip, answers: int) -> list[tuple[Share, float]]:
    """Ours and the raters', of each scored target."""
    names = clip.unaided.estimate.names
    found = modelled(clip.unaided, clip.asked(clip.labels, answers))[1]
    labels = clip.labels[np.isin(clip.labels, names)]
    return [
        (Share(estimate, (low, high)), float(np.mean(labels == name)))
        for name, estimate, low, high in zip(names, *found, strict=True)
        if name in clip.scored
    ]


def row(children: list[list[Clip]], answers: int) -> list[str]:
    claimed, true = np.array(
        [
            (before.direction_to(after), true_after - true_before)
            for clips in children
            for earlier, later in combinations([shares(clip, answers) for clip in clips], 2)
            for (before, true_before), (after, true_after) in zip(earlier, later, strict=True)
        ]
    ).T
    right, large = claimed * true > 0, np.abs(true) >= LARGE_CHANGE
    return [
        str(answers),
        f"{np.count_nonzero(claimed)} of {len(claimed)}",
        str(np.count_nonzero(claimed) - right.sum()),
        f"{(right & large).sum()} of {large.sum()}",
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folders = sorted((parser.parse_args().data / "child_robot").iterdir())
    held_out = sorted({folder.name[:3] for folder in folders})[1::2]
    children = [[child_clip(f) for f in folders if f.name[:3] == child] for child in held_out]
    header = ["answers a session", "changes claimed", "in the wrong direction", "large ones found"]
    write_table("report.md", "claims", [header, *(row(children, count) for count in (0, 12))])
