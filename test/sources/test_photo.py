import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from support.bags import png
from support.videos import marked_picture

from vfoa_ros.core.errors import InputError
from vfoa_ros.sources.photo import read_photo


@pytest.mark.parametrize(("orientation", "turns"), [(1, 0), (3, 2), (6, 1), (8, -1)])
def test_exif_orientation_is_applied(tmp_path, orientation, turns):
    exif = Image.Exif()
    exif[0x0112] = orientation
    path = tmp_path / "Zoë 子.JPG"
    Image.fromarray(np.rot90(marked_picture()[..., ::-1], turns)).save(path, exif=exif, quality=95)
    frame = read_photo(path, 90)
    assert np.abs(frame.color.astype(int) - marked_picture()).mean() < 3
    assert frame.camera.fx == pytest.approx(48)


@pytest.mark.parametrize(
    "pixels", [np.full((4, 6), 0x8080, np.uint16), np.full((4, 6, 4), 128, np.uint8)]
)
def test_grey_deep_and_transparent_pictures_become_bgr(tmp_path, pixels):
    (tmp_path / "p.png").write_bytes(png(pixels))
    assert np.array_equal(read_photo(tmp_path / "p.png").color, np.full((4, 6, 3), 128))


@pytest.mark.parametrize("side", [9000, 12_000, 100_000])
def test_a_huge_picture_is_refused_by_its_header(tmp_path, side):
    data = bytearray(png(marked_picture()))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "p.png").write_bytes(data)
    with pytest.raises(InputError, match="megapixels"):
        read_photo(tmp_path / "p.png")


@pytest.mark.parametrize("data", [b"", b"words", png(marked_picture())[:60]])
def test_what_is_no_picture_is_named(tmp_path, data):
    (tmp_path / "p.png").write_bytes(data)
    with pytest.raises(InputError, match=r"p\.png is damaged or not a picture"):
        read_photo(tmp_path / "p.png")
