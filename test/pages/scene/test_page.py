"""The page in headless Chromium, against the real server."""

from contextlib import closing, contextmanager
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect
from support.browser import chromium, open_page
from support.scene_editor import CAMERA, serving, wall_frame

from vfoa_ros.core.scene_file import load_scene
from vfoa_ros.pages.scene.editor import Editor
from vfoa_ros.pages.scene.stills import PhotoStills, SourceStills
from vfoa_ros.sources.opening import open_source
from vfoa_ros.study.annotation.labels import read_labels

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)

pytestmark = pytest.mark.usefixtures("weights")


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def path(tmp_path):
    return tmp_path / "scene.yaml"


@contextmanager
def editing(browser, path, stills=None):
    editor = Editor(stills or PhotoStills(wall_frame()), path)
    with serving(editor) as server, open_page(browser, server.link) as page:
        page.wait_for_selector("#picture image")
        yield page


def on_screen(page, pixel):
    return page.evaluate(
        """([u, v]) => {
            const p = new DOMPoint(u, v).matrixTransform(picture.getScreenCTM());
            return [p.x, p.y];
        }""",
        list(map(float, pixel)),
    )


def click(page, pixel):
    page.mouse.click(*on_screen(page, pixel))


def row(page, kind, index=0):
    return page.locator(f"#{kind} .row").nth(index)


def fill(row, **values):
    for name, value in values.items():
        row.locator(f"[name={name}]").fill(str(value))


def save(page, path):
    page.click("#save")
    expect(page.locator("#status")).to_contain_text("Saved.")
    return load_scene(path)


def test_targets_are_placed_by_depth_by_distance_and_by_typing(browser, path):
    with editing(browser, path) as page:
        page.mouse.move(*on_screen(page, (400, 200)))
        page.mouse.down()
        page.mouse.move(*on_screen(page, (500, 300)))
        page.mouse.up()
        fill(row(page, "targets"), name="box")

        click(page, (320, 20))
        fill(row(page, "targets", 1), name="lamp")
        expect(page.locator("#status")).to_contain_text("Type the distance")
        expect(page.locator("#save")).to_be_disabled()
        fill(row(page, "targets", 1), distance=2)

        page.click("#add-targets")
        fill(row(page, "targets", 2), name="door", x=1, y=0, z=-2)
        expect(page.locator("#top text")).to_have_text(["camera", "box", "lamp", "door"])
        expect(page.locator("#picture text")).to_have_text(["box", "lamp"])
        targets = save(page, path).targets

    assert targets["box"].position == pytest.approx((0.26, 0.14, 1.0), abs=0.01)
    assert targets["box"].size == pytest.approx((0.2, 0.2), abs=0.01)
    assert targets["lamp"].position == pytest.approx(2 * CAMERA.rays((320, 20)), abs=0.01)
    assert targets["door"].position == (1, 0, -2)


def test_a_mirrored_camera_gives_true_positions(browser, path):
    path.write_text("camera: {mirrored: true}")
    with editing(browser, path) as page:
        click(page, (639 - 450, 250))
        fill(row(page, "targets"), name="box")
        scene = save(page, path)
    assert scene.camera.mirrored
    assert scene.targets["box"].position == pytest.approx((-0.26, 0.14, 1.0), abs=0.01)


def test_bad_entries_are_explained_and_names_stay_text(browser, path):
    name = '=<img src=x onerror=alert(1)> "Zoë\'s"'
    with editing(browser, path, PhotoStills(replace(wall_frame(), depth=None))) as page:
        expect(page.locator("#notes")).to_contain_text("no depth")
        page.click("#add-targets")
        for values, message in [
            ({"name": "Elsewhere", "x": 0, "y": 0, "z": 1}, "reserved"),
            ({"name": name, "z": 1500}, "millimetres"),
            ({"z": ""}, "all of x, y and z"),
        ]:
            fill(row(page, "targets"), **values)
            expect(page.locator("#status")).to_contain_text(message)
            expect(page.locator("#save")).to_be_disabled()
        fill(row(page, "targets"), z=1.5)
        expect(page.locator("#picture text")).to_have_text([name])
        assert list(save(page, path).targets) == [name]


def test_an_existing_file_keeps_its_keys_and_a_copy_of_its_comments(browser, path):
    text = """# Room 4
people: {child: {stature: shortest}}
targets: {nao: {frame: gaze}, ball: {position: [0, 0, 2]}}
phases: {play: {on_task: [nao, ball]}}
"""
    path.write_text(text)
    with editing(browser, path) as page:
        fill(row(page, "targets"), name="robot")
        row(page, "targets", 1).locator("[name=remove]").click()
        row(page, "people").locator("[name=click]").click()
        click(page, (320, 180))
        expect(page.locator("#picture text")).to_have_text(["child"])
        scene = save(page, path)
    assert scene.people["child"].stature == "shortest"
    assert scene.people["child"].near == pytest.approx((0, 0, 3), abs=0.02)
    assert scene.targets["robot"].frame == "gaze"
    assert scene.phases["play"].on_task == ("robot",)
    assert path.with_name("scene.yaml.bak").read_text() == text


def test_the_link_serves_its_first_browser_only(browser, path):
    with serving(Editor(PhotoStills(wall_frame()), path)) as server:
        with open_page(browser, server.link) as first:
            first.wait_for_selector("#picture image")
            with open_page(browser, server.link) as second:
                expect(second.locator("#status")).to_contain_text("Another browser")
                expect(second.locator("image")).to_have_count(0)
            first.reload()
            first.wait_for_selector("#picture image")
            first.click("#close")
            expect(first.locator("#status")).to_contain_text("Closed")
        assert not path.exists()


def test_faces_are_named_and_two_looks_place_a_hidden_target(browser, path, triad):
    true = load_scene(triad / "scene.yaml")
    looks = read_labels(triad / "labels.csv").table.query("target == 'robot'")
    path.write_text("people: {child: {head_width: 0.14}}")
    with (
        closing(SourceStills(lambda: open_source(triad))) as stills,
        editing(browser, path, stills) as page,
    ):
        camera = stills.take(0).frames[0].camera
        faces = {name: camera.project(spec.near) for name, spec in true.people.items()}
        click(page, faces["child"])
        fill(row(page, "people", 1), name="child")
        page.keyboard.press("Tab")
        expect(page.locator("#people .row")).to_have_count(1)
        click(page, faces["therapist"])
        fill(row(page, "people", 1), name="therapist")

        page.click("#add-targets")
        fill(row(page, "targets"), name="robot")
        row(page, "targets").locator("[name=look]").click()
        for person, done in [("child", "first look"), ("therapist", "Placed")]:
            page.fill("#time", str(looks.query("person == @person").start_s.iloc[0] + 0.2))
            with page.expect_response("**/take", timeout=PATIENCE_MS):
                page.click("#take")
            expect(page.locator("#status")).to_contain_text("no place yet")
            click(page, faces[person])
            expect(page.locator("#status")).to_contain_text(done)
        scene = save(page, path)

    assert scene.people["child"].head_width == 0.14
    for name, spec in true.people.items():
        assert scene.people[name].near == pytest.approx(spec.near, abs=0.06)
    miss = np.subtract(scene.targets["robot"].position, true.targets["robot"].position)
    # The photos come in steps of 15 degrees, and the models err by about 10 more.
    assert np.linalg.norm(miss) < 0.65
