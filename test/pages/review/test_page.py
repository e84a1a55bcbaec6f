"""The page in headless Chromium, against the real server."""

import shutil
from contextlib import closing, contextmanager

import pandas as pd
import pytest
from playwright.sync_api import expect
from support.browser import open_page, overflows
from support.reviews import CAMERA, CHILD, clock_video, write_result
from support.study import LETTERS, PLACES

from vfoa_ros.core.records import Answer
from vfoa_ros.pages.review.review import Review
from vfoa_ros.pages.server import PageServer
from vfoa_ros.study.tables.answers import read_answers

KEYS = {"robot": "1", "screen": "2", "therapist": "3", "elsewhere": "0"}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    return write_result(folder / "week", clock_video(folder / "session.mp4"))


@pytest.fixture
def result(original, tmp_path):
    return shutil.copytree(original, tmp_path / "week")


@contextmanager
def reviewing(browser, folder, **size):
    with (
        closing(Review(folder)) as review,
        PageServer(review) as server,
        open_page(browser, server.link, **size) as page,
    ):
        expect(page.locator("#question")).to_contain_text("what is child looking at")
        yield page


def asked_s(page):
    expect(page.locator("#question")).to_contain_text("what is")
    return float(page.get_attribute("#question", "data-time"))


def change(page, act):
    with page.expect_response(lambda r: r.url.endswith(("answer", "swap", "undo", "remove"))):
        act()
    expect(page.locator("main")).not_to_have_attribute("aria-busy", "true")


def press(page, key):
    change(page, lambda: page.keyboard.press(key))


def answers_in(folder):
    return list(read_answers(folder / "answers.csv"))


def test_a_coder_answers_by_key_until_told_to_stop_and_the_result_is_updated(browser, result):
    with reviewing(browser, result) as page:
        page.keyboard.press("p")
        expect(page.locator("#screen")).to_have_class("at-moment")
        row = page.evaluate("[...video.getContext('2d').getImageData(0, 0, 200, 1).data]")[::4]
        assert row.index(max(row)) / 10 == pytest.approx(asked_s(page))
        ring = [float(page.get_attribute(".ring", key)) for key in ("cx", "cy")]
        assert ring == pytest.approx(CAMERA.project(PLACES["child"]), abs=0.5)
        expect(page.locator("#timeline")).to_be_hidden()

        given = []
        while len(given) < 3 or not page.is_visible("#go-on"):
            time_s = asked_s(page)
            given.append(Answer(time_s, "child", LETTERS[CHILD[round(10 * time_s)]]))
            page.wait_for_timeout(260 * (given[-1].target in [a.target for a in given[-2:-1]]))
            press(page, KEYS[given[-1].target])
            assert answers_in(result) == given
        expect(page.locator("#advice")).to_contain_text("You can stop")
        shown = page.locator(".figure b").all_inner_texts()
        page.click("#go-on")
        expect(page.locator("#done")).to_contain_text("report.html")

    assert len({answer.time_s for answer in given}) == len(given)
    measures = pd.read_csv(result / "measures.csv").query("person == 'child'")
    assert sorted(f"{share:.0%}" for share in measures.share) == sorted(shown)
    assert pd.read_csv(result / "frames.csv").answered.any()


def test_a_double_press_answers_once_and_undo_outlives_a_reload(browser, result):
    with reviewing(browser, result, width=390, height=800) as page:
        first_s = asked_s(page)
        change(page, page.get_by_role("button", name="robot").dblclick)
        change(page, lambda: [page.keyboard.down("s") for _ in "held"])
        assert [answer.target for answer in answers_in(result)] == ["robot", "unsure"]
        assert not overflows(page)
        page.reload()
        for _ in answers_in(result):
            change(page, page.locator("#undo").click)
        assert (answers_in(result), asked_s(page)) == ([], first_s)
        expect(page.locator("#undo")).to_be_disabled()


def test_an_answer_that_cannot_be_saved_is_asked_again(browser, result):
    with reviewing(browser, result) as page:
        first_s = asked_s(page)
        (result / "answers.csv").mkdir()
        press(page, "1")
        expect(page.locator("#status.problem")).to_contain_text("Not saved")
        assert asked_s(page) == first_s


def test_stretches_are_corrected_excluded_and_swapped_on_the_timeline(browser, result):
    with reviewing(browser, result, width=820, height=1100) as page:
        page.click("#to-timeline")
        expect(page.locator("#question")).to_have_text("child from 0:00.0 to 0:05.0: robot")
        page.keyboard.press("ArrowRight")
        press(page, "2")
        expect(page.locator("#question")).to_have_text("child from 0:05.0 to 0:10.0: screen")

        page.select_option("#prompts", label="0:09 Look <here>")
        expect(page.locator("#question")).to_contain_text("from 0:09.0 to 0:14.0")
        press(page, "a")
        assert [answer.person for answer in answers_in(result)[1:]] == ["child", "therapist"]
        press(page, "u")

        lane = page.locator("#lanes canvas").first.bounding_box()
        page.mouse.move(lane["x"] + 0.9 * lane["width"], lane["y"] + 5)
        page.mouse.down()
        page.mouse.move(lane["x"] + lane["width"] + 9, lane["y"] + 5)
        page.mouse.up()
        press(page, "x")

        for field, time in [("#from", "0"), ("#to", "0:02")]:
            page.fill(field, time)
            page.keyboard.press("Enter")
        for key in "wuw":
            press(page, key)
        expect(page.locator("#question")).to_have_text("child from 0:00.0 to 0:02.0: therapist")

        page.click("#given summary")
        change(page, page.get_by_label("Remove the answer at 0:05.0").click)
        assert [answer.target for answer in answers_in(result)] == ["excluded"]
        press(page, "u")
        assert not overflows(page)
        page.click("#finish")
        expect(page.locator("#done")).to_be_visible()

    child = pd.read_csv(result / "frames.csv").query("person == 'child'").set_index("time_s")
    assert list(child.target[[1.0, 3.0, 7.0, 19.0]]) == ["therapist", "robot", "screen", "excluded"]
    assert child.x[1.0] == PLACES["therapist"][0]


def test_a_study_starts_where_answers_are_needed_and_says_when_it_has_no_pictures(
    browser, tmp_path
):
    write_result(tmp_path / "clear")
    write_result(tmp_path / "hidden", child=CHILD[:60] + "?" * 140)
    with reviewing(browser, tmp_path) as page:
        expect(page.locator("#session")).to_have_value("hidden")
        expect(page.locator("#notice")).to_contain_text("There are no pictures")
        expect(page.locator("#question")).to_contain_text("At 0:")
        press(page, "1")
        page.select_option("#session", "clear")
        expect(page.locator("#advice")).to_contain_text("No answers")
        press(page, "u")
        expect(page.locator("#session")).to_have_value("hidden")
    assert answers_in(tmp_path / "hidden") == answers_in(tmp_path / "clear") == []
