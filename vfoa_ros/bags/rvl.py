"""RVL depth compression (Wilson, "Fast Lossless Depth Image Compression", 2017).

The stream is a list of numbers: a count of holes, a count of pixels, that many differences from
the pixel before, and so on. Each number is split into nibbles of three bits, lowest first, whose
fourth bit says that another follows.
"""

import struct

import numpy as np
from numpy.typing import NDArray

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.limits import check_image_size

_SIZE = struct.Struct("<II")
_MAX_NIBBLES = 10


def decode_rvl(data: memoryview) -> NDArray[np.uint16]:
    """The image in compressed_depth_image_transport's form: width, height, then the stream."""
    if data.nbytes <= _SIZE.size:
        raise _damaged()
    width, height = _SIZE.unpack_from(data)
    check_image_size("A depth image", width, height)
    numbers = _numbers(data[_SIZE.size :])
    # Only the run lengths are walked one by one; the pixels are handled as arrays.
    listed, run_starts, at, covered = numbers.data, [], 0, 0
    while covered < width * height and at + 1 < len(numbers):
        run_starts.append(at)
        covered += listed[at] + listed[at + 1]
        at += 2 + listed[at + 1]
    if not run_starts or covered != width * height or at > len(numbers):
        raise _damaged()
    counts = np.add.outer(run_starts, [0, 1]).ravel()
    zigzag = np.delete(numbers[:at], counts)
    measured = np.repeat(np.arange(len(counts)) % 2 == 1, numbers[counts])
    values = np.zeros(width * height, np.uint16)
    values[measured] = np.cumsum((zigzag >> 1) ^ -(zigzag & 1), dtype=np.int32)
    return values.reshape(height, width)


def _numbers(stream: memoryview) -> NDArray[np.int32]:
    # Nibbles fill little-endian words from the top.
    octets = np.frombuffer(stream, "<u4", stream.nbytes // 4).byteswap().view(np.uint8)
    nibbles = np.stack([octets >> 4, octets & 15], axis=1).ravel()
    ends = np.flatnonzero(nibbles < 8)
    lengths = np.diff(ends, prepend=-1)
    numbers = nibbles[ends].astype(np.int32)
    longer = np.flatnonzero(lengths > 1)
    for back in range(1, _MAX_NIBBLES):
        numbers[longer] = numbers[longer] << 3 | nibbles[ends[longer] - back] & 7
        longer = longer[lengths[longer] > back + 1]
    return numbers


def _damaged() -> InputError:
    return InputError("An RVL depth image is damaged. Check the node that publishes it.")
