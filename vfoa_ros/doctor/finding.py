"""The outcome of one check."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    subject: str
    verdict: Literal["ok", "warning", "problem"]
    text: str
