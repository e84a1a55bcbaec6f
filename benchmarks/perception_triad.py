"""The share of labelled frames that `vfoa analyze` gets right on composed bags of two people.

    python benchmarks/perception_triad.py DATA [ANALYZE OPTION...]

The bags come from make_triad_bag.py, in the folder `tools` beside DATA.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

# Each of the nine people is the child once and the therapist once.
PAIRS = [(person, (person + 3) % 9 + 1) for person in range(1, 10)]


def accuracy(result: Path, labels: Path) -> float:
    frames = pd.read_csv(result / "frames.csv").merge(
        pd.read_csv(labels), on="person", suffixes=("", "_label")
    )
    # Both files round their times, so each frame is taken a moment after its start.
    labelled = frames[(frames.time_s + 0.001).between(frames.start_s, frames.end_s)]
    return float((labelled.target == labelled.target_label).mean())


def main(data: Path, options: list[str]) -> None:
    scores = []
    for seed, pair in enumerate(PAIRS):
        with tempfile.TemporaryDirectory() as scratch:
            recording, result = Path(scratch, "recording"), Path(scratch, "result")
            compose = [data.parent / "tools/make_triad_bag.py", recording, "--seed", seed]
            analyze = ["-m", "vfoa_ros", "analyze", recording, "--out", result, *options]
            for arguments in ([*compose, "--people", *pair], analyze):
                command = [sys.executable, *map(str, arguments)]
                subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            scores.append(accuracy(result, recording / "labels.csv"))
        print(f"people {pair}, seed {seed}: {scores[-1]:.3f}", flush=True)
    print(f"mean {np.mean(scores):.3f}, least {min(scores):.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
