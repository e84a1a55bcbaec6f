"""Times and dates as people write and read them."""

import datetime
import re
from contextlib import suppress

_CLOCK = re.compile(r"(?:(\d{1,4}):)?(\d{1,4}):([0-5]?\d(?:[.,]\d+)?)", re.ASCII)
_MORNING = re.compile(r"(0?[1-9]|1[0-2])(:[0-9]{2}:[0-9.]+)\s?AM", re.IGNORECASE)
_YEAR_FIRST = re.compile(r"\d{4}")
_DOTTED = re.compile(r"\d{1,2}\. ?\d{1,2}\. ?\d+")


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


def parse_date(text: str, day_first: bool) -> datetime.date | None:
    """None unless it is a whole date. `day_first` settles one such as 03/04/2025."""
    from dateutil.parser import parse

    def read(default: datetime.datetime) -> datetime.date:
        moment: datetime.datetime = parse(text, dayfirst=day_first, default=default, ignoretz=True)
        return moment.date()

    if _YEAR_FIRST.match(text) or _DOTTED.fullmatch(text):
        day_first = not _YEAR_FIRST.match(text)
    with suppress(ValueError, OverflowError):
        # Two different defaults show whether the text leaves out the day, the month or the year.
        one, other = read(datetime.datetime(2001, 1, 1)), read(datetime.datetime(2003, 3, 3))
        # The parser falls back on the other order, which would hide a column that mixes the two.
        first = re.match(r"(\d\d?)[/-]\d", text)
        if one == other and (not first or int(first[1]) == (one.day if day_first else one.month)):
            return one
    return None
