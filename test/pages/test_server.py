"""The server's guards, and the command around it."""

import signal
import subprocess
import sys
from urllib.parse import urlsplit

import cv2
import pytest
from support.scene_editor import ask, claim, serving, wall_frame

from vfoa_ros.core.scene_file import load_scene
from vfoa_ros.pages.scene.draft import draft_of
from vfoa_ros.pages.scene.editor import Editor
from vfoa_ros.pages.scene.stills import PhotoStills

DRAFT = {"people": [], "targets": [{"name": "toy", "position": [0, 0, 1], "size": [0.1, 0.1]}]}


@pytest.fixture
def server(tmp_path):
    with serving(Editor(PhotoStills(wall_frame()), tmp_path / "room" / "scene.yaml")) as server:
        yield server


def test_nothing_is_read_or_saved_without_the_key(server, tmp_path):
    ticket = urlsplit(server.link).fragment
    assert server.server_address[0] == "127.0.0.1"
    for _ in ("before the claim", "after it"):
        for action in ("/start", "/take", "/locate", "/look", "/lay_out", "/save", "/close"):
            for key in ("", "é", ticket):
                assert ask(server.link, action, key, DRAFT)[0] == 403
        assert ask(server.link, "/claim", "wrong")[0] == 403
        status, _ = ask(server.link, "/claim", ticket)
    assert status == 403
    assert not (tmp_path / "room").exists()


def test_only_the_pages_own_files_are_served(server):
    for path in ("/../server.py", "/start", "/page/"):
        assert ask(server.link, path, "", method="GET")[0] == 404


def test_a_bad_request_or_a_failed_save_is_explained(server, tmp_path):
    key = claim(server.link)
    assert ask(server.link, "/take", key, {"time_s": -1})[0] == 400
    (tmp_path / "room").write_text("a file where the folder should be")
    status, answer = ask(server.link, "/save", key, DRAFT)
    assert status == 409
    assert "room" in answer["error"]


def test_a_copy_of_the_comments_is_never_replaced(tmp_path):
    path = tmp_path / "scene.yaml"
    editor = Editor(PhotoStills(wall_frame()), path)
    texts = [f"targets: {{'toy #1': {{position: [0, 0, 1]}}}}  # week {week}" for week in (1, 2)]
    for text in texts:
        path.write_text(text)
        for _ in ("with its comment", "without"):
            editor.save(draft_of(load_scene(path)))
    assert [copy.read_text() for copy in sorted(tmp_path.glob("*.bak*"))] == texts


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
            assert ask(link, "/save", key, DRAFT)[0] == 200
            if ending == "close":
                ask(link, "/close", key)
            else:
                process.send_signal(signal.SIGINT)
            assert process.wait(60) == 0
            assert "Saved" in process.stdout.read()
        finally:
            process.kill()
    scene = load_scene(tmp_path / "scene.yaml")
    assert list(scene.targets) == ["toy"]
    assert scene.camera.hfov_deg == 60


def test_the_command_refuses_bad_input_before_it_serves(vfoa, tmp_path, server):
    photo, broken = tmp_path / "room.png", tmp_path / "broken.yaml"
    cv2.imwrite(str(photo), wall_frame().color)
    broken.write_text("tragets: {}")
    fresh = ["--out", tmp_path / "new.yaml"]
    for arguments, cause in [
        ([tmp_path / "absent.mp4", *fresh], "does not exist"),
        ([photo, "--out", broken], "targets"),
        ([photo, "--port", server.server_address[1], *fresh], "Port"),
    ]:
        result = vfoa("scene", *arguments, "--no-browser")
        assert result.returncode == 2
        assert cause in result.stderr
    assert broken.read_text() == "tragets: {}"
