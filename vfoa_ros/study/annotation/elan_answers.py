"""A corrected ELAN file as answers. Our own guesses in it must not pass for a coder's word."""

import hashlib
from pathlib import Path

from vfoa_ros.core.records import UNSEEN, UNSURE, Answer
from vfoa_ros.study.annotation.elan import ElanFile
from vfoa_ros.study.annotation.labels import Labels
from vfoa_ros.study.annotation.rows import LabelRow
from vfoa_ros.study.annotation.tiers import CHECKED_TIER
from vfoa_ros.study.tables.cells import folded

AUTHOR = "vfoa_ros"
GUESSES_PROPERTY = "vfoa_ros:guesses"
"""In the file's header: a digest of each annotation as it was exported."""


def guess_digest(row: LabelRow) -> str:
    times_ms = round(1000 * row.start_s), round(1000 * row.end_s)
    facts = repr((folded(row.person), times_ms, folded(row.target)))
    return hashlib.sha256(facts.encode()).hexdigest()[:10]


def read_elan_answers(path: Path) -> tuple[list[Answer], list[str]]:
    """What a coder added, changed, or left as it was in a checked stretch; and notes."""
    document = ElanFile(path)
    Labels.from_rows(document.rows, path)  # Refuses looks at two things at once.
    stored = document.property(GUESSES_PROPERTY)
    guesses = set((stored or "").split())
    rows, untouched = [], 0
    for row in document.rows:
        if guess_digest(document.as_written(row)) not in guesses:
            rows.append(row)
            continue
        parts = [
            row._replace(start_s=max(row.start_s, start_s), end_s=min(row.end_s, end_s))
            for start_s, end_s in document.checked_spans_s
            if start_s < row.end_s and end_s > row.start_s
        ]
        rows += parts
        untouched += not parts
    notes = []
    if untouched:
        notes.append(
            f"In {path.name}, {untouched} of {len(document.rows)} annotations are as they were "
            "exported, so they do not count as answers. To confirm them, cover what the coder "
            f"has watched with an annotation on the tier '{CHECKED_TIER}'."
        )
    elif stored is None and document.author == AUTHOR:
        notes.append(
            f"{path.name} does not say which annotations were exported and which are the coder's, "
            "so all count as answers. Remove any that the coder has not checked."
        )
    answers = [
        Answer(row.start_s, row.person, UNSURE if row.target == UNSEEN else row.target, row.end_s)
        for row in rows
    ]
    return answers, notes
