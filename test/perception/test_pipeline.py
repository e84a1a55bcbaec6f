import itertools
import threading

import numpy as np
import pytest
from support.rooms import BLUE, RED, Actor, render, seated

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.models.tflite_network import TfliteNetwork
from vfoa_ros.perception.gaze.stage import GazeStage
from vfoa_ros.perception.head_pose.stage import HeadPoseStage
from vfoa_ros.perception.pipeline import perceive
from vfoa_ros.perception.skeleton import SkeletonStage

SETTINGS = PerceptionSettings()


@pytest.fixture
def frames(data, weights):
    actors = {"a": Actor(1, seated(-0.5), RED), "b": Actor(2, seated(0.5), BLUE)}
    return (render(data, actors, step / 15)[0] for step in itertools.count())


def test_threads_give_what_the_stages_give_one_after_another(frames):
    clip = list(itertools.islice(frames, 15))
    skeleton, head_pose, gaze = (
        SkeletonStage(Scene(), SETTINGS),
        HeadPoseStage(SETTINGS),
        GazeStage(SETTINGS),
    )
    for given, (frame, _, snapshot) in zip(clip, perceive(clip, Scene(), SETTINGS), strict=True):
        expected = gaze.process(head_pose.process(skeleton.process(given)))
        assert frame is given
        assert len(snapshot.people) == 2
        np.testing.assert_equal(
            [vars(p) for p in snapshot.people], [vars(p) for p in expected.people]
        )


def test_catching_up_between_frames_changes_no_result_and_spares_the_frame_the_slow_networks(
    data, weights, monkeypatch
):
    actors = {"a": Actor(1, seated(-0.5), RED), "b": Actor(2, seated(0.5), BLUE)}
    clip = [render(data, actors, step / 30)[0] for step in range(50)]
    plain, stage = (SkeletonStage(Scene(), SETTINGS) for _ in range(2))
    expected = [[vars(t.person) for t in plain.process(frame).tracks] for frame in clip]
    runs, run = [], TfliteNetwork.__call__
    monkeypatch.setattr(TfliteNetwork, "__call__", lambda *a: runs.append(a[0].width) or run(*a))

    widths_between = set()
    for index, frame in enumerate(clip):
        np.testing.assert_equal(
            [vars(t.person) for t in stage.process(frame).tracks], expected[index]
        )
        assert index == 0 or not runs
        runs.clear()
        stage.catch_up()
        widths_between.update(runs)
        runs.clear()
    assert widths_between == {256, 320}  # BlazePose and YOLOX.


def test_a_sources_error_arrives_after_its_frames(frames):
    def failing():
        yield next(frames)
        raise InputError("cut short")

    results = perceive(failing(), Scene(), SETTINGS)
    next(results)
    with pytest.raises(InputError, match="cut short"):
        next(results)


def test_stopping_early_leaves_no_thread(frames):
    before = set(threading.enumerate())
    results = perceive(frames, Scene(), SETTINGS)
    next(results)
    results.close()
    assert set(threading.enumerate()) <= before
