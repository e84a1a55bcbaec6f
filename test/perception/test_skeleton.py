import itertools
from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
import pytest
from support.rooms import BLUE, CAMERA, RED, Actor, render, seated

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.frame import Depth, Frame
from vfoa_ros.core.geometry import CAMERA_UP, angle_deg, up_from_tilt
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.scene_file import load_scene
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.perception.frame_stage import FrameStage
from vfoa_ros.perception.photo import tracks_in_photo
from vfoa_ros.sources.opening import open_source

pytestmark = pytest.mark.usefixtures("weights")

DEFAULT, MEDIAPIPE = PerceptionSettings(), PerceptionSettings(model_set="mediapipe")
PAIR = {"a": Actor(1, seated(-0.55), RED, pan=30), "b": Actor(2, seated(0.4, -0.1), BLUE, pan=0)}
MIRROR = np.array([-1, 1, 1])


def placed(tracks):
    return {t.person.name: t for t in tracks.tracks if t.person.position is not None}


def run(path, scene=None, settings=DEFAULT, rows=slice(None)):
    scene = scene or Scene()
    stage, source = FrameStage(scene, settings), open_source(str(path), scene)
    try:
        return [stage.process(frame) for frame in itertools.islice(source, rows.start, rows.stop)]
    finally:
        source.close()


def hold(frame, seconds, scene=None):
    """The last result of showing one frame at 10 Hz."""
    stage = FrameStage(scene or Scene(), DEFAULT)
    return [stage.process(replace(frame, stamp_ns=n * 10**8)) for n in range(round(10 * seconds))][
        -1
    ]


@pytest.mark.parametrize("settings", [DEFAULT, MEDIAPIPE], ids=["default", "mediapipe"])
def test_a_hidden_child_is_absent_at_once_and_keeps_their_name(triad, settings):
    scene = load_scene(triad / "scene.yaml")
    results = run(triad / "bag", scene, settings, slice(280, 340))
    assert all([t.person.name for t in r.tracks] == ["child", "therapist"] for r in results)
    assert ["child" in placed(r) for r in results] == [True] * 20 + [False] * 30 + [True] * 10
    for name, track in (item for result in results for item in placed(result).items()):
        assert np.linalg.norm(track.person.position - scene.people[name].near) < 0.05


def test_father_and_daughter_are_steady_and_their_toys_are_nobody(data):
    results = [placed(r) for r in run(data / "video/father_daughter_toys.mp4")]
    assert all(list(people) == ["person_1", "person_2"] for people in results)
    daughter, father = zip(*(people.values() for people in results), strict=True)
    assert all(
        d.person.position[0] < f.person.position[0] for d, f in zip(daughter, father, strict=True)
    )
    assert all(track.person.body[2] < 0 for track in daughter[5:] + father[5:])
    assert all(track.keypoints.shape == (33, 3) for track in daughter[5:] + father[5:])


def test_a_group_of_six_includes_the_one_seen_from_behind(data):
    results = [placed(r) for r in run(data / "video/group_of_six.mp4", rows=slice(60))]
    assert len(Counter(name for people in results for name in people)) == 6
    for people in results:
        by_pixel = sorted(people, key=lambda name: people[name].person.pixel[0])
        assert by_pixel == [f"person_{n}" for n in range(1, 7)]
        assert people["person_2"].face is None
        assert people["person_2"].head.crop.shape[2] == 3


def test_a_title_card_shows_nobody(data):
    assert not any(result.tracks for result in run(data / "video/nobody.mp4"))


@pytest.fixture
def from_behind(data):
    folder = data / "rgbd/five_from_behind"
    depth = Depth(cv2.imread(str(folder / "depth.png"), cv2.IMREAD_UNCHANGED), 0.001)
    return Frame(
        0, cv2.imread(str(folder / "color.png")), Camera(640, 480, 525, 525, 319.5, 239.5), depth
    )


def test_people_seen_from_behind_face_away(from_behind):
    tracks = placed(hold(from_behind, 3)).values()
    assert sum(track.face is None and track.keypoints is not None for track in tracks) >= 2
    assert all(angle_deg(track.person.body, -track.person.position) > 100 for track in tracks)


def test_a_figure_seen_from_behind_at_a_targets_place_is_that_target(from_behind):
    figure = next(t for t in placed(hold(from_behind, 2)).values() if t.face is None).person
    scene = Scene(targets={"robot": {"position": tuple(figure.position)}})
    for track in placed(hold(from_behind, 2, scene)).values():
        assert np.linalg.norm(track.person.position - figure.position) > 0.15


def test_a_covered_face_leaves_a_position_but_no_crop(data):
    stage = FrameStage(Scene(), DEFAULT)
    frame, _ = render(data, PAIR, 0)
    u, v = CAMERA.project(PAIR["b"].position(0)).astype(int)
    for step in range(31):
        color = frame.color.copy()
        color[max(v + 60 - 4 * step, v - 25) : v + 60, u - 30 : u + 30] = (120, 140, 190)
        track = placed(stage.process(replace(frame, stamp_ns=step * 33_333_333, color=color)))[
            "person_2"
        ]
    assert track.face is None
    assert np.linalg.norm(track.person.position - PAIR["b"].position(0)) < 0.1


