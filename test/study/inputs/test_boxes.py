import numpy as np
import pandas as pd
import pytest
import yaml
from support.playroom import CAMERA, box_around, frame
from support.videos import write_video

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.scene import Scene
from vfoa_ros.study.analysis import analyze_input
from vfoa_ros.study.inputs.pictures import upright_scene
from vfoa_ros.study.options import AnalysisOptions

TOYS = {
    "pink": {"box": [215, 585, 325, 720], "moves": True},
    "green": {"box": [470, 460, 585, 630], "moves": True},
}


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    """The toy comes in at frame 14, and moves right."""
    pictures = [frame(n, (8 * n, 200) if n >= 14 else None).color for n in range(36)]
    return write_video(tmp_path_factory.mktemp("toy") / "v.mp4", range(0, 36 * 40, 40), pictures)


def test_a_thing_is_followed_back_from_its_box_to_where_it_came_in(video, weights):
    scene = Scene(targets={"toy": {"box": box_around(240, 200), "at_s": 1.2, "moves": True}})
    analysis = analyze_input(video, AnalysisOptions(scene=scene))
    u = CAMERA.project(analysis.timeline.targets["toy"].position)[:, 0]
    assert np.isnan(u[:4]).all()
    assert u[16:] == pytest.approx(8 * np.arange(16, 36), abs=16)
    assert any("toy was lost" in warning for warning in analysis.origin.warnings)


@pytest.mark.parametrize(
    ("toy", "cause"),
    [
        ({"box": box_around(1000, 200)}, "640x360"),
        ({"box": box_around(100, 200), "at_s": 60, "moves": True}, "ends at 1.4 s"),
    ],
)
def test_a_box_that_does_not_fit_the_recording_is_refused_at_once(video, toy, cause):
    scene = Scene(camera={"rotation_deg": 0}, targets={"toy": toy})
    with pytest.raises(InputError, match=cause):
        upright_scene(video, scene, None, None, print)


@pytest.mark.parametrize("hfov_deg", [40, 90])
def test_father_and_daughter_watch_their_toys_together(vfoa, data, weights, tmp_path, hfov_deg):
    (tmp_path / "toys.yaml").write_text(yaml.dump({"targets": TOYS}))
    clip, out = data / "video/father_daughter_toys.mp4", tmp_path / "out"
    vfoa("analyze", clip, "--scene", tmp_path / "toys.yaml", "--hfov", hfov_deg, "--out", out)
    frames = pd.read_csv(out / "frames.csv")
    shares = frames.target.isin(TOYS).groupby(frames.person).mean()
    assert len(shares) == 2
    assert shares.min() >= 0.8
    assert "joint_attention" in (out / "episodes.csv").read_text()
