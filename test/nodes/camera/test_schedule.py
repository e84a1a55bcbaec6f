import time

from vfoa_ros.nodes.camera.schedule import Schedule

MS = 1_000_000


def test_late_frames_catch_up_at_twice_their_pace_and_the_schedule_never_slips(monkeypatch):
    now_ns = 0
    monkeypatch.setattr(time, "monotonic_ns", lambda: now_ns)
    schedule, last_ns, sent_ns, sent = Schedule(0, 0), 0, 0, []
    for position_ns in range(0, 400 * MS, 40 * MS):
        now_ns += 100 * MS * (position_ns == 80 * MS)  # A hold-up.
        now_ns += max(0, round(1e9 * schedule.wait_s(position_ns, last_ns, sent_ns)))
        last_ns, sent_ns = position_ns, schedule.position_ns()
        sent.append(now_ns // MS)
    assert sent == [0, 40, 140, 160, 180, 200, 240, 280, 320, 360]


def test_far_behind_only_some_images_are_sent(monkeypatch):
    monkeypatch.setattr(time, "monotonic_ns", lambda: 2000 * MS)
    schedule = Schedule(0, 0)
    assert [schedule.skips(ms * MS, 0) for ms in (0, 40, 160)] == [False, True, False]
    assert not schedule.skips(1640 * MS, 1600 * MS)
