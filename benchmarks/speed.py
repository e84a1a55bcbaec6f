"""Prints every figure of docs/speed.md. Run it on a machine that does nothing else.

python benchmarks/speed.py DATA --work FOLDER [--only video,live,tables,commands]

DATA holds video/ with the clips named below, and head_pose/ with photos. The work folder gets the
peer's environment and about 4 GB of inputs.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import venv
from collections.abc import Iterator
from pathlib import Path

from docs_tables import Row
from speed_inputs import raw_bag, repeated_video, simulated_recording, some_answers

from vfoa_ros.inference.registry import ESTIMATORS

VFOA = [sys.executable, "-m", "vfoa_ros"]
TWO_PEOPLE, OTHER_PEOPLE, SIX_PEOPLE = "father_daughter_toys", "adults_listening", "group_of_six"
_TOYS = """targets:
  pink: {box: [215, 585, 325, 720], moves: true}
  green: {box: [470, 460, 585, 630], moves: true}
"""
# A child's peak memory starts at its parent's, so a small process stands between.
_MEASURE = """
import resource, subprocess, sys, time
began_s = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(time.perf_counter() - began_s, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e3)
"""


def timed(*command: object) -> tuple[float, float]:
    """Seconds and peak megabytes of a whole process."""
    words = [sys.executable, "-c", _MEASURE, *map(str, command)]
    seconds, peak_mb = map(float, subprocess.check_output(words).split())
    return seconds, peak_mb


def toys_scene(work: Path) -> Path:
    (work / "toys.yaml").write_text(_TOYS, encoding="utf-8")
    return work / "toys.yaml"


def peer_python(work: Path) -> Path:
    python = work / "peer/bin/python"
    if not (work / "peer/ready").exists():
        venv.create(work / "peer", with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "mediapipe==0.10.21"], check=True)
        (work / "peer/ready").touch()
    return python


def video_rows(options: argparse.Namespace) -> Iterator[Row]:
    peer = [peer_python(options.work), Path(__file__).with_name("speed_peer.py")]
    analyze = [*VFOA, "analyze", "--force", "--out", options.work / "result"]
    # The first run of each converts models and fills caches.
    short, _ = repeated_video(options.data / f"video/{TWO_PEOPLE}.mp4", 1, options.work)
    timed(*analyze, short)
    timed(*peer, short)
    toys = ["--scene", toys_scene(options.work)]
    for name, flags in [(TWO_PEOPLE, []), (TWO_PEOPLE, toys), (OTHER_PEOPLE, []), (SIX_PEOPLE, [])]:
        video, frames = repeated_video(options.data / f"video/{name}.mp4", 60, options.work)
        commands = [*analyze, video, *flags], [*peer, video]
        pairs = [[timed(*command)[0] for command in commands] for _ in range(options.runs)]
        ours_s, peer_s = map(statistics.median, zip(*pairs, strict=True))
        ratio = statistics.median(theirs / ours for ours, theirs in pairs)
        result = f"{frames / ours_s:.0f} fps; the peer {frames / peer_s:.0f} fps; {ratio:.1f}x"
        yield f"analyze, a minute of {name}{', two moving toys' * bool(flags)}", result


def live_rows(options: argparse.Namespace) -> Iterator[Row]:
    from speed_live import fixation_row, restart_row, stream_row

    def bag(name: str, height: int) -> Path:
        return raw_bag(options.data / f"video/{name}.mp4", height, options.work)

    usual, seconds = bag(TWO_PEOPLE, 720), options.live_seconds
    yield stream_row("720p, two people", usual, seconds)
    yield stream_row("the same in one process", usual, seconds, "--single-process")
    yield stream_row(
        "the same, two moving toys", usual, seconds, "--scene", toys_scene(options.work)
    )
    yield stream_row(f"720p, {OTHER_PEOPLE}", bag(OTHER_PEOPLE, 720), seconds)
    yield stream_row("1080p, two people", bag(TWO_PEOPLE, 1080), seconds)
    yield stream_row(f"720p, {SIX_PEOPLE}", bag(SIX_PEOPLE, 720), seconds)
    yield restart_row(usual)
    if options.labelled:
        yield fixation_row(options.labelled)


def soak_rows(options: argparse.Namespace) -> Iterator[Row]:
    from speed_live import soak_row

    bag = raw_bag(options.data / f"video/{TWO_PEOPLE}.mp4", 720, options.work)
    shutil.rmtree(options.work / "soak", ignore_errors=True)
    yield soak_row(bag, options.work / "soak")


def table_rows(options: argparse.Namespace) -> Iterator[Row]:
    cases = [(30, ["--estimator", name]) for name in ESTIMATORS] + [(30, ["--causal"]), (300, [])]
    for minutes, flags in cases:
        folder = simulated_recording(minutes, options.work)
        out = ["--force", "--out", options.work / f"result_{minutes}"]
        answers = ["--answers", some_answers(folder, 40)]
        seconds, peak_mb = timed(*VFOA, "analyze", folder, *out, *answers, *flags)
        result = f"{seconds:.1f} s, {60 * minutes / seconds:.0f}x real time, {peak_mb:.0f} MB"
        yield f"analyze, {minutes} minutes of frames.csv {' '.join(flags)}".strip(), result


def command_rows(options: argparse.Namespace) -> Iterator[Row]:
    work = options.work
    yield "--help", f"{statistics.median(timed(*VFOA, '--help')[0] for _ in range(9)):.2f} s"
    yield "demo", f"{timed(*VFOA, 'demo', '--out', work / 'demo')[0]:.1f} s"
    photos = sorted((options.data / "head_pose").glob("*.jpg"))
    for count in (1, 200):
        yield f"faces, {count} photos", f"{timed(*VFOA, 'faces', *photos[:count])[0]:.1f} s"
    clip = options.data / f"video/{OTHER_PEOPLE}.mp4"
    for flags in ([], ["--overlay"], ["--schematic"]):
        seconds, _ = timed(*VFOA, "analyze", clip, "--force", "--out", work / "clip", *flags)
        yield " ".join(["analyze, 17 s of video", *flags]), f"{seconds:.1f} s"
    script = f"from vfoa_ros import api; api.analyze({str(clip)!r}).frames"
    yield "the same by the Python API", f"{timed(sys.executable, '-c', script)[0]:.1f} s"
    for minutes in (1, 30):
        folders = [simulated_recording(minutes, work, seed) for seed in range(3)]
        first, study = folders[0], work / f"study_{minutes}"
        script = f"from vfoa_ros import api; api.analyze({str(first)!r}).frames"
        commands = {
            "evaluate": [*VFOA, "evaluate", first, "--labels", first / "labels.csv"],
            "fit, three sessions": [*VFOA, "fit", *folders, "--out", work / "fitted.json"],
            "report, three sessions": [*VFOA, "report", *folders, "--out", work / "sessions.html"],
            "export": [*VFOA, "export", first, "--out", work / "looks.eaf"],
            "analyze, a study of three": [*VFOA, "analyze", *folders, "--force", "--out", study],
            "review --next 12": [*VFOA, "review", first, "--next", 12],
            "Python API, analyze": [sys.executable, "-c", script],
        }
        (work / "looks.eaf").unlink(missing_ok=True)
        for title, command in commands.items():
            yield f"{title} of {minutes} min", f"{timed(*command)[0]:.1f} s"


GROUPS = {
    "video": video_rows,
    "live": live_rows,
    "tables": table_rows,
    "commands": command_rows,
    "soak": soak_rows,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--only", default="video,live,tables,commands", help=f"of {[*GROUPS]}")
    parser.add_argument("--runs", type=int, default=3, help="pairs of runs against the peer")
    parser.add_argument("--live-seconds", type=float, default=30)
    parser.add_argument("--labelled", type=Path, help="a recording folder with a bag and labels")
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Each start would compile its modules again.
    options.work.mkdir(parents=True, exist_ok=True)
    print("| what | result |\n|---|---|")
    for group in options.only.split(","):
        for what, result in GROUPS[group](options):
            print(f"| {what} | {result} |", flush=True)


if __name__ == "__main__":
    main()
