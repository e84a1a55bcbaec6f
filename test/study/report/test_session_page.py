"""The page on one session, in a real browser."""

import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from support.browser import open_page
from support.reports import BROKEN_WORDS, OVERFLOW, result_of, runs, text_of
from support.study import SCENE_TEXT, scripted_frames

from vfoa_ros import api
from vfoa_ros.inference.registry import create_estimator
from vfoa_ros.simulation.session import random_session, therapy_session
from vfoa_ros.study.analysis import analyze_timeline
from vfoa_ros.study.inputs.loaded import Origin
from vfoa_ros.study.results.writer import write_results

BOXES = (
    "all => all.map(e => e.getBoundingClientRect()).map(r => [r.left, r.top, r.right, r.bottom])"
)


def report_of(tmp_path, *arguments, **keywords):
    return result_of(tmp_path / "week", *arguments, **keywords) / "report.html"


def write_timeline(folder, timeline, scene, marks=()):
    origin = Origin("week 1", simulated=True, warnings=("At 0:03: The camera moved.",))
    analysis = analyze_timeline(timeline, scene, create_estimator("cone"), False, marks, origin)
    return write_results(analysis, folder)


@pytest.mark.parametrize("seconds", [20, 3600])
def test_a_short_and_a_long_session_fit_the_screen_and_three_sheets(browser, tmp_path, seconds):
    session = therapy_session(seconds, seed=1)
    summary = write_timeline(tmp_path, session.timeline, session.scene, session.marks)
    row = max(
        summary["people"]["child"]["targets"].values(),
        key=lambda r: r["share"] * bool(r["fixation_count"]),
    )
    path = tmp_path / "report.html"
    assert path.stat().st_size < 300_000
    with open_page(browser, path.as_uri()) as page:
        low, share, high = (f"{row[key]:.0%}" for key in ("share_low", "share", "share_high"))
        lead = page.inner_text("#summary .lead")
        assert f"about {share} of the time (most likely between {low} and {high})" in lead
        assert "At 0:03: The camera moved." in page.inner_text("header + .flags")
        assert "Simulated" in page.inner_text("header")
        assert page.locator("img, image, script, link").count() == 0
        assert page.locator("svg.map").count() == 3
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) <= 3
        for width in (1280, 390):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate(OVERFLOW) == 0
        margins = "[...document.styleSheets[0].cssRules].map(rule => rule.cssText).join()"
        assert '"Attention report: week 1"' in page.evaluate(margins)
        assert "counter(page)" in page.evaluate(margins)


def test_the_charts_show_looks_when_and_where_they_were(browser, tmp_path):
    with open_page(browser, report_of(tmp_path, "r30 s10").as_uri()) as page:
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
        ("r10 _30", SCENE_TEXT, "child could be measured for only 25%"),
        ("_40", SCENE_TEXT, "child could be measured for only 0%"),
        ("r40", SCENE_TEXT.replace("-1.2, 0.0", "0.05, 0.3"), r"robot and screen \(2° apart\)"),
        ("r40", SCENE_TEXT + "phases: {game: {on_task: [tablet]}}", "in the phase game.*tablet"),
    ],
    ids=["poor", "absent", "close targets", "protocol"],
)
def test_doubts_come_first(browser, tmp_path, child, scene, flag):
    path = report_of(tmp_path, child, scene=scene)
    assert re.search(flag, text_of(browser, path, "header + .flags"))


def test_uncertain_excluded_and_unscored_are_said_in_words(browser, tmp_path):
    marks = "time_s,kind,person,target\n" + "".join(f"{t},prompt,child,robot\n" for t in (1, 16))
    answers = "time_s,person,target,end_s\n50,child,excluded,55"
    path = report_of(tmp_path, "r150 ?450", marks=marks, answers=answers)
    summary, command = text_of(browser, path, "#summary", "#summary .advice code")
    assert "child are too uncertain to use" in summary
    assert command == "vfoa review ."
    assert "A coder excluded 5.0 s" in summary
    assert "not scored: already looking (1) and could not be seen (1)" in summary
    assert "– prompts answered" in summary


