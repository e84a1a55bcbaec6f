"""The error that users can fix themselves."""

from collections.abc import Iterable
from difflib import get_close_matches

_MAX_LISTED = 30


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy; `vfoa` prints it and exits with 2."""


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence that lists the valid choices, led by the nearest if one is close."""
    names = list(choices)
    listed = f"Choose from: {', '.join(names[:_MAX_LISTED])}{', …' * (len(names) > _MAX_LISTED)}."
    listed = listed if names else "There is none to choose from."
    close = get_close_matches(word.casefold(), names, n=1)
    return f"Did you mean '{close[0]}'? {listed}" if close else listed


def unknown_choice(kind: str, word: str, choices: Iterable[str]) -> InputError:
    return InputError(f"Unknown {kind} '{word}'. {suggestion(word, choices)}")
