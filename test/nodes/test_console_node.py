"""The console in Chromium, on real graphs over real DDS."""

import re
import time

import pytest
from playwright.sync_api import expect
from support.browser import badly_placed_labels, chromium, open_page, overflows
from support.ros import PATIENCE_S, Lab, seconds, wait_for

from vfoa_ros import msg

CONSOLE = ("--console", "console_browser:=false")
expect.set_options(timeout=1000 * PATIENCE_S)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def link_of(graph):
    return wait_for(lambda: re.search(r"http://\S+(?=\n)", graph.log), "the link")[0]


def listens(lab, topic):
    readers = lab.node.get_subscriptions_info_by_topic(topic)
    return any(reader.node_name == "vfoa_console" for reader in readers)


def test_an_operator_runs_a_simulated_session_through_a_reload_and_a_restart(browser, tmp_path):
    with Lab() as lab:
        marks = lab.listen(msg.Mark, "/vfoa/marks")
        graph = lab.run("--source", "sim", "--record", tmp_path / "week", *CONSOLE)
        link = link_of(graph)
        wait_for(lambda: listens(lab, "/vfoa/marks_history"), "the console")
        assert not listens(lab, "/vfoa/room")

        with open_page(browser, link, width=1024, height=768) as page:
            expect(page.locator("#recording")).to_contain_text("● Recording")
            expect(page.locator(".person").first).to_contain_text("child looks")
            expect(page.locator("#top text")).to_contain_text(["camera", "robot", "child"])
            assert badly_placed_labels(page, "#top") == []

            page.fill("#phase-name", "play <1>")
            page.keyboard.press("Enter")
            expect(page.locator("#phase")).to_have_text("Phase: play <1>")
            page.locator("#prompts").get_by_role("button", name="robot").dblclick()
            before_s = time.time()
            page.keyboard.press("0")
            answer = wait_for(lambda: [m for m in marks if m.kind == "answer"], "the answer")[0]
            assert (answer.person, answer.target) == ("child", "elsewhere")
            assert before_s - 0.6 < seconds(answer.header.stamp) < time.time() - 0.5
            own = [m.target for m in marks if m.label == "Look at robot"]
            assert own == ["robot"]
            page.keyboard.press("x")
            expect(page.locator("#status.problem")).to_contain_text("Not swapped")

            page.reload()
            expect(page.locator("#log")).to_contain_text("child looked at elsewhere")
            phase = page.inner_text("#phase")
            graph.node("console").kill()
            expect(page.locator("#alarms")).to_contain_text("No connection")
            expect(page.locator("#recording")).to_contain_text("● Recording")
            expect(page.locator("#phase")).to_have_text(phase)
            for width in (768, 390):
                page.set_viewport_size({"width": width, "height": 1024})
                assert not overflows(page)

        wait_for(lambda: not listens(lab, "/vfoa/room"), "the console to let go")
        assert graph.interrupt() == 0
    assert "answer" in (tmp_path / "week" / "marks.csv").read_text()


def test_the_camera_shows_roles_swap_and_a_stall_is_an_alarm(browser, triad):
    with Lab() as lab:
        rooms = lab.listen(msg.Snapshot, "/vfoa/room")
        scene = ("--scene", triad / "scene.yaml")
        graph = lab.run("--source", triad, *scene, "loop:=true", "single_process:=true", *CONSOLE)

        def child_is(side):
            people = rooms[-1].people if rooms else ()
            return any(p.name == "child" and side * p.position.x > 0 for p in people)

        with open_page(browser, link_of(graph)) as page:
            expect(page.locator("#image")).to_have_attribute("href", re.compile("^data:image"))
            expect(page.locator("#recording")).to_have_text("Not recording")
            wait_for(lambda: child_is(-1), "the child on the left")
            page.keyboard.press("x")
            wait_for(lambda: child_is(1), "the child on the right")
            graph.node("all_in_one").suspend()  # Until the supervisor notices, and replaces it.
            expect(page.locator("#alarms")).to_contain_text("No frames are arriving")