def test_what_was_hardly_measured_makes_no_headline(browser, tmp_path):
    scene = SCENE_TEXT + "phases: {game: {start_s: 11, on_task: [robot]}}"
    tiles = text_of(browser, report_of(tmp_path, "r120 ?100", "?220", scene), ".tiles")
    for figure in (
        "on task only 1.0 s",
        "mutual gaze not measured",
        "joint attention not measured",
    ):
        assert f"– {figure}" in tiles
    brief = result_of(tmp_path / "brief", "r40") / "report.html"
    assert "%" not in text_of(browser, brief, "#summary .lead, .tiles")


def test_the_tiles_name_whom_the_scene_says_the_report_is_about(browser, tmp_path):
    path = report_of(tmp_path, scene=SCENE_TEXT + "about: therapist")
    assert text_of(browser, path, "h3:has(+ .tiles)") == "Figures of therapist"


def test_many_targets_with_long_names_stay_readable(browser, tmp_path):
    names = [f"the communication board on shelf {index}" for index in range(9)]
    places = np.linspace([-2.0, 0.6, 1.0], [1.0, 0.2, 0.5], 9)
    targets = {name: {"position": place} for name, place in zip(names, places, strict=True)}
    scene = {
        "targets": targets | {"robot": {"position": [0.0, -1.0, 3.0]}},
        "phases": {"imitation": {"start_s": 0, "on_task": ["robot"]}},
    }
    gaze = np.repeat(places - [0, 0, 2], 20, axis=0)
    frames = api.frames_from_arrays(np.arange(180) / 10, "child", position=[0, 0, 2], gaze=gaze)
    out = api.analyze(frames, scene, estimator="cone").save(tmp_path / "week")
    with open_page(browser, (out / "report.html").as_uri()) as page:
        assert "robot" in page.locator("#targets tbody th").all_inner_texts()
        for chart in page.locator("svg.map").all():
            texts = chart.locator("text.label").all_text_contents()
            assert len(set(texts)) == len(texts) > 5
            labels = chart.locator("text.label").evaluate_all(BOXES)
            markers = chart.locator("rect").evaluate_all(BOXES)
            for a, b in [*combinations(labels, 2), *((a, b) for a in labels for b in markers)]:
                assert min(min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])) < 2
        for media, width in (("screen", 390), ("print", 703)):
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate(OVERFLOW) == 0
            assert page.evaluate(BROKEN_WORDS) == []


def test_guessed_distances_and_the_head_alone_show(browser, tmp_path):
    frames = scripted_frames(child=runs("r120"), therapist=runs("c120"))
    frames = frames.assign(eye_weight=np.where(frames["time_s"] < 3, 0.0, 0.8))
    toy = {"x": 0, "y": 0.3, "z": 0.8, "width": 0.2, "height": 0.2, "distance_spread": 0.4}
    frames = frames.assign(**{f"toy:{key}": value for key, value in toy.items()})
    out = api.analyze(frames, estimator="cone").save(tmp_path / "week")
    room, coverage = text_of(browser, out / "report.html", "#room .hint", "#coverage")
    assert "The distance of toy from the camera was not measured" in room
    assert "75% rests on eyes and head, and 25% on the head alone" in coverage


def test_a_crowd_and_an_empty_room(browser, tmp_path):
    session = random_session(10, seed=0, layout="meeting")
    write_timeline(tmp_path / "crowd", session.timeline, session.scene)
    write_timeline(tmp_path / "empty", replace(session.timeline, people={}), session.scene)
    coverage = text_of(browser, tmp_path / "crowd/report.html", "#coverage")
    assert all(name in coverage for name in session.scene.people)
    assert "Nobody was seen" in text_of(browser, tmp_path / "empty/report.html", ".flags")


def test_markup_in_names_stays_text(browser, tmp_path):
    name = '</svg></style><u>"x"</u> & {{7*7}}'
    scene = SCENE_TEXT.replace("robot", f"'{name}'") + f"phases: {{'{name}': {{start_s: 0}}}}\n"
    out = result_of(tmp_path / "<u>week", scene=scene + f"session: {{child: '{name}'}}")
    for path in (out / "report.html", api.compare_sessions([out, out], tmp_path)):
        with open_page(browser, path.as_uri()) as page:
            assert name in page.inner_text("#targets")
            assert page.locator("u").count() == 0
