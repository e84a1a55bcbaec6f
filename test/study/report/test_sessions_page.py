"""The pages on a child's weeks and on a cohort, in a real browser."""

import os
import re

import pytest
from support.browser import open_page
from support.reports import BROKEN_WORDS, OVERFLOW, copy_of, result_of, text_of
from support.study import SCENE_TEXT, write_recording

from vfoa_ros import api
from vfoa_ros.study.report.sessions_page import write_sessions_page

LOW, MIDDLE, HIGH = (0.1, 0.2, 0.3), (0.25, 0.5, 0.7), (0.6, 0.7, 0.8)
NAMES = "#targets tbody th"


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    return result_of(tmp_path_factory.mktemp("results") / "plain")


@pytest.fixture
def study(result, tmp_path):
    """Makes sessions from their names and the robot's ranges, and gives their page."""

    def make(ranges, sessions=None, **options):
        for name, robot in ranges.items():
            copy_of(result, tmp_path / name, robot, session=(sessions or {}).get(name, {}))
        return write_sessions_page(sorted(tmp_path.glob("[!.]*/")), tmp_path, **options)

    return make


@pytest.mark.parametrize(
    ("last", "expected"),
    [
        (HIGH, "robot rose from 20% (10–30%) to 70% (60–80%)"),
        (MIDDLE, "robot shows no clear change: 20% (10–30%), then 50% (25–70%)"),
    ],
)
def test_a_change_is_claimed_only_where_the_ranges_are_apart(browser, study, last, expected):
    path = study({"ana_week8": LOW, "ana_week10": last})
    with open_page(browser, path.as_uri()) as page:
        summary = " ".join(page.inner_text("#summary").split())
        bands = page.locator("svg.sessions").first.locator("rect")
        heights = bands.evaluate_all("all => all.map(band => band.height.baseVal.value)")
    assert "From ana_week8 to ana_week10" in summary
    assert "natural order" in summary
    assert expected in summary
    assert heights == pytest.approx([20, 100 * (last[2] - last[0])])


def test_dates_come_before_names(browser, study):
    dates = {"week1": {"date": "2025-03-11"}, "week2": {"date": "2025-03-04"}}
    summary = text_of(browser, study({"week1": LOW, "week2": HIGH}, dates), "#summary")
    assert re.search("From week2 to week1.*robot fell.*in order of date", summary)


def test_a_session_that_was_added_by_itself_is_shown_and_a_broken_one_named(browser, tmp_path):
    recordings = [write_recording(tmp_path / "in" / f"week{n}") for n in (1, 2, 3)]
    api.analyze_study(recordings[:2], tmp_path / "out", estimator="cone", jobs=1)
    api.analyze(recordings[2], estimator="cone").save(tmp_path / "out/week3")
    (tmp_path / "out/week4").mkdir()
    path = api.compare_sessions(tmp_path / "out", tmp_path)
    names, flags = text_of(browser, path, NAMES, ".flags")
    assert names == "1. week1 2. week2 3. week3"
    assert "Left out, for lack of a complete result: week4" in flags


def test_poor_sessions_end_no_trend_and_what_differs_is_named(browser, result, tmp_path):
    copy_of(result, tmp_path / "week1")
    result_of(tmp_path / "week2", therapist="?120")
    result_of(tmp_path / "week3", therapist="_120", scene=SCENE_TEXT.replace("screen", "book"))
    result_of(tmp_path / "week4", "r110 _300")
    result_of(tmp_path / "week5", "t40")
    result_of(tmp_path / "week6", "_40")
    path = api.compare_sessions(tmp_path, tmp_path)
    summary, flags, second = text_of(
        browser, path, "#summary", ".flags", "#sessions tbody tr >> nth=1"
    )
    assert "From week1 to week3" in summary
    assert not re.search("therapist|elsewhere", summary)
    assert "week3: Without screen and therapist" in flags
    assert "week5: Only 4.0 s was measured" in flags
    assert second.endswith("– not measured – not measured")


