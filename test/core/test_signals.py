import signal
import subprocess
import sys

import pytest

WRITING = """
import pathlib, sys, time
from vfoa_ros.cli import app
from vfoa_ros.core.files import replacing

def command():
    with replacing(pathlib.Path(sys.argv[1])):
        print("writing", flush=True)
        time.sleep(60)

app.build_app = lambda: command
app.main()
"""


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_request_to_end_leaves_no_temporary_file(tmp_path, number):
    with subprocess.Popen(
        [sys.executable, "-c", WRITING, tmp_path / "file"],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # The tests may run under nohup.
    ) as process:
        process.stdout.readline()
        assert list(tmp_path.iterdir())
        process.send_signal(number)
    assert (process.returncode, list(tmp_path.iterdir())) == (128 + number, [])
