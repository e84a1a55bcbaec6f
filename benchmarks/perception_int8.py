"""Measures how far Intel's networks drift in 8 bits, on the faces of the videos.

python benchmarks/perception_int8.py DATA [--write]

--write first measures the ranges of their channels anew, on Pointing'04 alone. After that, change
the name under which `open_intel` caches the quantised networks.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import numpy as np
from perception import VIDEOS
from perception_data import head_pose_photos

from vfoa_ros.core.geometry import angle_deg
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.models.catalogue import INTEL_GAZE, INTEL_HEAD_POSE
from vfoa_ros.models.int8 import channel_statistics
from vfoa_ros.models.intel import as_onnx, in_8_bits, statistics_file
from vfoa_ros.models.runtime import open_onnx
from vfoa_ros.perception.gaze.stills import StillReader
from vfoa_ros.perception.pipeline import perceive
from vfoa_ros.sources.opening import open_source

Batch = dict[str, np.ndarray]
MODEL_OF_INPUT = {"left_eye_image": INTEL_GAZE, "data": INTEL_HEAD_POSE}


def inputs_during(work: Callable[[], object]) -> dict[str, list[Batch]]:
    """What each of the two networks is given, by the name of its first input."""
    from onnxruntime import InferenceSession

    given, run = defaultdict(list), InferenceSession.run

    def noted(session: InferenceSession, outputs: list[str], batch: Batch) -> list[np.ndarray]:
        if (name := next(iter(batch))) in MODEL_OF_INPUT:
            given[name].append(batch)
        return run(session, outputs, batch)

    with patch.object(InferenceSession, "run", noted):
        work()
    return given


def relit(pictures: np.ndarray) -> np.ndarray:
    """The photos were all taken in one light."""
    uniform, count = np.random.default_rng(1).uniform, len(pictures)
    level = pictures.mean(axis=(1, 2, 3), keepdims=True)
    pictures = level + (pictures - level) * uniform(0.7, 1.6, (count, 1, 1, 1))
    gain = uniform(0.6, 1.4, (count, 1, 1, 1)) * uniform(0.85, 1.15, (count, 3, 1, 1))
    return (pictures * gain).clip(0, 255).astype(np.float32)


def write_statistics(data: Path) -> None:
    reader, photos = StillReader(PerceptionSettings()), islice(head_pose_photos(data), 0, None, 4)
    given = inputs_during(lambda: [reader.read(photo.frame, bodies=False) for photo in photos])
    for name, batches in given.items():
        joined = {key: np.concatenate([batch[key] for batch in batches]) for key in batches[0]}
        varied = {key: relit(x) if x.ndim == 4 else x for key, x in joined.items()}
        model = MODEL_OF_INPUT[name]
        np.savez_compressed(statistics_file(model), **channel_statistics(as_onnx(model), varied))


def report_drift(data: Path) -> None:
    def watch_videos() -> None:
        for name in VIDEOS:
            for _ in perceive(
                open_source(data / f"video/{name}.mp4"), Scene(), PerceptionSettings()
            ):
                pass

    for name, batches in inputs_during(watch_videos).items():
        model = MODEL_OF_INPUT[name]
        networks = as_onnx(model), in_8_bits(model)
        exact, quick = (
            np.concatenate([np.hstack(session.run(None, batch)) for batch in batches])
            for session in map(open_onnx, networks)
        )
        drift = angle_deg(exact, quick) if model is INTEL_GAZE else np.abs(exact - quick)
        print(f"{model.name}: {drift.mean():.1f}° in the mean of {len(exact)} pictures")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    if options.write:
        write_statistics(options.data)
    report_drift(options.data)


if __name__ == "__main__":
    main()
