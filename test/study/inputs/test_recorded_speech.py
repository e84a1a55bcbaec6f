import numpy as np
import pytest
from support.bags import START_NS, color, message, write_bag
from support.sound import talk
from support.videos import write_video

from vfoa_ros.core.records import Person, Snapshot, Target
from vfoa_ros.core.scene import Scene
from vfoa_ros.study.inputs.recorded_speech import with_recorded_speech

PEOPLE = {"Zoë": {}, "therapist": {}}
ROBOT = Target("robot", np.array([0, 0, 1.0]), (0.5, 0.5))


def each_second(path, voices, first_ns=0):
    """Who speaks at 0, 1, 2, 3 and 4 s, and the warnings."""
    people, warnings = tuple(map(Person, PEOPLE)), []
    snapshots = (Snapshot(first_ns + second * 10**9, people, (ROBOT,)) for second in range(5))
    results = with_recorded_speech(
        snapshots, path, Scene(people=PEOPLE, voices=voices), warnings.append
    )
    return [
        [one.name for one in (*s.people, *s.targets) if one.speaking] for s in results
    ], warnings


def test_each_channel_of_a_sound_track_is_one_speaker(tmp_path):
    sound = np.column_stack([talk(5, 0.5, 1.5, 48000), talk(5, 2.5, 3.5, 48000, seed=2)])
    path = write_video(tmp_path / "v.mp4", [0, 40], sound=sound)
    voices = {"Zoë": {"channel": 0}, "therapist": {"microphone": "USB", "channel": 1}}
    assert each_second(path, voices) == ([[], ["Zoë"], [], ["therapist"], []], [])


def test_a_silent_film_is_analysed_with_a_warning(tmp_path):
    speakers, (warning,) = each_second(write_video(tmp_path / "v.mp4", [0]), {"Zoë": {}})
    assert speakers == [[]] * 5
    assert "no sound" in warning


@pytest.mark.parametrize("first_ns", [START_NS, 5 * 10**9], ids=["same clock", "camera's clock"])
def test_a_bags_bools_sentences_and_sound(tmp_path, first_ns):
    layout = message("std_msgs/MultiArrayLayout", [], 0)
    blocks = (talk(5, 2.5, 3.5) * 2**15).astype(np.int16).reshape(50, -1)
    timed = [
        (0, "/image", color(0, stamp_ns=first_ns)),
        (0.5, "/lab/vfoa/Zoe/speaking", message("std_msgs/Bool", True)),
        (1.5, "/lab/vfoa/Zoe/speaking", message("std_msgs/Bool", False)),
        (3.5, "/speech", message("std_msgs/String", "Very well done")),
        *(
            (n / 10, "/lab/audio", message("std_msgs/Int16MultiArray", layout, block))
            for n, block in enumerate(blocks, 1)
        ),
    ]
    timed.sort(key=lambda entry: entry[0])
    bag = write_bag(
        tmp_path / "bag", [(topic, START_NS + round(s * 1e9), m) for s, topic, m in timed]
    )
    voices = {"robot": {"text_topic": "/speech"}, "therapist": {"audio_topic": "audio"}}
    assert each_second(bag, voices, first_ns) == ([[], ["Zoë"], [], ["therapist"], ["robot"]], [])
