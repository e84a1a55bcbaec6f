import tempfile

import pytest
from rosbags.rosbag2 import CompressionMode
from support.bags import rgbd, write_bag

from vfoa_ros.bags import unpacking
from vfoa_ros.bags.reader import Bag


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
def test_an_unpacked_bag_never_has_a_name_that_a_signal_could_leave(tmp_path, monkeypatch, storage):
    folder = write_bag(tmp_path / "bag", rgbd(3), storage, CompressionMode.FILE)
    (temporary := tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    while_unpacking, copy = [], unpacking.shutil.copyfileobj

    def watched_copy(*files):
        while_unpacking.append(list(temporary.iterdir()))
        copy(*files)

    monkeypatch.setattr(unpacking.shutil, "copyfileobj", watched_copy)
    with Bag(folder) as bag:
        assert len(list(bag.decoded(["/rgb/image_raw"]))) == 3
        assert while_unpacking == [list(temporary.iterdir())] == [[]]
