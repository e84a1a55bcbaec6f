"""The console's state on a clock of its own. test/nodes has it on the real graph."""

import pytest
from support.study import person_looking

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.records import Mark, Person, Snapshot
from vfoa_ros.core.scene import Scene
from vfoa_ros.pages.console.alarms import Alarm
from vfoa_ros.pages.console.console import Console

CHILD, THERAPIST = person_looking("child", "r"), person_looking("therapist", "c")
RECORDER = {"recorded_s": "5"}


class Session:
    def __init__(self, records=False):
        self.now_s, self.marks = 100.0, []
        scene = Scene(people={"therapist": {}, "child": {}})
        self.console = Console(self, scene, records, lambda: self.now_s)
        self.state = self.console.state()

    def run(self, seconds, *people, target="robot", alerts=(), recorder=None):
        for _ in range(10 * seconds):
            self.now_s += 0.1
            if people:
                fixations = {p.name: target for p in people if p.gaze is not None}
                self.console.on_frame(Snapshot(0, people, alerts=alerts), fixations)
            if recorder:
                self.console.on_report("recorder", "problem/disk" in recorder, recorder)
            self.state = self.console.state()
        return [alarm.title for alarm in self.state["alarms"]]

    def picture(self, stamp_ns):
        return None

    def camera_now_ns(self):
        return 7 * 10**9

    def send_mark(self, mark):
        self.marks.append(mark)


def test_the_last_minute_and_its_measured_share():
    session = Session()
    session.run(30, CHILD, THERAPIST, target="screen")
    session.run(15, person_looking("child", "?"), THERAPIST)
    session.run(15)
    assert session.run(30, CHILD, THERAPIST) == []
    child = session.state["people"][0]
    assert (child["target"], child["measured"]) == ("robot", pytest.approx(0.5, abs=0.01))
    assert [look[2] for look in child["looks"]][-2:] == ["unseen", "robot"]
    assert child["looks"][-1][:2] == pytest.approx((-30, 0), abs=0.11)


@pytest.mark.parametrize(
    ("people", "title"),
    [
        ((), "No frames are arriving from the camera"),
        ((person_looking("child", "?"), THERAPIST), "child cannot be measured"),
        ((Person("child"), THERAPIST), "child cannot be measured"),
        ((CHILD, Person("person_3", THERAPIST.position)), "Nobody has the role of therapist"),
    ],
)
def test_an_alarm_waits_out_a_hiccup_and_ends_with_its_cause(people, title):
    session = Session()
    assert session.run(5, CHILD, THERAPIST) == session.run(1, *people) == []
    assert session.run(5, *people) == [title]
    assert session.run(1, CHILD, THERAPIST) == []


def test_a_role_that_nobody_fills_today_is_loud_only_at_first():
    session = Session()
    for seconds, is_urgent in [(6, True), (15, False)]:
        assert session.run(seconds, CHILD) == ["Nobody has the role of therapist"]
        assert session.state["alarms"][0].is_urgent == is_urgent


def test_a_bump_stays_on_the_page_long_enough_to_be_read():
    session = Session()
    session.run(1, CHILD, THERAPIST, alerts=("The camera moved.",))
    assert session.run(10, CHILD, THERAPIST) == ["The camera moved"]
    assert session.run(10, CHILD, THERAPIST) == []


def test_an_alert_that_lasts_stops_being_loud():
    session = Session()
    session.run(20, CHILD, THERAPIST, alerts=("The bear is lost. Draw it again.",))
    assert session.state["alarms"] == [Alarm("The bear is lost", "Draw it again.", is_urgent=False)]


def test_recording_is_claimed_only_while_the_recorder_writes():
    session = Session(records=True)
    assert session.run(5, CHILD, THERAPIST, recorder=RECORDER) == []
    assert session.state["recording"] == RECORDER
    full = RECORDER | {"problem/disk": "No space left."}
    for recorder, title in [
        (full, "The disk is full"),
        (None, "The session is not being recorded"),
    ]:
        assert session.run(4, CHILD, THERAPIST, recorder=recorder) == [title]
        assert session.state["recording"] is None


def test_an_answer_allows_for_the_reaction_time_and_needs_frames():
    session = Session()
    with pytest.raises(InputError, match="no frame"):
        session.console.answer("child", "robot")
    session.run(1, CHILD)
    session.console.answer("child", "robot")
    assert session.marks == [Mark(6_500_000_000, "answer", "", "child", "robot")]
