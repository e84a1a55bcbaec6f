import pytest
from support.portraits import EYES_LEFT, GAZENET, MOBILEGAZE, head_photo, save_head_echo

from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.models.catalogue import EXTRA_MODELS, MODELS, required_hashes


@pytest.fixture
def photos(data, weights):
    return [head_photo(data, 2, *pose) for pose in [(30, 30), (-15, -30), (15, 0)]]


def test_the_list_shows_licences_and_fetches_nothing(vfoa, monkeypatch, tmp_path):
    monkeypatch.setenv("VFOA_MODELS", str(tmp_path))
    monkeypatch.setenv("COLUMNS", "200")
    lines = {line.split()[0]: line for line in vfoa("models").stdout.splitlines() if line}
    assert all(model.licence in lines[model.name] for model in MODELS)
    assert list(tmp_path.iterdir()) == []


def test_the_list_names_a_corrupt_file(vfoa, monkeypatch, tmp_path):
    monkeypatch.setenv("VFOA_MODELS", str(tmp_path))
    (tmp_path / "iris_landmark.tflite").write_text("damaged")
    result = vfoa("models", "list")
    assert result.returncode == 2
    assert "iris_landmark.tflite is corrupt" in result.stderr


def test_a_fetched_folder_serves_a_machine_with_no_cache(
    vfoa, data, weights, monkeypatch, tmp_path
):
    assert vfoa("models", "fetch", "--out", tmp_path / "weights").returncode == 0
    names = {path.name for path in (tmp_path / "weights").iterdir()}
    extras = {name for model in EXTRA_MODELS for name in model.files}
    assert names == {*required_hashes(PerceptionSettings()), *extras}

    monkeypatch.setenv("VFOA_MODELS", str(tmp_path / "weights"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    result = vfoa("faces", data / EYES_LEFT)
    assert (result.returncode, len(result.stdout.splitlines())) == (0, 2)
    assert "Fetching" not in result.stderr


@pytest.mark.parametrize("model_set", ["default", "mediapipe"])
def test_the_built_in_back_ends_pass_the_check(vfoa, photos, model_set):
    result = vfoa("models", "check", *photos, "--hfov", 17, "--model-set", model_set)
    assert result.returncode == 0
    assert [line.split()[0] for line in result.stdout.splitlines()] == ["ok"] * 3


@pytest.mark.parametrize(
    ("mixing", "wrong"),
    [
        ([[1, 0], [0, -1]], "Left and right"),
        ([[-1, 0], [0, 1]], "Up and down"),
        ([[0, 1], [1, 0]], "Left and right"),
    ],
    ids=["yaw inverted", "pitch inverted", "exchanged"],
)
def test_the_check_finds_other_conventions(vfoa, photos, tmp_path, mixing, wrong):
    network = save_head_echo(tmp_path / "net.onnx", mixing)
    result = vfoa("models", "check", *photos, "--gaze-backend", "gazenet", "--gaze-model", network)
    assert result.returncode == 1
    assert f"WRONG    {wrong}" in result.stdout


@pytest.mark.parametrize(("backend", "file"), [("mobilegaze", MOBILEGAZE), ("gazenet", GAZENET)])
def test_real_weights_pass_the_check(vfoa, data, weights, backend, file):
    poses = [(45, 30), (-45, -30), (60, 0), (0, 30), (0, -30)]
    photos = [head_photo(data, 5, *pose) for pose in poses]
    options = ["--gaze-backend", backend, "--gaze-model", weights / "for_tests" / file]
    result = vfoa("models", "check", *photos, "--hfov", 17, *options)
    assert [line.split()[0] for line in result.stdout.splitlines()] == ["ok"] * 3


def test_the_check_says_when_the_photos_cannot_tell(vfoa, data, weights):
    result = vfoa("models", "check", data / EYES_LEFT)
    assert [line.split()[0] for line in result.stdout.splitlines()] == ["ok", "unknown", "unknown"]


def test_only_gaze360_can_be_exported(vfoa):
    result = vfoa("models", "export", "gaze36", "model.pth.tar")
    assert result.returncode == 2
    assert "Did you mean 'gaze360'" in result.stderr
