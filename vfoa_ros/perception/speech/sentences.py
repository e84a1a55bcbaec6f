"""When a robot speaks, estimated from the sentences that it was told to say."""

import re
import unicodedata
from collections import deque
from typing import NamedTuple

# About 160 English words a minute.
_LETTER_S = 0.075
_PAUSE_S = 0.25
_START_DELAY_NS = 200_000_000
_MAX_SENTENCE_S = 300.0

# NAOqi's tags, such as \pau=500\ and \rspd=80\, and animated speech's ^start(gesture).
_TAG = re.compile(r"\\(\w{1,20})(?:=([^\\]{0,200}))?\\")
_GESTURE = re.compile(r"\^\w{1,20}\([^)]{0,200}\)")
_PAUSE = re.compile(r"[,.;:!?]+\s+(?=\w)|[、。，！？](?=\w)")  # noqa: RUF001


def speaking_time_s(text: str) -> float:
    """How long NAOqi's text to speech takes, roughly."""
    # Splitting on a pattern with two groups gives words, tag, value, words, and so on.
    parts = _TAG.split(_GESTURE.sub(" ", text))
    seconds, speed = _words_s(parts[0]), 1.0
    for tag, value, words in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        number = float(value) if value and value.strip().isdecimal() else None
        if tag.lower() == "pau" and number:
            seconds += number / 1000
        elif tag.lower() == "rspd" and number:
            speed = min(max(number / 100, 0.5), 4.0)
        elif tag.lower() == "rst":
            speed = 1.0
        seconds += _words_s(words) / speed
    return min(seconds, _MAX_SENTENCE_S)


def _words_s(words: str) -> float:
    return _LETTER_S * sum(map(_letters, words)) + _PAUSE_S * len(_PAUSE.findall(words))


def _letters(character: str) -> int:
    """A digit is said as a word, and a Chinese, Japanese or Korean character as a syllable."""
    if character.isdecimal():
        return 5
    if not character.isalpha():
        return 0
    return 3 if unicodedata.east_asian_width(character) == "W" else 1


class Sentence(NamedTuple):
    sent_ns: int
    start_ns: int
    end_ns: int


class Sentences:
    """The robot says them one after another."""

    def __init__(self) -> None:
        self._queue: deque[Sentence] = deque(maxlen=256)

    def add(self, text: str, stamp_ns: int) -> None:
        if self._queue and stamp_ns < self._queue[-1].sent_ns:
            self._queue.clear()
        start_ns = stamp_ns + _START_DELAY_NS
        if self._queue:
            start_ns = max(start_ns, self._queue[-1].end_ns)
        end_ns = start_ns + round(speaking_time_s(text) * 1e9)
        self._queue.append(Sentence(stamp_ns, start_ns, end_ns))

    def at(self, stamp_ns: int) -> Sentence | None:
        return next((s for s in self._queue if s.start_ns <= stamp_ns < s.end_ns), None)
