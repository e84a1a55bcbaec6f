"""The page in headless Chromium, against the real server."""

import re
from contextlib import closing, contextmanager

import numpy as np
import pytest
from playwright.sync_api import expect
from support.browser import badly_placed_labels, open_page, overflows
from support.pages import CAMERA, wall_frame, wall_photo
from support.videos import write_video

from vfoa_ros.core.scene import Scene
from vfoa_ros.core.scene_file import load_scene
from vfoa_ros.pages.scene.editor import Editor
from vfoa_ros.pages.scene.stills import RecordingStills
from vfoa_ros.pages.server import PageServer
from vfoa_ros.study.annotation.labels import read_labels
from vfoa_ros.study.inputs.pictures import open_pictures

ROOM = """\
people: {child: {wears: red, head_width: 0.14, near: [-0.5, 0, 2]}}
targets: {nao: {frame: gaze}, ball: {position: [0, 0, 2]}}
phases: {play: {on_task: [nao, ball]}}
"""

pytestmark = pytest.mark.usefixtures("weights")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "scene.yaml"


@contextmanager
def editing(browser, path, stills=None, **size):
    with (
        closing(stills or wall_photo()) as stills,
        PageServer(Editor(stills, path)) as server,
        open_page(browser, server.link, **size) as page,
    ):
        expect(page.locator("#hint")).to_contain_text("Drag a box")
        yield page


def on_screen(page, pixel):
    page.locator("#picture").scroll_into_view_if_needed()
    return page.evaluate(
        """([u, v]) => {
            const p = new DOMPoint(u, v).matrixTransform(picture.getScreenCTM());
            return [p.x, p.y];
        }""",
        list(map(float, pixel)),
    )


def click(page, pixel):
    page.mouse.click(*on_screen(page, pixel))


def drag(page, left, top, right, bottom):
    page.mouse.move(*on_screen(page, (left, top)))
    page.mouse.down()
    page.mouse.move(*on_screen(page, (right, bottom)))
    page.mouse.up()


def field(page, index, name):
    return page.locator(".row").nth(index).locator(f"[name={name}]")


def fill(page, index, **values):
    if set(values) != {"name"}:
        page.locator(".row").nth(index).locator("details").evaluate("part => part.open = true")
    for name, value in values.items():
        field(page, index, name).fill(str(value))


def go_to(page, time):
    page.fill("#time", str(time))
    with page.expect_response("**/faces", timeout=60_000):
        page.click("#take")


def save(page, path):
    page.click("#save")
    expect(page.locator("#status")).to_contain_text("Saved.")
    return load_scene(path)


def test_boxes_alone_make_a_scene_with_a_moving_toy_and_hands(browser, path, tmp_path):
    video = write_video(tmp_path / "v.mp4", range(0, 70_000, 1000), [wall_frame().color] * 70)
    with editing(browser, path, RecordingStills(open_pictures(video, Scene()))) as page:
        expect(page.locator("#length")).to_contain_text("of 1:")
        go_to(page, "0:02")
        drag(page, 100, 50, 180, 150)
        fill(page, 0, name="Ana")
        field(page, 0, "kind").select_option("person")
        drag(page, 500, 300, 400, 200)
        fill(page, 1, name="bear")
        field(page, 1, "moves").check()
        field(page, 1, "later").click()
        go_to(page, "1:01,5")
        drag(page, 200, 200, 300, 300)
        expect(field(page, 1, "times")).to_contain_text("1:01.5")
        page.click("#add-hands")
        fill(page, 2, name="her hands")
        field(page, 2, "owner").select_option(label="Ana")
        page.select_option("#about", label="Ana")
        fill(page, 0, name="Anna")
        scene = save(page, path)
        page.reload()
        expect(field(page, 2, "owner").locator(":checked")).to_have_text("Anna")
        assert save(page, path) == scene

    anna, bear = scene.people["Anna"], scene.targets["bear"]
    assert (anna.box, anna.at_s, anna.near) == (pytest.approx((100, 50, 180, 150), abs=1), 2, None)
    assert (bear.moves, bear.position) == (True, None)
    assert [timed.at_s for timed in bear.boxes] == [2, 61.5]
    assert bear.later[0].box == pytest.approx((200, 200, 300, 300), abs=1)
    assert scene.targets["her hands"].hands_of == scene.about == "Anna"


