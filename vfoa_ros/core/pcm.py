"""Sound samples of any type as floats."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def as_float(samples: NDArray[Any]) -> NDArray[np.float32]:
    """Within ±1. Integers span their type's range."""
    if samples.dtype.kind == "f":
        return np.asarray(np.nan_to_num(samples).clip(-1, 1), np.float32)
    half_range = 2.0 ** (8 * samples.dtype.itemsize - 1)
    return np.asarray(samples / half_range - (samples.dtype.kind == "u"), np.float32)
