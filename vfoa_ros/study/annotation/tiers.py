"""Which of a coder's tiers, or columns, says what each person looks at."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from vfoa_ros.core.errors import InputError
from vfoa_ros.study.annotation.gaze_words import is_about_gaze, without_gaze_words

CHECKED_TIER = "checked"
"""In an exported file, the coder marks here what they have watched."""


@dataclass(frozen=True, eq=False)
class Tier:
    name: str
    participant: str = ""
    type: str = ""
    is_filled: bool = True
    is_timed: bool = True

    @property
    def person(self) -> str:
        return self.participant or without_gaze_words(self.name) or self.name

    @property
    def is_about_gaze(self) -> bool:
        return is_about_gaze(f"{self.name} {self.type}")

    @property
    def rank(self) -> tuple[bool, bool, bool]:
        is_namesake = not self.is_about_gaze and self.name.casefold() == self.person.casefold()
        return self.is_about_gaze, is_namesake, self.is_filled


def gaze_tiers(path: Path, tiers: Iterable[Tier]) -> dict[str, Tier]:
    """Of a person's tiers, the one whose name or type says gaze, else the one named after them."""
    candidates = defaultdict(list)
    for tier in tiers:
        holds_labels = tier.is_about_gaze or (tier.is_filled and tier.is_timed)
        if tier.person and holds_labels and tier.name.casefold() != CHECKED_TIER:
            candidates[tier.person].append(tier)
    chosen = {}
    for person, own in candidates.items():
        top = max(tier.rank for tier in own)
        best = [tier for tier in own if tier.rank == top]
        if len(best) > 1 and best[0].is_filled:
            raise InputError(
                f"{path}: the tiers {', '.join(tier.name for tier in best)} could each say what "
                f"'{person}' looks at. Have 'gaze' in the name or type of only one of them, and "
                "save each coder's work in a file of its own."
            )
        chosen[person] = best[0]
    return chosen