def test_positions_come_from_depth_from_a_distance_or_from_typing(browser, path):
    path.write_text("camera: {mirrored: true}")
    with editing(browser, path, wall_photo(mirrored=True)) as page:
        drag(page, 639 - 500, 200, 639 - 400, 300)
        fill(page, 0, name="box")
        page.mouse.dblclick(*on_screen(page, (320, 20)))
        fill(page, 1, name="lamp")
        expect(page.locator("#top .ray")).to_have_count(1)
        fill(page, 1, distance="2,5")
        page.dblclick("#add-thing")
        fill(page, 2, name="door", x="0,25", y=0, z=-2)
        field(page, 2, "z").hover()
        page.mouse.wheel(0, 100)
        expect(field(page, 2, "measured")).to_contain_text("behind the camera")
        expect(page.locator("#top text")).to_have_text(["camera", "box", "lamp", "door"])
        expect(page.locator("#picture text")).to_have_text(["box", "lamp"])
        scene = save(page, path)

    assert scene.camera.mirrored
    assert scene.targets["box"].position == pytest.approx((-0.26, 0.14, 1.0), abs=0.01)
    assert scene.targets["box"].size == pytest.approx((0.2, 0.2), abs=0.01)
    assert scene.targets["lamp"].position == pytest.approx(2.5 * CAMERA.rays((320, 20)), abs=0.02)
    assert scene.targets["door"].position == (0.25, 0, -2)


def test_a_person_without_a_marked_face_is_named_as_a_seat(browser, path):
    with editing(browser, path) as page:
        click(page, (320, 180))
        fill(page, 0, name="therapist")
        page.keyboard.press("Tab")
        expect(field(page, 0, "kind")).to_have_value("person")
        person = save(page, path).people["therapist"]
    assert (person.near, person.box) == (pytest.approx((0, 0, 3), abs=0.02), None)


def test_a_bad_entry_is_explained_in_its_row_and_names_stay_text(browser, path):
    name = '=<img src=x onerror=alert(1)> "Zoë\'s"'
    with editing(browser, path) as page:
        page.click("#add-person")
        for values, message in [
            ({"name": "Elsewhere", "x": 0, "y": 0, "z": 1}, "reserved"),
            ({"name": name, "z": 1500}, "Position: 1500 looks like millimetres"),
            ({"z": "1 m"}, "not a number"),
            ({"z": ""}, "all of x, y and z"),
            ({"z": -1}, "behind the camera"),
        ]:
            fill(page, 0, **values)
            expect(field(page, 0, "note")).to_contain_text(message)
        page.click("#save")
        expect(page.locator("#status")).to_contain_text(f"Not saved. {name}: That is behind")
        assert not path.exists()
        fill(page, 0, z=1.5)
        expect(page.locator("#picture text")).to_have_text([name])
        assert list(save(page, path).people) == [name]


def test_no_edit_is_lost_to_a_second_save_a_slow_one_or_another_writer(browser, path):
    path.write_text(ROOM)
    with editing(browser, path) as page:
        fill(page, 0, name="Ana")
        fill(page, 1, name="robot")
        path.write_text(ROOM.replace("[0, 0, 2]}", "[1, 0, 3]}, cup: {frame: cup}"))
        waiting = []
        page.route("**/save", lambda route: waiting.append(route), times=1)
        page.focus("#save")
        with page.expect_request("**/save"):
            page.keyboard.press("Enter")
            page.keyboard.press("Enter")
        fill(page, 0, name="Anna", z=2.5)
        waiting[0].continue_()
        expect(page.locator("#status")).to_have_text("Saved.")
        expect(field(page, 2, "z")).to_have_value("3")
        expect(field(page, 3, "name")).to_have_value("cup")
    scene = load_scene(path)
    anna = scene.people["Anna"]
    assert (anna.wears, anna.head_width, anna.near) == ("red", 0.14, (-0.5, 0, 2.5))
    assert (scene.targets["robot"].frame, scene.targets["ball"].position) == ("gaze", (1, 0, 3))
    assert scene.phases["play"].on_task == ("robot", "ball")


