import errno
import os
import subprocess
import sys

import pytest
from mcap.reader import make_reader
from rosbags.highlevel import AnyReader

from vfoa_ros.bags.reader import Bag
from vfoa_ros.bags.writer import SAVE_PERIOD_S, BagWriter
from vfoa_ros.core.errors import InputError

TYPE, DEFINITION = "lab_msgs/msg/Count", "uint32 number\n"


def write(writer, number):
    writer.write(
        "/count", TYPE, DEFINITION, 10**9 + number, b"\0\1\0\0" + number.to_bytes(4, "little")
    )


def read_by_rosbags(folder):
    with AnyReader([folder]) as reader:
        numbers = [reader.deserialize(data, TYPE).number for _, _, data in reader.messages()]
        assert reader.message_count == len(numbers)
    return numbers


def read_by_us(folder):
    with Bag(folder) as bag:
        return [message.number for *_, message in bag.decoded(["/count"])], bag.warnings


def test_a_finished_bag_is_standard_and_indexed(tmp_path):
    with BagWriter(tmp_path / "bag") as writer:
        for number in (0, 2, 1):
            write(writer, number)
    assert read_by_rosbags(tmp_path / "bag") == [0, 2, 1]
    assert read_by_us(tmp_path / "bag") == ([0, 2, 1], [])
    with (tmp_path / "bag/bag_0.mcap").open("rb") as file:
        assert make_reader(file, validate_crcs=True).get_summary().statistics.message_count == 3


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "notes.txt").touch()
    for resume in (False, True):
        with pytest.raises(InputError, match="not overwritten"):
            BagWriter(tmp_path, resume)


RECORDER = f"""
import resource, sys, time
from pathlib import Path
from vfoa_ros.bags.writer import BagWriter
writer = BagWriter(Path(sys.argv[1]))
def write(number):
    data = b"\\0\\1\\0\\0" + number.to_bytes(4, "little")
    writer.write("/count", {TYPE!r}, {DEFINITION!r}, 10**9 + number, data)
for number in range(30):
    write(number)
time.sleep({4 * SAVE_PERIOD_S})
print(flush=True)
"""


def test_a_killed_recorder_leaves_a_bag_that_opens_and_can_go_on(tmp_path):
    command = [sys.executable, "-c", RECORDER + "time.sleep(60)", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as recorder:
        recorder.stdout.readline()
        recorder.kill()
    assert read_by_rosbags(tmp_path) == list(range(30))
    assert "cut short" in read_by_us(tmp_path)[1][0]
    with BagWriter(tmp_path, resume=True) as writer:
        write(writer, 30)
    assert read_by_rosbags(tmp_path) == list(range(31))
    numbers, (warning,) = read_by_us(tmp_path)
    assert numbers == list(range(31))
    assert "gap" in warning


@pytest.mark.skipif(os.name != "posix", reason="limits the size of a process's files")
def test_a_write_that_the_disk_takes_only_half_of_is_undone(tmp_path):
    fill = """
size = (Path(sys.argv[1]) / "bag_0.mcap").stat().st_size
resource.setrlimit(resource.RLIMIT_FSIZE, (size + 200, size + 200))
try:
    for number in range(30, 10**5):
        write(number)
        time.sleep(0.001)
except OSError as error:
    sys.exit(error.errno)
"""
    command = [sys.executable, "-c", RECORDER + fill, tmp_path]
    assert subprocess.run(command, capture_output=True).returncode == errno.EFBIG
    numbers = read_by_rosbags(tmp_path)
    assert 30 <= len(numbers) < 50
    assert read_by_us(tmp_path)[0] == numbers == list(range(len(numbers)))


def test_a_bag_is_its_owners_alone(tmp_path):
    BagWriter(tmp_path / "session/bag").close()
    assert {path.stat().st_mode & 0o077 for path in tmp_path.rglob("*")} == {0}
