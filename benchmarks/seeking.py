"""The cost of a jump in a long recording: python benchmarks/seeking.py RECORDING..."""

import sys
import time

import numpy as np

from vfoa_ros.core.scene import Scene
from vfoa_ros.sources.opening import open_source
from vfoa_ros.sources.playback import Playback

JUMPS = 20


def main(paths: list[str]) -> None:
    print("| recording | minutes | CPU s, median and worst | wall s |\n|---|---|---|---|")
    for path in paths:
        with Playback(open_source(path), Scene()) as playback:
            costs = []
            for time_s in np.random.default_rng(0).uniform(0, playback.duration_s, JUMPS):
                start = np.array([time.process_time(), time.perf_counter()])
                playback.frame_at(time_s)
                costs.append(np.array([time.process_time(), time.perf_counter()]) - start)
            cpu, wall = (f"{np.median(s):.2f}, {s.max():.2f}" for s in np.transpose(costs))
            print(f"| {path} | {playback.duration_s / 60:.0f} | {cpu} | {wall} |")


if __name__ == "__main__":
    main(sys.argv[1:])
