"""The words by which coders mark a tier or a behaviour as being about gaze."""

import re

_GAZE = re.compile(
    r"(?<![^\W_])(?:gaz(?:e|es|ing)|look(?:s|ing)?|attention|focus|vfoa)"
    r"(?:[ _-](?:at|to|towards?|on|target|direction))?(?![^\W_])",
    re.IGNORECASE,
)


def is_about_gaze(text: str) -> bool:
    return _GAZE.search(text) is not None


def without_gaze_words(text: str) -> str:
    """`child_gaze` becomes `child`, and `Looks at robot` becomes `robot`. `gaze` becomes empty."""
    return _GAZE.sub("", text).strip(" _-@:./()") if is_about_gaze(text) else text
