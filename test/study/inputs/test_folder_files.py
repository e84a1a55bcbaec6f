import pytest
from support.study import write_recording

from vfoa_ros import api
from vfoa_ros.study.inputs.labelled import load_recording


@pytest.mark.parametrize("scene", ["Scene.YAML", "scene.yml", "scene.yaml.txt"])
def test_a_folders_files_are_found_as_people_name_them_and_never_hidden(tmp_path, scene):
    folder, out = write_recording(tmp_path / "week1", "." * 10 + "r" * 10), tmp_path / "out"
    (folder / "frames.csv").rename(folder / "Frames.CSV")
    (folder / "scene.yaml").rename(folder / scene)
    (folder / "Marks.csv").write_text("time_s,kind,person,target\n0.5,prompt,child,robot\n")
    (folder / "Labels.csv").write_text("person,start_s,end_s,target\nchild,1,2,robot\n")
    result = api.analyze(folder, estimator="cone")
    assert result.prompts["latency_s"].tolist() == [0.5]
    assert load_recording(folder).labels.targets == ["robot"]
    out.mkdir()
    (folder / scene).rename(out / scene)
    assert [path.name for path in result.save(out).glob("[Ss]cene*")] == [scene]


def test_a_spreadsheet_of_marks_is_not_passed_over(tmp_path):
    folder = write_recording(tmp_path / "week1")
    (folder / "marks.ods").touch()
    with pytest.raises(api.InputError, match="Save it as CSV"):
        api.analyze(folder)
