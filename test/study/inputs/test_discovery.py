import pytest
from support.study import write_recording

from vfoa_ros import api
from vfoa_ros.study.inputs.discovery import discover


def found_in(root, files):
    for name in files.split():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("frame, pose_Tx\n" if name.endswith(".csv") else "")
    found = discover([root])
    return [
        " ".join(sorted(str(p.relative_to(root)) for p in each)) for each in vars(found).values()
    ]


@pytest.mark.parametrize(
    ("files", "recordings", "left_out"),
    [
        ("a.mp4 scene.yaml overlay.mp4 ._a.mp4", ".", ""),
        ("stray.mp4 w1/a.mp4 w2/frames.csv", "stray.mp4 w1 w2", ""),
        ("stray.mcap w1/a.mp4", "stray.mcap w1", ""),
        ("ana/intro.mov ana/w1/bag/bag_0.mcap ana/w1/video.mp4", "ana/intro.mov ana/w1", ""),
        ("a/b/c/d/e/f/a.mp4", "a/b/c/d/e/f", ""),
        ("w1/GH010042.MP4 w1/GH020042.MP4 w1/scene.yaml", "w1", ""),
        ("a.bag b.mcap c.mcap killed/k_0.db3 killed/k_1.db3", "a.bag b.mcap c.mcap killed", ""),
        ("w1/frames.csv w1/a.mp4 w1/raw/b.mp4", "w1", "w1/a.mp4 w1/raw"),
        ("frames.csv w1/frames.csv", ". w1", ""),
        ("w1/a.mp4 openface.csv", "w1", "openface.csv"),
    ],
)
def test_every_recording_is_taken_or_named(tmp_path, files, recordings, left_out):
    assert found_in(tmp_path, files) == [recordings, left_out]


def test_videos_take_the_scene_of_the_folder_around_them(tmp_path):
    found_in(tmp_path, "scene.yaml w1/a.mp4 w2/a.mp4 w2/b.mp4 w2/scene.yaml")
    (tmp_path / "w1/loop").symlink_to(tmp_path)
    assert discover([tmp_path]).recordings == {
        tmp_path / "w1": tmp_path / "scene.yaml",
        tmp_path / "w2/a.mp4": tmp_path / "w2/scene.yaml",
        tmp_path / "w2/b.mp4": tmp_path / "w2/scene.yaml",
    }


def test_a_result_among_the_recordings_does_not_count_twice(tmp_path):
    recording = write_recording(tmp_path / "w1")
    result = api.analyze(recording, estimator="cone")
    result.save(recording / "result")
    result.save(tmp_path / "first try")
    assert list(discover([tmp_path]).recordings) == [recording]
