"""The speech stage on a dialogue that espeak-ng speaks.

Usage: python benchmarks/speech.py
"""

import io
import subprocess
import wave

import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.core.records import Person, Snapshot
from vfoa_ros.core.scene import Scene
from vfoa_ros.perception.speech.sentences import speaking_time_s
from vfoa_ros.perception.speech.stage import SOUND_TRACK, SpeechStage

RATE, FRAME = 22050, 735
SENTENCES = [
    "Look at me",
    "Can you show me where the red ball is",
    "Very good, now raise both of your arms",
    "I would like to play the other game again",
    "Hello, my name is Nao and I am 5 years old",
    "What do you see on the screen behind the table",
    "That one is a dog and this one is a little cat",
    "Thank you for playing with me today",
]
NAMES = ("child", "therapist")


def say(text: str, voice: str) -> Array:
    spoken = subprocess.run(
        ["espeak-ng", "-v", voice, "--stdout", text], capture_output=True, check=True
    )
    with wave.open(io.BytesIO(spoken.stdout)) as file:
        samples = np.frombuffer(file.readframes(10**7), "<i2") / 2**15
    loud = np.flatnonzero(np.abs(samples) > 0.01)
    return samples[loud[0] : loud[-1]]


def dialogue(rng: np.random.Generator, seconds: int = 240) -> tuple[Array, Array]:
    """Each speaker's sound, and whether they speak. They take no turns, so they often overlap."""
    sound, truth = np.zeros((2, 2, seconds * RATE))
    for who, voice in enumerate(["en+f4", "en+m3"]):
        spoken, at = [say(text, voice) for text in SENTENCES], 0
        while (at := at + round(rng.uniform(1, 6) * RATE)) < (seconds - 5) * RATE:
            samples = spoken[rng.integers(len(spoken))]
            sound[who, at : at + len(samples)], truth[who, at : at + len(samples)] = samples, 1
            at += len(samples)
    return sound, truth[:, FRAME - 1 :: FRAME]


def heard(channels: Array) -> Array:
    stage = SpeechStage(
        Scene.model_validate({"voices": {n: {"channel": c} for c, n in enumerate(NAMES)}})
    )
    people, results = tuple(map(Person, NAMES)), []
    for index, block in enumerate(channels.T.reshape(-1, FRAME, 2)):
        stage.add_audio(SOUND_TRACK, block, RATE, index * 10**9 // 30)
        snapshot = stage.process(Snapshot((index + 1) * 10**9 // 30, people))
        results.append([bool(person.speaking) for person in snapshot.people])
    return np.array(results).T


def main() -> None:
    rng = np.random.default_rng(0)
    sound, truth = dialogue(rng)
    print("| each microphone hears the other speaker | alone | both | only the other | nobody |")
    print("|---|---|---|---|---|")
    for label, bleed in [("not at all", 0), ("20 dB weaker", 0.1), ("10 dB weaker", 0.316)]:
        # Sound takes 4 ms to the other microphone. The noise is about 25 dB below the voices.
        overheard = bleed * np.roll(sound[::-1], RATE // 250, axis=1)
        result = heard(sound + overheard + rng.normal(0, 0.005, sound.shape))
        cases = [
            (truth == own) & (truth[::-1] == other)
            for own, other in [(1, 0), (1, 1), (0, 1), (0, 0)]
        ]
        print(f"| {label} | " + " | ".join(f"{result[case].mean():.2f}" for case in cases) + " |")
    errors = [speaking_time_s(text) * RATE / len(say(text, "en")) - 1 for text in SENTENCES]
    print(f"\nSentence length against espeak-ng: {min(errors):+.0%} to {max(errors):+.0%}")


if __name__ == "__main__":
    main()
