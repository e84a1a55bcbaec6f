import time

from vfoa_ros.nodes.camera.frame_gate import MAX_WAIT_S, FrameGate


def test_a_late_reader_gets_only_the_newest_frame():
    gate = FrameGate()
    for frame in "abc":
        gate.put(frame)
    time.sleep(1.1 * MAX_WAIT_S)
    assert [gate.take(0), gate.take(0)] == ["c", None]
    assert gate.dropped == 2


def test_frames_are_dropped_at_the_gate_while_later_stages_are_behind():
    gate = FrameGate()
    gate.answered(0)
    gate.sent(1)
    gate.sent(2)
    gate.put("old")
    gate.put("new")
    assert gate.take(0) == "new"


def test_a_dead_later_stage_does_not_close_the_gate():
    gate = FrameGate()
    gate.answered(0)
    for stamp in range(1, 6):
        gate.put(stamp)
        assert gate.take(0) == stamp
        gate.sent(stamp)
