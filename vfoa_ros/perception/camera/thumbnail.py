"""A whole picture, made small."""

import numpy as np

from vfoa_ros.perception.pixels import Image, cut_out


def shrunk(color: Image, longer_side_px: int) -> Image:
    extent = np.array(color.shape[1::-1])
    scale = max(extent.max() / longer_side_px, 1.0)
    width, height = np.maximum(np.rint(extent / scale), 1).astype(int).tolist()
    return cut_out(color, (extent - 1) / 2, scale, (width, height))
