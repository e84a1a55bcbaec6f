"""Small recordings for the tests of measures, results and reports."""

import numpy as np
import pandas as pd

from vfoa_ros.core.records import ELSEWHERE, Person, Snapshot
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.timeline import FocusSeries, Timeline
from vfoa_ros.study.analysis import analyze_timeline

LETTERS = {"c": "child", "t": "therapist", "r": "robot", "s": "screen", ".": ELSEWHERE}
PLACES = {
    "child": (-0.5, 0.0, 1.8),
    "therapist": (0.5, 0.0, 1.8),
    "robot": (0.0, 0.3, 0.8),
    "screen": (-1.2, 0.0, 0.8),
    ELSEWHERE: (0.0, -5.0, 1.8),
}
SCENE_TEXT = """\
people: {child: {}, therapist: {}}
targets:
  robot: {position: [0.0, 0.3, 0.8]}
  screen: {position: [-1.2, 0.0, 0.8]}
"""


class Scripted:
    """An estimator that gives a letter a frame: `?` is unseen, `_` out of view, `x` excluded."""

    name = "scripted"

    def __init__(self, scripts):
        self.scripts = scripts

    def run(self, timeline, causal):
        return {person: self._series(person) for person in timeline.people}

    def learned(self):
        return {}

    def _series(self, person):
        names = tuple(name for name in LETTERS.values() if name != person)
        chosen = np.array(
            [names.index(LETTERS[k]) if k in LETTERS else -1 for k in self.scripts[person]]
        )
        probabilities = np.where(chosen[:, None] < 0, np.nan, np.eye(len(names))[chosen])
        excluded = np.array(list(self.scripts[person])) == "x"
        return FocusSeries(names, probabilities, chosen, excluded=excluded)


def person_looking(name, letter):
    if letter == "_":
        return Person(name)
    position = np.array(PLACES[name])
    if letter in "?x":
        return Person(name, position)
    gaze = PLACES[LETTERS[letter]] - position
    return Person(name, position, gaze / np.linalg.norm(gaze))


def scripted_analysis(time_s=None, phases=None, marks=(), **scripts):
    """Frames are a tenth of a second apart, unless `time_s` says otherwise."""
    things = {name: {"position": PLACES[name]} for name in ("robot", "screen")}
    scene = Scene(targets=things, phases=phases or {})
    count = len(next(iter(scripts.values())))
    timeline = Timeline.from_snapshots(
        Snapshot(
            round(time * 1e9),
            tuple(person_looking(name, script[frame]) for name, script in scripts.items()),
            scene.placed_targets(),
        )
        for frame, time in enumerate(np.arange(count) / 10 if time_s is None else time_s)
    )
    return analyze_timeline(timeline, scene, Scripted(scripts), marks=marks)


def scripted_frames(**scripts):
    """An input table at 10 Hz in which people look exactly where their letters say."""
    rows = []
    for name, script in scripts.items():
        for frame, letter in enumerate(script):
            person = person_looking(name, letter)
            vectors = [[np.nan] * 3 if v is None else v for v in (person.position, person.gaze)]
            rows.append([frame / 10, name, *vectors[0], *vectors[1]])
    columns = ["time_s", "person", "x", "y", "z", "gaze_x", "gaze_y", "gaze_z"]
    return pd.DataFrame(rows, columns=columns).round(6)


def write_recording(folder, child="r" * 20 + "t" * 10 + "." * 10, therapist=None, scene=SCENE_TEXT):
    folder.mkdir(parents=True)
    frames = scripted_frames(child=child, therapist=therapist or "c" * len(child))
    frames.to_csv(folder / "frames.csv", index=False)
    (folder / "scene.yaml").write_text(scene, encoding="utf-8")
    return folder


def contents(folder):
    """Every file under a folder, hidden ones too."""
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
