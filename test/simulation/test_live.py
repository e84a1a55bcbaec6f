from itertools import islice

import pytest

from vfoa_ros.attention.trials import Prompt, PromptOutcome, PromptScorer
from vfoa_ros.core.geometry import angle_deg
from vfoa_ros.core.records import Mark
from vfoa_ros.core.scene import Scene
from vfoa_ros.simulation.live import LiveSimulation


def looked_at(snapshot):
    child, places = snapshot.people[0], snapshot.places
    if child.gaze is None:
        return "unseen"
    eyes = places.pop("child")
    error, name = min((angle_deg(child.gaze, at - eyes), name) for name, at in places.items())
    return name if error < 18 else "elsewhere"


def response(rate, delay_s, at_s):
    simulation, scorer = LiveSimulation(Scene(), 0, rate, delay_s), PromptScorer()
    stream = islice(simulation, round(at_s * 30), None)
    first = next(stream)
    target = "therapist" if looked_at(first) == "screen" else "screen"
    mark = Mark(first.stamp_ns, "prompt", "", "child", target, prompter="robot")
    simulation.prompt(mark)
    scorer.add(Prompt.from_mark(mark, at_s, []))
    for snapshot in stream:
        for decided in scorer.step(snapshot.stamp_ns, {"child": looked_at(snapshot)}).values():
            return decided
    raise AssertionError("the stream is endless")


# The stream is made a minute at a time.
@pytest.mark.parametrize(("delay_s", "at_s"), [(0.5, 4), (2.0, 59)])
def test_the_child_responds_after_the_chosen_delay_and_looks_back(delay_s, at_s):
    outcome, latency_s, looked_back = response(1.0, delay_s, at_s)
    assert (outcome, looked_back) == (PromptOutcome.RESPONDED, True)
    assert latency_s == pytest.approx(delay_s, abs=0.15)


@pytest.mark.parametrize("at_s", [1, 4, 12])
def test_a_child_who_does_not_respond_stays_off_the_target(at_s):
    assert response(0.0, 1.0, at_s).outcome is PromptOutcome.NO_RESPONSE


def test_a_prompt_with_an_unknown_name_changes_nothing():
    prompted, left_alone = LiveSimulation(Scene(), 0), LiveSimulation(Scene(), 0)
    prompted.prompt(Mark(0, "prompt", "", "child", "moon"))
    for a, b in islice(zip(prompted, left_alone, strict=True), 90):
        assert looked_at(a) == looked_at(b)
