"""Our registration of a Kinect recording's first depth image, against libk4a's own projection.

Usage: python benchmarks/kinect_registration.py RECORDING.mkv PYTHON

PYTHON is an interpreter that can import pyk4a, such as one with pyk4a-bundle and NumPy 1.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from vfoa_ros.sources.opening import open_source

# Writes the colour pixel and depth of 20,000 readings from 0.5 m on, the camera's stated range.
REFERENCE = """
import sys
import numpy as np
from pyk4a import CalibrationType, PyK4APlayback

playback = PyK4APlayback(sys.argv[1])
playback.open()
depth, calibration = playback.get_next_capture().depth, playback.calibration
color, rows = CalibrationType.COLOR, []
for v, u in np.random.default_rng(0).permutation(np.argwhere(depth >= 500))[:20000].tolist():
    point = calibration.convert_2d_to_3d((u, v), float(depth[v, u]), CalibrationType.DEPTH, color)
    rows.append([*calibration.convert_3d_to_2d(point, color, color), point[2]])
np.save(sys.argv[2], rows)
"""


def main(recording: str, python: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "reference.npy"
        subprocess.run([python, "-c", REFERENCE, recording, path], check=True)
        reference = np.load(path)
    with open_source(recording) as source:
        frame = next(iter(source))
    assert frame.depth is not None
    height, width = frame.depth.values.shape
    columns, rows = np.floor((reference[:, :2].T + 0.5) * width / frame.camera.width).astype(int)
    inside = (columns >= 0) & (columns < width) & (rows >= 0) & (rows < height)
    errors_mm = np.abs(frame.depth.values[rows[inside], columns[inside]] - reference[inside, 2])
    print(
        f"{inside.sum()} readings in view. Median difference {np.median(errors_mm):.1f} mm; "
        f"{np.mean(errors_mm < 10):.1%} within 10 mm, {np.mean(errors_mm < 50):.1%} within 50 mm."
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
