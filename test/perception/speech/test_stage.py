import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.sound import talk, voice

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.records import Person, Snapshot, Target
from vfoa_ros.core.scene import Scene
from vfoa_ros.perception.speech.sentences import speaking_time_s
from vfoa_ros.perception.speech.stage import SpeechStage

ROBOT = Target("robot", np.array([0, 0, 1.0]), (0.5, 0.5))
SHARED = {"child": {"microphone": "mic"}, "therapist": {"microphone": "mic"}}
LAPELS = {"child": {"microphone": "mic"}, "therapist": {"microphone": "mic", "channel": 1}}
SENTENCE = "Look at me and then show me where the red ball is"


def ns(seconds):
    return round(seconds * 1e9)


def speaking(stage, time_s, child=None, therapist=None):
    """Who speaks, given how far each mouth is open."""
    people = Person("child", mouth_opening=child), Person("therapist", mouth_opening=therapist)
    result = stage.process(Snapshot(ns(time_s), people, (ROBOT,)))
    return {one.name: one.speaking for one in (*result.people, *result.targets)}


def talking(time_s):
    return 0.1 + 0.08 * np.sin(2 * np.pi * 4 * time_s)


def gaping(time_s):
    return 0.4 + 0.005 * np.sin(50 * time_s)


def hidden(_):
    return None


