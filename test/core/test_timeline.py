import numpy as np

from vfoa_ros.core.records import Person, Snapshot, Target
from vfoa_ros.core.timeline import Timeline


def test_snapshots_survive_the_trip_through_arrays():
    start = 1_700_000_000 * 10**9
    child = Person(
        "child",
        np.array([0.1, 0.2, 1.5]),
        gaze=np.array([0, 0, -1.0]),
        speaking=False,
        pixel=(3.0, 4.0),
        eye_weight=0.5,
        hands=np.ones(3),
        distance_spread=0.1,
    )
    toy = Target("toy", np.array([0, 0.3, 0.7]), (0.2, 0.1), speaking=True, distance_spread=0.4)
    given = [
        Snapshot(start, (child,)),
        Snapshot(start + 33_333_333, alerts=("The camera moved.",)),
        Snapshot(start + 3600 * 10**9 + 1, (child, Person("visitor")), (toy,)),
    ]
    timeline = Timeline.from_snapshots(given)
    assert timeline.people["child"].frames.tolist() == [0, 2]
    assert repr(list(timeline.snapshots())) == repr(given)


def test_no_snapshots_make_an_empty_timeline():
    assert list(Timeline.from_snapshots([]).snapshots()) == []
