from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.limits import MAX_SCENE_BYTES, MAX_TARGETS
from vfoa_ros.core.scene_file import load_scene, save_scene

CLEAN = """\
people:
  Zoë: {near: [-0.55, 0.0, 1.8]}
targets:
  robot:
    position: [0.0, 0.35, 0.75]
    size: [0.5, 0.57]
"""


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("scene") / "scene.yaml"

    def load(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_scene(path)

    return load


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("  ", "\t"),
        CLEAN.replace("targets", "Targets").replace("position", "POSITION"),
        CLEAN.replace("ë", "e\u0308"),
        CLEAN.replace("0.75", "75e-2"),
        CLEAN.replace(": ", ":\u00a0"),
    ],
)
def test_a_scene_as_people_save_it_is_the_clean_scene(load, saved):
    scene = load(saved)
    assert scene == load(CLEAN)
    assert scene.people["Zoë"].near == (-0.55, 0.0, 1.8)


def test_phases_take_clock_times_and_a_bare_name(load):
    phase = load("phases:\n one:\n  start_s: 1:30\n  end_s: 1:00:10.5\n  on_task: robot").phases[
        "one"
    ]
    assert (phase.start_s, phase.end_s, phase.on_task) == (90, 3610.5, ("robot",))


def test_names_that_yaml_would_convert_stay_text(load):
    scene = load("people:\n  no:\n  007:\n  1.10: {}\n  毖狼:")
    assert list(scene.people) == ["no", "007", "1.10", "毖狼"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("position", "postion"), "targets.robot.postion.*Did you mean 'position'"),
        (CLEAN.replace("targets", "target"), "'target'.*Did you mean 'targets'"),
        (CLEAN.replace("0.75", "750"), "targets.robot.position.*millimetres"),
        (CLEAN.replace("0.0, 0.35, 0.75", "0, 0,35, 0,75"), r"robot.position.*\[x, y, z\]"),
        (CLEAN.replace("0.35, 0.75", "0.35"), r"robot.position.*\[x, y, z\]"),
        (CLEAN.replace("0.35", ".nan"), "robot.position"),
        (CLEAN.replace("0.57", "-1"), "robot.size"),
        (CLEAN.replace("0.5, 0.57", "20, 25"), "robot.size.*centimetres"),
        (CLEAN.replace("robot", "Elsewhere"), "reserved"),
        (CLEAN.replace("robot", "Zoë"), "names two"),
        (CLEAN + "  robot: {position: [1, 1, 1]}", "'robot' appears again at line 7"),
        ("targets: {robot: }", "targets.robot.*position"),
        ("targets: [robot]", "'targets'.*key: value"),
        ("targets: {robot: [", "not valid YAML.*line 1"),
        ("format: 99\nfuture: 1", "Upgrade"),
        ("phases: {one: {start_s: 9, end_s: 3}}", "phases.one.*later"),
        ("a: &a [*a]", "levels"),
        ("[" * 5000, "not valid YAML"),
        ("#" * (MAX_SCENE_BYTES + 1), "limit"),
        ("targets:\n" + "".join(f"  t{i}: {{frame: a}}\n" for i in range(MAX_TARGETS + 1)), "200"),
        (b"\x81\x8d\xff\x00" * 9, "UTF-8|YAML"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_wrong_scene_gets_a_message_that_names_the_cause(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_an_alias_bomb_is_refused(load):
    levels = (f"l{i + 1}: &l{i + 1} [{', '.join([f'*l{i}'] * 9)}]" for i in range(8))
    with pytest.raises(InputError, match="values"):
        load("l0: &l0 x\n" + "\n".join(levels))


@given(
    st.integers(0, len(CLEAN)), st.integers(0, 9), st.text("[]{}:,-&*!?#|>'\"<~ \nx1", max_size=6)
)
def test_any_edit_gives_a_scene_or_a_message(load, at, cut, insert):
    with suppress(InputError):
        scene = load(CLEAN[:at] + insert + CLEAN[at + cut :])
        assert all(target.position.shape == (3,) for target in scene.placed_targets())


def test_a_saved_scene_loads_the_same(load, tmp_path):
    scene = load(CLEAN + "voices: {robot: {channel: 0}}\ncorrections: [{swap: ['no', 'null']}]")
    save_scene(scene, tmp_path / "again.yaml")
    assert load_scene(tmp_path / "again.yaml") == scene


def test_the_shipped_example_loads():
    assert load_scene(Path(__file__).parents[2] / "config/scene.yaml").robot == "robot"


def test_boxes_sessions_and_joined_names_survive_saving(load, tmp_path):
    scene = load(
        "people: {👩‍⚕️: {box: [1, 2, 30, 40], at_s: 1:05}, می‌نا: }\n"
        "targets:\n  bear: {box: [5, 5, 9, 9], at_s: 9, moves: yes,\n"
        "    later: [{at_s: 2, box: [1, 1, 4, 4]}]}\n"
        "  hands: {hands_of: 👩‍⚕️}\n"
        "camera: {rotation_deg: -90, calibration: lens.yaml}\n"
        "session: {child: 007, date: 2025-03-14}"
    )
    assert (scene.people["👩‍⚕️"].at_s, scene.camera.rotation_deg) == (65, 270)
    assert [timed.box.right for timed in scene.targets["bear"].boxes] == [4, 9]
    assert (scene.session.child, scene.camera.calibration.is_absolute()) == ("007", True)
    save_scene(scene, tmp_path / "saved.yaml")
    assert load_scene(tmp_path / "saved.yaml") == scene


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("targets: {a: {box: [600, 600, 200, 100]}}", "not a width and a height"),
        ("targets: {a: {box: [0.1, 0.1, 0.5, 0.5]}}", "give pixels"),
        ("targets: {a: {box: [1, 2, 3]}}", r"'targets.a.box': expected \[left, top"),
        ("targets: {a: {position: [0, 0, 1], moves: true}}", "need a 'box"),
        ("targets: {a: {box: [1, 1, 5, 5], later: [{at: 3}]}}", "Choose from: at_s, box"),
        ("targets: {a: {box: [1, 1, 5, 5], frame: toy}}", "either 'frame' or 'box'"),
        ("{people: {child: }, targets: {a: {hands_of: chlid}}}", "Did you mean 'child'"),
        ("targets: {Unseen: {position: [0, 0, 1]}}", "reserved"),
        ("camera: {rotation_deg: 45}", "0, 90, 180 or 270"),
        ("session: {date: 03/04/2025}", "year-month-day"),
        ("people: {a: {at_s: 1:75}}", "h:mm:ss"),
    ],
)
def test_mistakes_in_boxes_and_sessions_are_explained(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)
