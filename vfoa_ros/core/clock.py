"""Times as people write and read them: h:mm:ss."""

import re

_CLOCK = re.compile(r"(?:(\d{1,4}):)?(\d{1,4}):([0-5]?\d(?:[.,]\d+)?)", re.ASCII)
_MORNING = re.compile(r"(0?[1-9]|1[0-2])(:[0-9]{2}:[0-9.]+)\s?AM", re.IGNORECASE)


def clock(seconds: float) -> str:
    """As m:ss, however many the minutes."""
    minutes, rest = divmod(round(abs(seconds)), 60)
    return f"{'-' if seconds < 0 else ''}{minutes}:{rest:02}"


def parse_clock(text: str) -> float:
    """Seconds, from h:mm:ss or m:ss."""
    # A spreadsheet in US English takes 0:01:30 for a time of day, and saves it as 12:01:30 AM.
    if morning := _MORNING.fullmatch(text):
        text = f"{int(morning[1]) % 12}{morning[2]}"
    clock = _CLOCK.fullmatch(text)
    if clock is None:
        raise ValueError("is not a time. Give seconds from the first frame, or h:mm:ss")
    hours, minutes, seconds = clock.groups()
    return round(int(hours or 0) * 3600 + int(minutes) * 60 + float(seconds.replace(",", ".")), 9)
