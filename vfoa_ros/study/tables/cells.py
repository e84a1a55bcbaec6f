"""Single cells of a table: numbers, times and names as people and spreadsheets write them."""

import math
import re
import unicodedata
from collections.abc import Iterable

from vfoa_ros.core.clock import parse_clock

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "-nan", "null", "none", "-", "--", "–", "—"}
)
"""Spellings of an unknown value, in lower case."""
NO_LABEL = MISSING - {"none"}
"""Coders write `none` for a look at no target, so it is a name: reported, or renamed."""

_TRUTH = {"true": 1.0, "yes": 1.0, "y": 1.0, "false": 0.0, "no": 0.0, "n": 0.0}
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?P<group>[., '’])\d{3}((?P=group)\d{3})*(?P<rest>.*)")
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def parse_number(text: str, decimal: str) -> float:
    """NaN for a missing value. `decimal` is the mark that the rest of the file uses."""
    text = unicodedata.normalize("NFKC", text).strip().casefold().replace("−", "-")
    if text in MISSING:
        return math.nan
    grouped = _GROUPED.fullmatch(text)
    if grouped and grouped["group"] != decimal:
        if grouped["group"] in ".," and not grouped["rest"]:
            raise ValueError(
                "could have a decimal mark or a thousands separator. "
                "Use one decimal mark throughout, and no thousands separators"
            )
        text = text[: grouped.start("rest")].replace(grouped["group"], "") + grouped["rest"]
    text = text.replace(",", ".")
    if not _NUMBER.fullmatch(text):
        raise ValueError("is not a number. Correct it, or leave the cell empty if it is unknown")
    return float(text)


def parse_seconds(text: str, decimal: str) -> float:
    """Seconds, from a number, h:mm:ss or m:ss."""
    text = text.strip()
    return parse_clock(text) if ":" in text else parse_number(text.removesuffix("s"), decimal)


def parse_flag(text: str, decimal: str) -> float:
    truth = _TRUTH.get(text.strip().casefold())
    try:
        return parse_number(text, decimal) if truth is None else truth
    except ValueError:
        raise ValueError("is neither 0 nor 1. Use those, or an empty cell for unknown") from None


def parse_name(text: str) -> str:
    """The inverse of `as_text`, without stray white space."""
    text = unicodedata.normalize("NFC", text).replace("\xa0", " ").strip()
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def as_text(name: str) -> str:
    """A cell that no spreadsheet runs as a formula."""
    return f"'{name}" if _FORMULA.match(name) else name


def spellings(names: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """One spelling for names that differ only as typing does: the known one, or else the first."""
    exact = dict.fromkeys(known)
    by_fold = {folded(name): name for name in reversed(exact)}
    return {n: n if n in exact else by_fold.setdefault(folded(n), n) for n in names}


def folded(name: str) -> str:
    """Without letter case, full-width letters, doubled spaces or a closing full stop."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".") or name