def listen(stage, channels, child=hidden, therapist=hidden, rate=16000):
    """The result for every 40 ms of the sound, by name."""
    samples, block, results = np.column_stack(channels), rate // 25, []
    for index in range(len(samples) // block):
        stage.add_audio("mic", samples[index * block :][:block], rate, ns(index / 25))
        time_s = (index + 1) / 25
        results.append(speaking(stage, time_s, child(time_s), therapist(time_s)))
    return {name: [result[name] for result in results] for name in results[0]}


def test_a_bool_sent_on_change_lasts_a_turn_and_then_expires():
    stage = SpeechStage(Scene())
    stage.set_status("robot", True, ns(1))
    stage.set_status("robot", True, ns(1.5))
    assert [speaking(stage, t)["robot"] for t in (0.9, 1, 12, 17)] == [None, True, True, None]
    stage.set_status("robot", False, ns(20))
    assert [speaking(stage, t)["robot"] for t in (20, 100, 141)] == [False, False, None]


@pytest.mark.parametrize(("period_s", "life_s"), [(0.1, 1), (1, 3)])
def test_a_repeated_bool_expires_soon_after_its_publisher_dies(period_s, life_s):
    stage = SpeechStage(Scene())
    for index in range(11):
        stage.set_status("child", index == 10, ns(index * period_s))
    assert speaking(stage, 10 * period_s + life_s - 0.05)["child"] is True
    assert speaking(stage, 10 * period_s + life_s + 0.05)["child"] is None


def test_a_looped_bag_starts_afresh():
    stage = SpeechStage(Scene())
    stage.set_status("child", True, ns(50))
    stage.add_sentence("robot", SENTENCE, ns(50))
    stage.set_status("child", False, ns(1))
    stage.add_sentence("robot", "Hi", ns(1))
    assert speaking(stage, 51) == {"child": False, "therapist": None, "robot": False}


def test_what_a_snapshot_already_knows_is_kept():
    stage = SpeechStage(Scene())
    stage.set_status("robot", True, 0)
    assert stage.process(Snapshot(0, (Person("child", speaking=True),))).people[0].speaking


def test_sentences_are_said_one_after_another():
    stage = SpeechStage(Scene(voices={"robot": {"text_topic": "/speech"}}))
    assert speaking(stage, 0)["robot"] is False
    stage.add_sentence("robot", SENTENCE, ns(1))
    stage.add_sentence("robot", SENTENCE, ns(1.1))
    assert [speaking(stage, t)["robot"] for t in (1.1, 2, 6, 8)] == [False, True, True, False]


def test_the_controllers_word_outranks_the_estimate():
    stage = SpeechStage(Scene())
    stage.set_status("robot", False, 0)
    stage.add_sentence("robot", SENTENCE, ns(1))
    stage.set_status("robot", False, ns(2.5))
    assert [speaking(stage, t)["robot"] for t in (2, 2.6)] == [True, False]


def test_naoqis_markup_is_obeyed_and_not_said():
    plain = speaking_time_s(SENTENCE)
    assert speaking_time_s(rf"^start(animations/Stand/Hey_1) \vct=80\ {SENTENCE}") == plain
    assert speaking_time_s(rf"\pau=1500\ {SENTENCE}") == pytest.approx(plain + 1.5)
    assert speaking_time_s(rf"\RSPD=50\ {SENTENCE} \rst\ {SENTENCE}") == pytest.approx(3 * plain)


@given(
    st.lists(st.text(max_size=5) | st.sampled_from(["\\", "pau=", "rspd=", "0", "9" * 199, "^a("]))
)
def test_any_text_takes_a_bounded_time(parts):
    assert 0 <= speaking_time_s("".join(parts)) <= 300


@pytest.mark.parametrize(
    ("rate", "dtype", "scale"), [(16000, "f4", 1), (44100, "i2", 2**15), (8000, "i4", 2**31)]
)
def test_a_voice_is_found_on_time_and_expires_with_its_stream(rate, dtype, scale):
    stage = SpeechStage(Scene(voices={"child": {"microphone": "mic"}}))
    heard = listen(stage, [(talk(4, 1, 3, rate) * scale).astype(dtype)], rate=rate)["child"]
    assert set(heard[1:24] + heard[85:]) == {False}
    assert np.mean(heard[28:75]) > 0.9
    assert speaking(stage, 4.6)["child"] is None


def test_noise_a_tone_and_nan_are_no_voice():
    noise = np.random.default_rng(0).normal(0, 0.2, 16000)
    sound = np.concatenate([noise, 0.5 * np.sin(np.arange(16000) / 6), np.full(16000, np.nan)])
    stage = SpeechStage(Scene(voices={"child": {"microphone": "mic"}}))
    assert not any(listen(stage, [sound])["child"])


def test_a_lapel_microphone_that_overhears_the_other_speaker_stays_silent():
    first, second = talk(5, 0.5, 2), talk(5, 3, 4.5, seed=2)
    heard = listen(SpeechStage(Scene(voices=LAPELS)), [first + 0.2 * second, second + 0.2 * first])
    assert all(heard["child"][16:50] + heard["therapist"][79:112])
    assert not any(heard["therapist"][:70] + heard["child"][70:])


def test_a_quiet_speaker_is_heard_while_a_loud_one_speaks():
    quiet, loud = 0.25 * voice(4), voice(4, seed=2)
    alone = listen(SpeechStage(Scene(voices=LAPELS)), [quiet, 0 * loud])
    heard = listen(SpeechStage(Scene(voices=LAPELS)), [quiet, loud])
    assert sum(heard["child"]) > 0.9 * sum(alone["child"]) > 50
    assert all(heard["therapist"][10:])


@pytest.mark.parametrize(
    ("child", "therapist", "expected"),
    [
        (talking, gaping, (True, False)),
        (gaping, talking, (False, True)),
        (talking, talking, (True, True)),
        (gaping, gaping, (None, None)),
        (gaping, hidden, (False, True)),
        (talking, hidden, (True, None)),
        (hidden, hidden, (None, None)),
    ],
)
def test_a_shared_microphone_goes_to_the_mouth_that_moves(child, therapist, expected):
    heard = listen(SpeechStage(Scene(voices=SHARED)), [talk(2, 1, 2)], child, therapist)
    assert (heard["child"][20], heard["therapist"][20]) == (False, False)
    assert (heard["child"][-5], heard["therapist"][-5]) == expected


@pytest.mark.parametrize(("mouth", "expected"), [(gaping, False), (talking, True), (hidden, None)])
def test_the_robots_voice_is_not_given_to_the_child(mouth, expected):
    stage = SpeechStage(Scene(voices={"child": {"microphone": "mic"}}))
    stage.set_status("robot", True, 0)
    assert listen(stage, [voice(1)], mouth)["child"][-1] is expected


def test_a_channel_that_the_input_lacks_is_named():
    with pytest.raises(InputError, match=r"'therapist' channel 1.*count from 0"):
        listen(SpeechStage(Scene(voices=LAPELS)), [voice(0.1)])
