"""In Chromium: the waits of `vfoa review` and `vfoa scene` on 45 minutes, and the console's cost.

    python benchmarks/pages.py CLIP WORK_FOLDER

The session repeats the clip and its analysis. Its video has x264's default of a key frame every
250 pictures. It needs ffmpeg, and the packages of the tests.
"""

import re
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

import numpy as np
from support.browser import chromium
from support.ros import Lab, seconds, wait_for

from vfoa_ros import msg
from vfoa_ros.core.timeline import Timeline
from vfoa_ros.inference.registry import create_estimator
from vfoa_ros.study.analysis import analyze_input, analyze_timeline
from vfoa_ros.study.results.writer import write_results

SECONDS, RATE_HZ, TRIES, WATCH_S = 45 * 60, 30, 12, 15


def make_session(clip, work):
    video, piece = work / "session.mp4", work / "piece.mp4"
    encode = ["-r", str(RATE_HZ), "-frames:v", "250", "-an", "-preset", "veryfast"]
    loop = ["ffmpeg", "-v", "error", "-y", "-stream_loop", "-1", "-i"]
    subprocess.run([*loop, clip, *encode, piece], check=True)
    subprocess.run([*loop, piece, "-t", str(SECONDS), "-c", "copy", video], check=True)
    short = analyze_input(piece)
    snapshots = list(short.timeline.snapshots())
    timeline = Timeline.from_snapshots(
        replace(snapshots[frame % len(snapshots)], stamp_ns=frame * 10**9 // RATE_HZ)
        for frame in range(SECONDS * RATE_HZ)
    )
    origin = replace(short.origin, name="session", path=str(video))
    analysis = analyze_timeline(timeline, short.scene, create_estimator(None), origin=origin)
    write_results(analysis, work / "result")


@contextmanager
def opened(browser, *arguments):
    command = [sys.executable, "-m", "vfoa_ros", *arguments, "--no-browser"]
    with browser.new_page() as page, subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            page.goto(next(line for line in process.stdout if line.startswith(b"http")).decode())
            yield page
        finally:
            process.kill()


def wait_ms(page, act, changes, has_picture="overlay.firstChild"):
    """Timed in the page, so that the browser's remote control does not count."""
    return page.evaluate(
        f"""async () => {{
            const [before, start] = [{changes}, performance.now()];
            {act};
            while ({changes} === before || !{has_picture}) await new Promise(requestAnimationFrame);
            return performance.now() - start;
        }}"""
    )


def report(what, milliseconds):
    print(f"{what}: median {statistics.median(milliseconds):.0f} ms, most {max(milliseconds):.0f}")


def time_review(browser, result):
    (result / "answers.csv").unlink(missing_ok=True)
    start = time.perf_counter()
    with opened(browser, "review", result) as page:
        page.locator("#overlay text").first.wait_for(timeout=120_000)
        print(f"review, from the command to the first picture: {time.perf_counter() - start:.2f} s")
        waits = []
        for number in range(TRIES):
            page.wait_for_timeout(2000)  # The coder watches.
            act = f"choices.children[{number % 2}].click()"
            waits.append(wait_ms(page, act, "question.dataset.time"))
        report("review, from an answer to the next question's picture", waits)
        page.click("#to-timeline")
        page.wait_for_timeout(3000)
        waits = []
        for number in range(TRIES):
            page.wait_for_timeout(1000)
            act = f"from.value = {(number * 977.3 + 300) % SECONDS}; to.value = +from.value + 2;"
            act += "to.dispatchEvent(new Event('change', {bubbles: true}))"
            waits.append(wait_ms(page, act, "question.textContent"))
        report("review, a jump", waits)


def time_editor(browser, work):
    with opened(browser, "scene", work / "session.mp4", "--out", work / "scene.yaml") as page:
        page.locator(".face").first.wait_for(timeout=120_000)
        waits = []
        for number in range(TRIES):
            page.wait_for_timeout(1000)
            act = f"time.value = {SECONDS - number * 77.7 - 5}; take.click()"
            waits.append(wait_ms(page, act, "image.getAttribute('href')", "true"))
        report("scene, a late time", waits)


def time_console(browser, video):
    """Closed, open and closed again, so that a drift of the machine shows."""

    def watch(what):
        time.sleep(7)  # For the node to subscribe, or to let go.
        start, busy_s = len(delays), sum(node.cpu_times()[:2])
        time.sleep(WATCH_S)
        cores = (sum(node.cpu_times()[:2]) - busy_s) / WATCH_S
        median, most = np.percentile(delays[start:], [50, 95])
        print(
            f"console {what}: {cores:.3f} cores, {node.memory_full_info().pss / 1e6:.0f} MB; "
            f"/vfoa/attention after {median:.1f} ms, 95% within {most:.1f} ms"
        )

    def on_attention(message):
        delays.append(1000 * (time.time() - seconds(message.header.stamp)))

    delays = []
    with Lab() as lab:
        lab.node.create_subscription(msg.AttentionArray, "/vfoa/attention", on_attention, 10)
        graph = lab.run("--source", video, "--console", "console_browser:=false")
        wait_for(lambda: delays, "results")
        node = graph.node("console")
        watch("closed")
        with browser.new_page() as page:
            page.goto(re.search(r"http://\S+", graph.log)[0])
            watch("open")
        watch("closed")


if __name__ == "__main__":
    clip, work = map(Path, sys.argv[1:])
    work.mkdir(parents=True, exist_ok=True)
    if not (work / "result").exists():
        make_session(clip, work.resolve())
    with chromium() as browser:
        time_review(browser, work / "result")
        time_editor(browser, work)
        time_console(browser, work / "session.mp4")