def test_removing_says_what_goes_and_can_be_undone(browser, path):
    path.write_text(ROOM)
    with editing(browser, path) as page:
        for index in (0, 1):
            field(page, index, "remove").click()
        expect(field(page, 0, "lost")).to_contain_text("wears: red")
        expect(field(page, 1, "lost")).to_contain_text("frame: gaze; on task in play")
        field(page, 0, "undo").click()
        scene = save(page, path)
        expect(page.locator(".row")).to_have_count(2)
    assert scene.people["child"].wears == "red"
    assert scene.phases["play"].on_task == ("ball",)
    assert path.with_name("scene.yaml.bak").read_text() == ROOM


def test_the_keyboard_alone_draws_boxes_and_moves_a_person_from_the_file(browser, path):
    path.write_text(ROOM)
    with editing(browser, path, wall_photo(has_depth=False)) as page:
        page.focus("#picture")
        keys = ["Enter", "ArrowUp", "Escape", "Enter", *["ArrowRight", "ArrowDown"] * 3, "Enter"]
        for key in keys:
            page.keyboard.press(key)
        expect(field(page, 3, "name")).to_be_focused()
        page.keyboard.type("child")
        expect(field(page, 3, "note")).to_have_text("Press Enter to move child here.")
        expect(page.locator(".problem")).to_have_count(0)
        page.keyboard.press("Enter")
        expect(page.locator(".row")).to_have_count(3)
        field(page, 2, "draw").press("Enter")
        expect(page.locator("#picture")).to_be_focused()
        page.keyboard.press("Escape")
        expect(page.locator("#cancel")).to_be_hidden()
        child = save(page, path).people["child"]
    assert (child.box, child.near, child.wears) == ((320, 164, 368, 212), None, "red")


def test_crowded_names_stay_readable_on_a_phone(browser, path):
    names = ["the big red fire engine", "a wooden train with wagons", "cup", "spoon", "ball"]
    targets = ", ".join(f"{name}: {{position: [1.2, 0.6, 2]}}" for name in names)
    path.write_text(f"targets: {{{targets}}}")
    with editing(browser, path, width=390, height=800) as page:
        expect(page.locator("#picture text")).to_have_text(names)
        assert badly_placed_labels(page, "#picture") == badly_placed_labels(page, "#top") == []
        assert not overflows(page)


def test_the_link_serves_its_first_browser_only(browser, path):
    with editing(browser, path) as first:
        with open_page(browser, first.url) as second:
            expect(second.locator("#status")).to_contain_text("Another browser")
            expect(second.locator("main")).to_be_hidden()
        first.reload()
        first.click("#close")
        expect(first.locator("#status")).to_contain_text("Closed")
    assert not path.exists()


def test_faces_are_named_and_two_looks_place_a_hidden_target(browser, path, triad):
    true = load_scene(triad / "scene.yaml")
    looks = read_labels(triad / "labels.csv").table.query("target == 'robot'")
    stills = RecordingStills(open_pictures(triad, Scene()))
    with editing(browser, path, stills) as page:
        faces = {name: stills.shown(0).camera.project(s.near) for name, s in true.people.items()}
        page.get_by_role("button", name="Face 1 from the left").press("Enter")
        fill(page, 0, name="child")
        click(page, faces["therapist"])
        fill(page, 1, name="therapist")

        page.click("#add-thing")
        fill(page, 2, name="robot", x="")
        field(page, 2, "look").click()
        for person, done in [("child", "first look"), ("therapist", "Placed")]:
            go_to(page, looks.query("person == @person").start_s.iloc[0] + 0.2)
            click(page, faces[person])
            expect(page.locator("#status")).to_contain_text(done)
        within_m = float(re.search(r"within (\S+) m", page.inner_text("#status"))[1])
        scene = save(page, path)

    for name, spec in true.people.items():
        assert scene.people[name].near == pytest.approx(spec.near, abs=0.06)
    miss = np.subtract(scene.targets["robot"].position, true.targets["robot"].position)
    assert np.linalg.norm(miss) <= within_m < 1
