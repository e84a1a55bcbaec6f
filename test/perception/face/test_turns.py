from collections import defaultdict

import numpy as np
import pytest

from vfoa_ros.core.records import Person
from vfoa_ros.core.tracks import TrackedPerson, Tracks
from vfoa_ros.perception.face.turns import Turns, is_fresh

MS = 1_000_000


def test_only_the_very_next_frame_at_30_hz_is_fresh():
    assert [is_fresh(100 * MS, ms * MS) for ms in (67, 100, 133, 167)] == [0, 0, 1, 0]


def looked_at(people, stamps_ns):
    """The names of those who do not rest, frame by frame."""
    names = {f"person_{n}" for n in range(people)}
    tracks = tuple(TrackedPerson(Person(name), face=object()) for name in sorted(names))
    turns, seen_ns = Turns(), {}
    for stamp_ns in stamps_ns:
        due = names - turns.resting(Tracks(stamp_ns, tracks), seen_ns)
        seen_ns |= dict.fromkeys(due, stamp_ns)
        yield due


@pytest.mark.parametrize(("people", "at_once"), [(1, 1), (2, 1), (3, 2), (6, 3)])
@pytest.mark.parametrize("rate_hz", [25, 30])
def test_faces_take_turns_and_each_has_every_second_frame(people, at_once, rate_hz):
    first, *later = looked_at(people, [n * 10**9 // rate_hz for n in range(1, 40)])
    assert len(first) == people
    assert max(map(len, later)) == at_once
    frames = defaultdict(list)
    for index, names in enumerate(later):
        for name in names:
            frames[name].append(index)
    assert [set(np.diff(own)) for own in frames.values()] == [{2}] * people


@pytest.mark.parametrize("stamps_ms", [(100, 200, 300), (100, 100, 100), (300, 280, 260)])
def test_nobody_rests_at_a_low_rate_or_when_the_clock_does_not_advance(stamps_ms):
    assert [len(names) for names in looked_at(3, [ms * MS for ms in stamps_ms])] == [3, 3, 3]
