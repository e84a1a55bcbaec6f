import av
import numpy as np
import pytest

from vfoa_ros.sources.hdr import HLG, PQ
from vfoa_ros.sources.opening import open_source

# Greys, two skins, a sky and a leaf, as RGB.
COLOURS = np.array(
    [[20] * 3, [118] * 3, [200] * 3, [115, 82, 68], [194, 150, 130], [98, 122, 157], [87, 108, 67]]
)
BT2020_FROM_BT709 = np.array(
    [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]
)
LUMA = np.array([0.2627, 0.6780, 0.0593])


def hdr_signal(transfer):
    """As ITU-R BT.2408 puts an ordinary picture into HDR."""
    nits = 203 * (COLOURS / 255) ** 2.4 @ BT2020_FROM_BT709.T
    if transfer == PQ:
        power = (nits / 1e4) ** (2610 / 16384)
        return ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)
    light = nits / 1000 * (nits @ LUMA / 1000)[:, None] ** (-0.2 / 1.2)
    high = 0.17883277 * np.log(np.maximum(12 * light - 0.28466892, 1e-9)) + 0.55991073
    return np.where(light <= 1 / 12, np.sqrt(3 * light), high)


@pytest.mark.parametrize("transfer", [PQ, HLG])
def test_hdr_video_gives_the_colours_of_the_plain_one(tmp_path, transfer):
    rgb = hdr_signal(transfer)
    luma = rgb @ LUMA
    planes = [
        64 + 876 * luma,
        512 + 896 * (rgb[:, 2] - luma) / 1.8814,
        512 + 896 * (rgb[:, 0] - luma) / 1.4746,
    ]
    picture = av.VideoFrame(32 * len(COLOURS), 32, "yuv420p10le")
    for plane, levels in zip(picture.planes, planes, strict=True):
        rows = np.frombuffer(plane, np.uint16).reshape(plane.height, -1)
        rows[:, : plane.width] = np.rint(levels).repeat(plane.width // len(COLOURS))
    with av.open(str(tmp_path / "v.mkv"), "w") as file:
        stream = file.add_stream("ffv1", width=picture.width, height=32, pix_fmt="yuv420p10le")
        for tagged in (stream.codec_context, picture):
            tagged.color_trc, tagged.colorspace, tagged.color_primaries = transfer, 9, 9
        file.mux([*stream.encode(picture), *stream.encode()])
    [frame] = open_source(tmp_path / "v.mkv")
    assert frame.color[16, 16::32, ::-1].astype(int) == pytest.approx(COLOURS, abs=7)
