"""A request to end leaves no half-unpacked bag, in the command or in a study's process."""

import os
import signal
import subprocess
import sys

import pytest

UNPACKING = """
import sys, tempfile, time
from vfoa_ros.cli import app
from vfoa_ros.study.batch.workers import run_locally

def hold(_):
    with tempfile.TemporaryDirectory(suffix=".mcap"):
        print("open", flush=True)
        time.sleep(60)

def command():
    hold(0) if sys.argv[1] == "alone" else list(run_locally(hold, [0], 1))

if __name__ == "__main__":
    app.build_app = lambda: command
    app.main()
"""


@pytest.mark.parametrize(("number", "how"), [(signal.SIGTERM, "alone"), (signal.SIGHUP, "study")])
def test_no_unpacked_bag_is_left(tmp_path, number, how):
    (script := tmp_path / "hold.py").write_text(UNPACKING)
    (scratch := tmp_path / "scratch").mkdir()
    with subprocess.Popen(
        [sys.executable, script, how],
        stdout=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(scratch)},
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # The tests may run under nohup.
    ) as process:
        process.stdout.readline()
        assert list(scratch.rglob("*.mcap"))
        process.send_signal(number)
    assert (process.returncode, list(scratch.iterdir())) == (128 + number, [])
