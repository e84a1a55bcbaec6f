"""Fixtures for every test: the real data and weights, and the `vfoa` command."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("seeded")

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
# Where ROS has no wheels, only the offline tools are installed.
collect_ignore = [] if find_spec("rclpy") else ["graph", "nodes"]
if (SHARED / "models").is_dir():
    os.environ["VFOA_MODELS"] = str(SHARED / "models")


def _shared(name):
    if not (SHARED / name).is_dir():
        # A green CI must mean that the tests of real data ran.
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"needs ../shared/{name}, which is not distributed with the project")
    return SHARED / name


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings."""
    return _shared("data")


@pytest.fixture(scope="session")
def weights():
    """The folder of weights, which VFOA_MODELS names. MediaPipe's are fetched into the cache."""
    from vfoa_ros.core.settings import PerceptionSettings
    from vfoa_ros.models.store import fetch_required

    folder = _shared("models")
    fetch_required(PerceptionSettings())
    return folder


@pytest.fixture(scope="session")
def triad(data, weights, tmp_path_factory):
    """A recording folder: 12 s of two people in RGB-D, the child hidden from 10 s to 11 s."""
    folder = tmp_path_factory.mktemp("triad") / "recording"
    tool = _shared("tools") / "make_triad_bag.py"
    subprocess.run([sys.executable, tool, folder, "--seconds", "12"], check=True)
    return folder


@pytest.fixture
def vfoa(monkeypatch, capsys):
    """Runs the command in this process, and returns its status and output."""

    def run(*arguments):
        from vfoa_ros.cli.app import main

        monkeypatch.setattr(sys, "argv", ["vfoa", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return subprocess.CompletedProcess(arguments, stop.value.code, *capsys.readouterr())

    return run
