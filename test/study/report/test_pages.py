"""Both pages, in a real browser."""

import re
from dataclasses import replace

import pytest
from support.browser import chromium, open_page
from support.study import SCENE_TEXT, write_recording

from vfoa_ros import api
from vfoa_ros.inference.registry import create_estimator
from vfoa_ros.simulation.session import random_session, therapy_session
from vfoa_ros.study.analysis import analyze_timeline
from vfoa_ros.study.inputs.loading import Origin
from vfoa_ros.study.results.writer import write_results

OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


def result_of(tmp_path, name, *arguments, **keywords):
    recording = write_recording(tmp_path / "recordings" / name, *arguments, **keywords)
    return api.analyze(recording, estimator="cone").save(tmp_path / name)


def text_of(browser, path, selector="body"):
    with open_page(browser, path.as_uri()) as page:
        return " ".join(page.inner_text(selector).split())


@pytest.mark.parametrize("seconds", [10, 3600])
def test_a_short_and_a_long_session_fit_the_screen_and_two_sheets(browser, tmp_path, seconds):
    session = therapy_session(seconds, seed=1)
    origin = Origin("week 1", simulated=True)
    analysis = analyze_timeline(
        session.timeline, session.scene, create_estimator("cone"), False, session.marks, origin
    )
    share = write_results(analysis, tmp_path)["people"]["child"]["targets"]["robot"][
        "share_of_observed"
    ]
    path = tmp_path / "report.html"
    assert path.stat().st_size < 300_000
    with open_page(browser, path.as_uri()) as page:
        assert f"at robot for {share:.0%}" in page.inner_text("#summary .lead")
        assert "Simulated" in page.inner_text("header")
        assert page.locator("img, image, script, link").count() == 0
        assert page.locator("svg.timeline").count() == page.locator("svg.map").count() == 3
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) == 2
        for width in (1280, 390):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate(OVERFLOW) == 0


def test_the_charts_show_looks_when_and_where_they_were(browser, tmp_path):
    out = result_of(tmp_path, "week", "r" * 30 + "s" * 10)
    with open_page(browser, (out / "report.html").as_uri()) as page:
        lane = page.locator("svg.timeline").first.locator("g g", has_text="screen")
        filled = "path => [100, 530, 550, 710].map(x => path.isPointInFill(new DOMPoint(x, 7)))"
        assert lane.locator("path").evaluate(filled) == [False, False, True, True]

        def across(chart):
            shapes = page.locator("svg.map").nth(chart).locator("rect")
            places = shapes.evaluate_all("all => all.map(r => [r.x.baseVal.value, r.textContent])")
            return [name for _, name in sorted(places)]

        assert across(0) == ["screen", "child", "robot", "therapist"]
        # The child faces the camera, so the child's left is the camera's right.
        assert across(1) == ["therapist", "robot", "screen"]


@pytest.mark.parametrize(
    ("child", "scene", "flag"),
    [
        ("r" * 10 + "_" * 30, SCENE_TEXT, "child could be measured for only 25%"),
        ("_" * 40, SCENE_TEXT, "child could be measured for only 0%"),
        ("r" * 40, SCENE_TEXT.replace("-1.2, 0.0", "0.05, 0.3"), r"robot and screen \(2° apart\)"),
        ("r" * 40, SCENE_TEXT + "phases: {game: {on_task: [tablet]}}", "in the phase game.*tablet"),
    ],
    ids=["poor", "absent", "close targets", "protocol"],
)
def test_doubts_come_first(browser, tmp_path, child, scene, flag):
    out = result_of(tmp_path, "week", child, scene=scene)
    assert re.search(flag, text_of(browser, out / "report.html", "header + .flags"))


def test_a_crowd_and_an_empty_room(browser, tmp_path):
    session = random_session(10, seed=0, layout="meeting")
    for name, people in (("crowd", session.timeline.people), ("empty", {})):
        timeline = replace(session.timeline, people=people)
        write_results(
            analyze_timeline(timeline, session.scene, create_estimator("cone")), tmp_path / name
        )
    assert all(
        name in text_of(browser, tmp_path / "crowd/report.html", "#coverage")
        for name in session.scene.people
    )
    assert "Nobody was seen" in text_of(browser, tmp_path / "empty/report.html", ".flags")


def test_markup_in_names_stays_text(browser, tmp_path):
    name = '</svg><u>"x"</u> & {{7*7}}'
    scene = SCENE_TEXT.replace("robot", f"'{name}'") + f"phases: {{'{name}': {{start_s: 0}}}}"
    out = result_of(tmp_path, "<u>week", scene=scene)
    for path in (out / "report.html", api.compare_sessions([out, out], tmp_path)):
        with open_page(browser, path.as_uri()) as page:
            assert name in page.inner_text("#targets")
            assert page.locator("u").count() == 0


def test_sessions_are_compared_and_a_poor_one_is_marked(browser, vfoa, tmp_path):
    scripts = {
        "week1": "r" * 30 + "t" * 10,
        "week2": "r" * 10 + "t" * 30,
        "week3": "r" * 5 + "_" * 35,
    }
    folders = [result_of(tmp_path, name, script) for name, script in scripts.items()]
    folders.append(result_of(tmp_path, "week4", "_" * 40))
    out = tmp_path / "sessions.html"
    assert vfoa("report", *folders, "--out", out).returncode == 0
    with open_page(browser, out.as_uri()) as page:
        summary = " ".join(page.inner_text("#summary").split())
        assert "From week1 to week2" in summary
        assert "robot went from 75% to 25%, at therapist from 25% to 75%" in summary
        assert "week3: The gaze of child" in page.inner_text(".flags")
        assert page.locator("#sessions tr.poor").count() == 2
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) <= 2
    assert vfoa("report", *folders, "--out", out, "--person", "Therapist").returncode == 0
    assert text_of(browser, out, "h1") == "therapist"
    assert (
        "Did you mean 'child'" in vfoa("report", *folders, "--out", out, "--person", "chld").stderr
    )
    assert vfoa("report", *folders, folders[0], "--out", out).returncode == 0
    assert "4 sessions" in text_of(browser, out, "header")
    assert api.compare_sessions(folders[0].parent, out) == out
    assert "From week1 to week2" in text_of(browser, out, "#summary")
    assert "End it in .html" in vfoa("report", *folders, "--out", tmp_path / "ana.pdf").stderr
    assert "would be lost" in vfoa("report", *folders, "--out", folders[0] / "report.html").stderr
