"""A request to end leaves no unpacked copy of a bag, in the command or in a study's process."""

import os
import signal
import subprocess
import sys

import pytest
from rosbags.rosbag2 import CompressionMode
from support.bags import rgbd, write_bag

HOLDING_A_BAG = """
import pathlib, sys, time
from vfoa_ros.bags.reader import Bag
from vfoa_ros.cli import app
from vfoa_ros.study.batch.workers import run_locally

def hold(path):
    with Bag(pathlib.Path(path)):
        print("open", flush=True)
        time.sleep(60)

def command():
    hold(sys.argv[1]) if sys.argv[2] == "alone" else list(run_locally(hold, sys.argv[1:2], 1))

if __name__ == "__main__":
    app.build_app = lambda: command
    app.main()
"""


@pytest.mark.parametrize(("number", "how"), [(signal.SIGTERM, "alone"), (signal.SIGHUP, "study")])
def test_no_unpacked_bag_is_left(tmp_path, number, how):
    write_bag(tmp_path / "bag", rgbd(2), compression=CompressionMode.FILE)
    (script := tmp_path / "hold.py").write_text(HOLDING_A_BAG)
    (scratch := tmp_path / "scratch").mkdir()
    with subprocess.Popen(
        [sys.executable, script, tmp_path / "bag", how],
        stdout=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(scratch)},
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # The tests may run under nohup.
    ) as process:
        process.stdout.readline()
        assert list(scratch.rglob("*.mcap"))
        process.send_signal(number)
    assert (process.returncode, list(scratch.iterdir())) == (128 + number, [])
