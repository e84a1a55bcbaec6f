import signal
import subprocess
import sys

import cv2
import pytest
from support.pages import ask, claim, wall_frame

from vfoa_ros.core.scene_file import load_scene

DRAFT = {"entries": [{"section": "targets", "name": "toy", "spec": {"box": [10, 10, 50, 50]}}]}


def test_a_folder_with_a_video_gets_its_own_scene_file(vfoa, tmp_path):
    (tmp_path / "session.mp4").write_text("no video")
    assert "session.mp4" in vfoa("scene", tmp_path, "--no-browser").stderr
    (tmp_path / "scene.yml").write_text("tragets: {}")
    assert "scene.yml" in vfoa("scene", tmp_path, "--no-browser").stderr


@pytest.mark.parametrize("ending", ["close", "interrupt"])
def test_the_command_saves_beside_the_user_and_ends_cleanly(tmp_path, ending):
    cv2.imwrite(str(tmp_path / "room.png"), wall_frame().color)
    command = [sys.executable, "-m", "vfoa_ros", "scene", "room.png", "--no-browser", "--hfov=60"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        try:
            link = next(line for line in process.stdout if line.startswith("http")).strip()
            key = claim(link)
            assert ask(link, "/save", key, {"draft": DRAFT})[0] == 200
            if ending == "close":
                assert ask(link, "/close", key)[0] == 200
            else:
                process.send_signal(signal.SIGINT)
            assert process.wait(60) == 0
            assert "Saved" in process.stdout.read()
        finally:
            process.kill()
    scene = load_scene(tmp_path / "scene.yaml")
    assert list(scene.targets) == ["toy"]
    assert scene.camera.hfov_deg == 60


def test_the_command_refuses_bad_input_before_it_serves(vfoa, tmp_path):
    photo, broken = tmp_path / "room.png", tmp_path / "broken.yaml"
    cv2.imwrite(str(photo), wall_frame().color)
    broken.write_text("tragets: {}")
    for arguments, cause in [
        ([tmp_path / "absent.mp4", "--out", tmp_path / "new.yaml"], "does not exist"),
        ([photo, "--out", broken], "targets"),
    ]:
        result = vfoa("scene", *arguments, "--no-browser")
        assert result.returncode == 2
        assert cause in result.stderr
    assert broken.read_text() == "tragets: {}"