def test_a_mirrored_camera_gives_the_true_room(data):
    frame, _ = render(data, PAIR, 0)
    mirrored = replace(
        frame,
        color=frame.color[:, ::-1].copy(),
        depth=Depth(frame.depth.values[:, ::-1].copy(), 0.001),
    )
    true, undone = hold(frame, 0.5), hold(mirrored, 0.5, Scene(camera={"mirrored": True}))
    assert len(true.tracks) == 2
    for a, b in zip(true.tracks, undone.tracks, strict=True):
        np.testing.assert_allclose(a.person.position, b.person.position)
        np.testing.assert_array_equal(a.face.crop, b.face.crop)


def test_without_depth_a_childs_head_width_sets_the_distance(data):
    frame, _ = render(data, {"a": PAIR["a"]}, 0, with_depth=False)
    adult, child = (
        hold(frame, 0.1, Scene(people={"a": spec})).tracks[0].person.position
        for spec in ({}, {"head_width": 0.13})
    )
    assert adult[2] == pytest.approx(1.8, rel=0.2)
    np.testing.assert_allclose(child, adult * 0.13 / 0.152)


def test_distance_holds_when_depth_stops_or_shows_the_wall(data):
    stage = FrameStage(Scene(), DEFAULT)
    frame, _ = render(data, {"a": replace(PAIR["a"], scale=0.75)}, 0)
    wall = Depth(np.full((54, 96), 3.0, np.float32), 1.0)
    depths = [frame.depth] * 15 + [wall] * 5 + [Depth(wall.values * np.nan, 1.0)] * 5 + [None] * 10
    for step, depth in enumerate(depths):
        (track,) = stage.process(replace(frame, stamp_ns=step * 10**8, depth=depth)).tracks
        assert track.person.position[2] == pytest.approx(1.8, abs=0.05)


def test_names_survive_other_image_sizes_gaps_and_stamps_that_go_back(data):
    stage = FrameStage(Scene(), DEFAULT)
    frame, _ = render(data, PAIR, 0)
    for stamp_s, width in [
        (0, 960),
        (0.1, 960),
        (0.2, 640),
        (0.2, 640),
        (9, 1920),
        (3, 960),
        (1e6, 960),
    ]:
        color = cv2.resize(frame.color, (width, width * 9 // 16))
        people = placed(stage.process(replace(frame, stamp_ns=round(stamp_s * 1e9), color=color)))
        assert list(people) == ["person_1", "person_2"]
        assert np.linalg.norm(people["person_1"].person.position - PAIR["a"].position(0)) < 0.06


@pytest.mark.parametrize("settings", [DEFAULT, MEDIAPIPE], ids=["default", "mediapipe"])
@pytest.mark.parametrize("size", [(1, 1), (2000, 3), (5, 900)])
def test_degenerate_images_show_nobody(settings, size):
    frame = Frame(0, np.zeros((*size[::-1], 3), np.uint8), Camera.from_hfov(*size))
    stage = FrameStage(Scene(), settings)
    assert not any(stage.process(replace(frame, stamp_ns=n * 10**8)).tracks for n in range(3))
    assert not tracks_in_photo(frame, settings).tracks


@pytest.mark.parametrize(
    ("tilt", "measured", "expected"),
    [
        (None, up_from_tilt(10), up_from_tilt(10)),
        (20, up_from_tilt(10), up_from_tilt(20)),
        (None, np.full(3, np.nan), CAMERA_UP),
    ],
)
def test_up_comes_from_the_scene_or_else_the_camera(tilt, measured, expected):
    frame = Frame(0, np.zeros((48, 64, 3), np.uint8), Camera.from_hfov(64, 48), up=measured)
    np.testing.assert_allclose(hold(frame, 0.1, Scene(camera={"tilt_deg": tilt})).up, expected)


def test_a_mirrored_photo_gives_mirrored_people_largest_first(data):
    source = open_source(str(data / "video/group_of_six.mp4"), Scene())
    frame = next(iter(source))
    source.close()
    true = tracks_in_photo(frame, DEFAULT).tracks
    mirrored = tracks_in_photo(replace(frame, color=frame.color[:, ::-1]), DEFAULT).tracks
    areas = [(t.face.box[2:] / t.face.focal_px).prod() for t in true[:5]]
    assert [t.face is None for t in true] == [False] * 5 + [True]
    assert areas == sorted(areas, reverse=True)
    body_errors = []
    for a in (track.person for track in true[:5]):
        b = min(
            (t.person for t in mirrored), key=lambda b: angle_deg(b.position * MIRROR, a.position)
        )
        np.testing.assert_allclose(b.position * MIRROR, a.position, atol=0.02)
        if a.body is not None and b.body is not None:
            body_errors.append(angle_deg(b.body * MIRROR, a.body))
    assert len(body_errors) >= 4
    assert max(body_errors) < 3


@pytest.mark.parametrize("settings", [DEFAULT, MEDIAPIPE], ids=["default", "mediapipe"])
def test_a_face_gives_the_same_crop_anywhere_in_the_image(data, settings):
    photo = cv2.imread(str(data / "head_pose/person01114-30-90.jpg"))
    crops = []
    for left in (0, 333, 890):
        color = np.full((720, 1280, 3), 170, np.uint8)
        color[200:488, left : left + 384] = photo
        (track,) = tracks_in_photo(
            Frame(0, color, Camera.from_hfov(1280, 720)), settings, False
        ).tracks
        crops.append(track.face.window - (left, 0, 0))
    assert np.ptp(crops, axis=0).max() < 0.03 * crops[0][2]
