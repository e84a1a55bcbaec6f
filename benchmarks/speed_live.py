"""The live rows of the speed benchmark: a real graph, watched by a subscriber in this process."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from docs_tables import Row

from vfoa_ros import msg
from vfoa_ros.sources.opening import open_source
from vfoa_ros.sources.stamps import stamp_ns
from vfoa_ros.study.annotation.labels import read_labels

_WARM_UP_S = 3.0


class Watcher:
    def __init__(self, arguments: list[str]) -> None:
        self.node = rclpy.create_node("benchmark")
        self.frames: list[tuple[float, float, int]] = []
        """Arrival, capture stamp, and how many people were seen."""
        self.starts: list[tuple[float, str, str]] = []
        self.dropped = 0
        self.node.create_subscription(msg.AttentionArray, "/vfoa/attention", self._on_frame, 100)
        self.node.create_subscription(msg.Fixation, "/vfoa/fixations", self._on_fixation, 100)
        self.node.create_subscription(DiagnosticArray, "/diagnostics", self._on_report, 100)
        self._executor = rclpy.executors.SingleThreadedExecutor()
        self._executor.add_node(self.node)
        self.launched_s = time.time()
        command = [sys.executable, "-m", "vfoa_ros", "run", *arguments]
        self.launcher = psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)

    def watch(self, seconds: float) -> None:
        end_s = time.time() + seconds
        while time.time() < end_s and self.launcher.poll() is None:
            self._executor.spin_once(0.1)

    def first_result_after(self, moment_s: float) -> float:
        while not (self.frames and self.frames[-1][1] > moment_s):
            if self.launcher.poll() is not None:
                raise SystemExit(f"This ended early: {' '.join(self.launcher.args)}")
            self.watch(0.01)
        return self.frames[-1][0] - moment_s

    def processes(self) -> list[psutil.Process]:
        return [self.launcher, *self.launcher.children()]

    def cpu_s(self) -> float:
        """Without `capture`, whose reading of a file stands in for a camera's driver."""
        graph = (p for p in self.processes() if p.cmdline()[0] != "vfoa_capture")
        return sum(sum(process.cpu_times()[:2]) for process in graph)

    def memory_mb(self) -> np.ndarray:
        """With shared pages counted once (PSS), and once in every process (RSS)."""
        usage = [process.memory_full_info() for process in self.processes()]
        return np.sum([(one.pss, one.rss) for one in usage], axis=0) / 1e6

    def _on_frame(self, message: Any) -> None:
        seen = sum(person.target != "unseen" for person in message.people)
        self.frames.append((time.time(), stamp_ns(message) / 1e9, seen))

    def _on_fixation(self, message: Any) -> None:
        if message.event == msg.Fixation.START:
            self.starts.append((time.time(), message.person, message.target))

    def _on_report(self, message: Any) -> None:
        for value in message.status[0].values:
            if value.key == "dropped_frames":
                self.dropped = int(value.value)


@contextmanager
def watching(*arguments: object) -> Iterator[Watcher]:
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    rclpy.init()
    watcher = Watcher([str(argument) for argument in arguments])
    try:
        yield watcher
    finally:
        if watcher.launcher.poll() is None:
            watcher.launcher.send_signal(signal.SIGINT)
        watcher.launcher.wait()
        watcher.node.destroy_node()
        rclpy.shutdown()


def stream_row(title: str, bag: Path, seconds: float, *arguments: object) -> Row:
    with watching("--source", bag, "--loop", *arguments) as watcher:
        start_s = watcher.first_result_after(watcher.launched_s)
        watcher.watch(_WARM_UP_S)
        memory_before = watcher.memory_mb()
        watcher.watch(0.5)
        skipped, dropped, cpu_s = len(watcher.frames), watcher.dropped, watcher.cpu_s()
        watcher.watch(seconds)
        cores = (watcher.cpu_s() - cpu_s) / seconds
        arrivals, stamps, seen = np.array(watcher.frames[skipped:]).T
        memory = watcher.memory_mb()
    median, late = 1e3 * np.percentile(arrivals - stamps, [50, 95])
    return f"live, {title}", (
        f"{len(stamps) / seconds:.1f} Hz, {np.median(seen):.0f} seen, "
        f"{watcher.dropped - dropped} dropped; delay {median:.0f} ms, 95% {late:.0f} ms; "
        f"{cores:.2f} cores; PSS {memory_before[0]:.0f} to {memory[0]:.0f} MB "
        f"(summed RSS {memory[1]:.0f}); first result {start_s:.1f} s"
    )


def soak_row(bag: Path, folder: Path) -> Row:
    """Half an hour with the console open in a browser, and a video recorded."""
    sys.path.insert(0, str(Path(__file__).parents[1] / "test"))
    from support.browser import chromium

    extras = ["--record", folder, "record_video:=true", "--console", "console_browser:=false"]
    with watching("--source", bag, "--loop", *extras) as watcher, chromium() as browser:
        link = next(line for line in watcher.launcher.stdout if line.startswith(b"http"))
        browser.new_page().goto(link.decode())
        means_mb = []
        for _ in range(6):
            samples_mb = []
            for _ in range(20):
                watcher.watch(15)
                samples_mb.append(watcher.memory_mb()[0])
            means_mb.append(f"{np.mean(samples_mb):.0f}")
    result = f"PSS {', '.join(means_mb)} MB; {watcher.dropped} dropped, {len(watcher.frames)} not"
    return "live, 720p, with console and video, in steps of five minutes", result


def restart_row(bag: Path) -> Row:
    gaps_s = {}
    with watching("--source", bag, "--loop") as watcher:
        watcher.first_result_after(watcher.launched_s)
        for process in watcher.launcher.children():
            watcher.watch(2)
            name = process.cmdline()[0]
            process.kill()
            gaps_s[name] = watcher.first_result_after(time.time() + 0.05)
    slowest = max(gaps_s, key=gaps_s.__getitem__)
    return "a node killed, to the next result", f"{gaps_s[slowest]:.1f} s at most ({slowest})"


def fixation_row(recording: Path) -> Row:
    """A label starts as the head comes to rest on its target."""
    with watching("--source", recording / "bag", "--scene", recording / "scene.yaml") as watcher:
        watcher.watch(3600)
    # Counted from the end, since a subscriber may meet the graph only after its first frames.
    with open_source(recording / "bag") as source:
        stamps_ns = [frame.stamp_ns for frame in source]
    first_s, delays_ms = watcher.frames[-1][1] - (stamps_ns[-1] - stamps_ns[0]) / 1e9, []
    for look in read_labels(recording / "labels.csv").table.itertuples():
        delays_ms += [
            1e3 * (heard_s - first_s - look.start_s)
            for heard_s, *about in watcher.starts
            if about == [look.person, look.target] and look.start_s < heard_s - first_s < look.end_s
        ][:1]
    result = f"{np.median(delays_ms):.0f} ms, {max(delays_ms):.0f} at most ({len(delays_ms)} looks)"
    return "a gaze shift to its fixation event", result
