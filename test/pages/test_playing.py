import pytest
from support.videos import write_video

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.pages.playing import open_playback
from vfoa_ros.study.inputs import pictures


def test_a_recording_plays_without_the_models_and_a_bad_one_is_still_refused(tmp_path, monkeypatch):
    def without_weights(*_):
        raise InputError("The face detector could not be downloaded.")

    monkeypatch.setattr(pictures, "OrientationVote", without_weights)
    video = write_video(tmp_path / "session.mp4", [0, 40])
    with open_playback(video, Scene(), PerceptionSettings()) as playback:
        assert playback.frame_at(0).color[0, 0, 2] > 200
    with pytest.raises(InputError, match="does not exist"):
        open_playback(tmp_path / "absent.mp4", Scene(), PerceptionSettings())