def test_results_of_the_first_release_are_unverified(browser, data, result, tmp_path):
    copy_of(data / "released/eb0298f/result", tmp_path / "week1")
    copy_of(data / "released/eb0298f/live", tmp_path / "week2")
    copy_of(result, tmp_path / "week3")
    path = api.compare_sessions(tmp_path, tmp_path)
    summary, flags, row = text_of(browser, path, "#summary", ".flags", "#targets tbody tr >> nth=0")
    assert "No change can be claimed" in summary
    assert "week1 and week2: Unverified" in flags
    assert row.count("% unverified") == 4


def test_several_children_make_a_cohort(browser, study):
    sessions = {
        "a": {"child": "Ana", "date": "2025-01-01", "group": "robot"},
        "b": {"child": "Ben", "date": "2025-01-02", "group": "robot"},
        "c": {"child": "ana", "date": "2025-02-01", "group": "robot"},
        "d": {"child": "Ben", "date": "2025-02-02", "group": "robot"},
        "e": {"child": "Cem", "group": "control"},
    }
    path = study({"a": LOW, "b": LOW, "c": HIGH, "d": MIDDLE, "e": HIGH, "f": LOW}, sessions)
    title, summary, names = text_of(browser, path, "h1", "#summary", NAMES)
    assert title == "3 children"
    assert re.search(r"robot: 2 children.*? robot 40%\? 26–5[23]% 1 0 1 0", summary)
    assert re.fullmatch(
        r"Cem control e Ana robot a .* c .* Ben robot b .* d .* Not assigned.* f child", names
    )
    with open_page(browser, path.as_uri(), width=390) as page:
        assert (page.evaluate(OVERFLOW), page.evaluate(BROKEN_WORDS)) == (0, [])
    assert "robot rose" in text_of(browser, study({}, child="ana"), "#summary")
    with pytest.raises(api.InputError, match="Choose from: Ana, Ben, Cem"):
        study({}, child="Benn")


@pytest.mark.parametrize(
    ("names", "title"),
    [
        (["c01_s1a", "c01_s2a", "c02_s1a"], "2 children"),
        (["week1_ana", "week1_ben"], "2 children"),
        (["ana/week1", "ben/week1"], "2 children"),
        (["week1", "week2", "week2_again"], "child"),
        (["s01", "s02"], "Sessions side by side"),
        (["ana", "ben"], "Sessions side by side"),
    ],
)
def test_sessions_are_one_childs_only_on_some_ground(browser, study, names, title):
    path = study(dict(zip(names, (LOW, HIGH, HIGH), strict=False)))
    heading, summary = text_of(browser, path, "h1", "#summary")
    assert heading == title
    assert ("rose from" in summary) == (title == "child")


def test_the_command(browser, vfoa, result, tmp_path):
    folders = [
        copy_of(result, tmp_path / name, robot) for name, robot in (("pre", LOW), ("post", HIGH))
    ]
    out = tmp_path / "ana.html"
    assert vfoa("report", *folders, "--out", out, "--child", "Ana").returncode == 0
    assert re.search("From pre to post.*robot rose.*order given", text_of(browser, out, "#summary"))
    api.compare_sessions(folders, out, "Therapist")
    assert text_of(browser, out, NAMES) == "1. pre therapist 2. post therapist"
    for path, person, message in (
        (out, "chld", "Did you mean 'child'"),
        (tmp_path / "ana.pdf", None, "End it in .html"),
        (result / "report.html", None, "would be lost"),
    ):
        with pytest.raises(api.InputError, match=message):
            api.compare_sessions(folders, path, person)


def test_numbered_sessions_from_several_childrens_folders_are_no_trend(browser, result, tmp_path):
    for name in ("ana/week1", "ben/week2"):
        copy_of(result, tmp_path / name[4:], input=f"/recordings/{name}/frames.csv")
    assert text_of(browser, api.compare_sessions(tmp_path, tmp_path), "h1") == "2 children"


def test_an_absent_partner_has_no_share_and_unused_answers_are_named(browser, result, tmp_path):
    copy_of(result, tmp_path / "week1")
    answers = result_of(tmp_path / "week2", therapist="_120") / "answers.csv"
    answers.write_text("time_s,person,target\n1,child,screen\n")
    os.utime(answers.with_name("summary.json"), (0, 0))
    path = api.compare_sessions(tmp_path, tmp_path)
    flags, second = text_of(browser, path, ".flags", "#targets tbody tr >> nth=1")
    assert "week2: These figures lack the latest answers" in flags
    assert second.split().count("–") == 1
