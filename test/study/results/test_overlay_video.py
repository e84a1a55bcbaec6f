import av
import numpy as np
import pytest

from vfoa_ros.study.analysis import analyze_input
from vfoa_ros.study.options import AnalysisOptions
from vfoa_ros.study.results.overlay_video import write_schematic

TABLE = "time_s,person,x,y,z,gaze_x,gaze_y,gaze_z\n" + "".join(
    f"{n / 10},child,-0.5,0,2,{1 if n < 4 else -1},0,0\n{n / 10},parent,0.5,0,2,,,\n"
    for n in range(8)
)


def test_a_table_alone_gives_a_video_in_which_the_gaze_turns(tmp_path):
    (tmp_path / "frames.csv").write_text(TABLE)
    write_schematic(analyze_input(tmp_path / "frames.csv", AnalysisOptions()), tmp_path / "v.mp4")
    with av.open(str(tmp_path / "v.mp4")) as video:
        frames = list(video.decode(video=0))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(8) / 10)

    def yellow_column(frame):
        blue, _, red = frame.to_ndarray(format="bgr24")[330:390, :640].astype(int).T
        return np.nonzero(red - blue > 80)[0].mean()

    assert yellow_column(frames[0]) > yellow_column(frames[-1]) + 100
