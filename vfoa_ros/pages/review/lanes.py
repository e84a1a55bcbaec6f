"""The page's timeline: each person's looks, and the prompts."""

from typing import TYPE_CHECKING

import numpy as np

from vfoa_ros.attention.frame_time import frame_spans
from vfoa_ros.attention.spans import Spans
from vfoa_ros.attention.trials import DEFAULT_WINDOW_S
from vfoa_ros.core.timeline import FocusSeries
from vfoa_ros.pages.server import Reply

if TYPE_CHECKING:
    from vfoa_ros.study.review import ReviewSession


def lanes_of(session: "ReviewSession", people: list[str]) -> Reply:
    timeline, focus = session.timeline, session.focus()
    frames = frame_spans(timeline.time_s)
    prompts = [
        {
            "time_s": (time_s := (mark.stamp_ns - timeline.start_ns) / 1e9),
            "end_s": time_s + (mark.window_s or DEFAULT_WINDOW_S),
            **{key: getattr(mark, key) for key in ("label", "person", "target")},
        }
        for mark in sorted(session.marks, key=lambda mark: mark.stamp_ns)
        if mark.kind == "prompt"
    ]
    return {
        "duration_s": round(float(frames[-1, 1]), 3),
        "looks": {
            name: _looks(frames[timeline.people[name].frames], focus[name])
            for name in people
            if name in focus
        },
        "prompts": [prompt for prompt in prompts if 0 <= prompt["time_s"] < frames[-1, 1]],
    }


def _looks(rows: Spans, focus: FocusSeries) -> list[tuple[float, float, str]]:
    """Start, end and target of each run of rows. Rounded down, so that it keeps its first row."""
    target, rows = focus.target, np.floor(rows * 1000 + 1e-6) / 1000
    changes = (target[1:] != target[:-1]) | (rows[1:, 0] > rows[:-1, 1] + 0.002)
    first = np.flatnonzero(np.append(True, changes))
    last = np.append(first[1:], len(rows)) - 1
    return list(zip(rows[first, 0].tolist(), rows[last, 1].tolist(), target[first], strict=True))
