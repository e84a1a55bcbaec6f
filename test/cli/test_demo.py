from vfoa_ros.study.evaluation.scores import evaluate_path
from vfoa_ros.study.inputs.labelled import load_recording


def test_the_demo_is_a_simulated_recording_folder_with_a_report(vfoa, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("VFOA_MODELS", str(tmp_path / "no models"))
    folder = tmp_path / "vfoa_demo"
    for _ in ("new", "again"):
        assert vfoa("demo").returncode == 0
    assert "simulated" in (folder / "report.html").read_text(encoding="utf-8").lower()
    recording = load_recording(folder)
    assert recording.labels.people == list(recording.scene.people) == ["child", "therapist"]
    assert evaluate_path(folder, [folder / "labels.csv"])["kappa"] > 0.8


def test_without_ros_the_live_part_is_left_out(vfoa, tmp_path, monkeypatch):
    monkeypatch.setattr("vfoa_ros.graph.installation.find_spec", lambda name: None)
    monkeypatch.setattr("vfoa_ros.cli.commands.demo._SECONDS", 20)
    result = vfoa("demo", "--live", 5, "--out", tmp_path)
    assert result.returncode == 0
    assert "only the offline tools" in result.stdout
    assert (tmp_path / "report.html").is_file()


def test_the_demo_replaces_no_real_data(vfoa, tmp_path):
    labels = tmp_path / "labels.csv"
    labels.write_text("a week of coding")
    result = vfoa("demo", "--out", tmp_path)
    assert result.returncode == 2
    assert "--out" in result.stderr
    assert list(tmp_path.iterdir()) == [labels]
    assert labels.read_text() == "a week of coding"
