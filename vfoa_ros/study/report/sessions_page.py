"""`vfoa report`: one person's sessions over the weeks, after figure 6 of Silva et al."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from vfoa_ros.core.errors import InputError, suggestion
from vfoa_ros.core.files import replacing
from vfoa_ros.study.report.page import Palette, render
from vfoa_ros.study.report.wording import ranked, recorded_at, subject_of
from vfoa_ros.study.results.quality import MIN_OBSERVED_SHARE
from vfoa_ros.study.results.summary_file import SUMMARY, Summary, find_summary, read_summary

_SIGNATURE = b'<meta name="generator" content="vfoa_ros sessions">'
# Without their figures, these take one line however many sessions have them.
_IN_BRIEF = {
    "noisy_gaze": "The measured gaze is unsteady, so looks may often go to the wrong target.",
    "close_targets": "Some targets lie too close together. Each session's own report names them.",
}


@dataclass(frozen=True)
class Session:
    name: str
    recorded_at: datetime | None
    entry: dict[str, Any] | None
    """The person's part of the summary, or None if their gaze was never measured."""
    warnings: list[str]
    simulated: bool
    has_partner: bool
    """Without a second measured gaze, mutual gaze and joint attention are unknown."""

    @property
    def is_poor(self) -> bool:
        return self.entry is None or self.entry["observed_share"] < MIN_OBSERVED_SHARE


def write_sessions_page(results: Sequence[Path], out: Path, person: str | None = None) -> Path:
    """`out` may also be a folder. Returns the page's path."""
    if out.is_dir() or not out.suffix:
        out = out / "sessions.html"
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{out} would hold a web page. End it in .html; a browser prints to PDF.")
    if out.exists():
        with out.open("rb") as file:
            if _SIGNATURE not in file.read(1000):
                raise InputError(f"{out} is another file, and would be lost. Choose another --out.")
    page = sessions_page(results, person)
    with replacing(out) as partial:
        partial.write_text(page, encoding="utf-8")
    return out


def sessions_page(results: Sequence[Path], person: str | None = None) -> str:
    """Sessions go by the time of recording if all have one, and else in the order given."""
    studies = {path: find_summary(path / SUMMARY) or {} for path in results}
    found = (folder for path, study in studies.items() for folder in _results_in(path, study))
    folders = list(dict.fromkeys(Path(os.path.normpath(folder.absolute())) for folder in found))
    if not folders:
        raise InputError("There is no result to compare. Name result folders of `vfoa analyze`.")
    summaries = [read_summary(folder) for folder in folders]
    person = _whom(summaries, person)
    sessions = [
        _session(name, summary, person)
        for name, summary in zip(_session_names(folders), summaries, strict=True)
    ]
    if all(session.recorded_at for session in sessions):
        sessions.sort(key=lambda session: session.recorded_at or datetime.min)
    seconds: Counter[str] = Counter()
    for session in sessions:
        seconds.update({t: row["total_s"] for t, row in ranked(session.entry or {"targets": {}})})
    order = [name for name, _ in seconds.most_common()]
    usual = [*summaries[0]["targets"], *reversed(summaries[0]["main_people"]), *order]
    palette = Palette(sorted(usual, key=lambda name: name not in [person, *order[:7]]))
    groups = palette.groups(order)
    warnings = _warnings(sessions, summaries)
    if failed := [name for study in studies.values() for name in study.get("failed", ())]:
        warnings.insert(0, f"{', '.join(failed)} could not be analysed, and so cannot be shown.")
    return render(
        "sessions.html",
        person=person,
        sessions=sessions,
        groups=groups,
        shares={
            group.name: [s.entry and group.total(s.entry, "share_of_observed") for s in sessions]
            for group in groups
        },
        warnings=warnings,
        versions=sorted({summary["version"] for summary in summaries}),
    )


def _results_in(path: Path, summary: Summary) -> list[Path]:
    """The results of a study or in a plain folder, with week2 before week10; or just the one."""
    names = summary.get("results")
    if not summary:
        names = [file.parent.name for file in path.glob(f"[!.]*/{SUMMARY}")] or None
    if names is None:
        return [path]
    return [path / name for name in sorted(names, key=_natural_order)]


def _natural_order(name: str) -> str:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name)


def _session_names(folders: Sequence[Path]) -> list[str]:
    """The folders' names, or their parents' where those are all that differs."""
    for depth in range(1, min(len(folder.parts) for folder in folders)):
        names = [folder.parts[-depth] for folder in folders]
        if len(set(names)) == len(names):
            return names
    return [f"{folder.parent.name}/{folder.name}" for folder in folders]


def _whom(summaries: Sequence[Summary], person: str | None) -> str:
    known: dict[str, str] = {
        name.casefold(): name for summary in summaries for name in summary["people"]
    }
    person = person or next(filter(None, map(subject_of, summaries)), None)
    if person is None or not known:
        raise InputError("Nobody's gaze was measured in these results. Name other results.")
    if person.casefold() not in known:
        raise InputError(
            f"'{person}' is in none of the results. {suggestion(person, known.values())}"
        )
    return known[person.casefold()]


def _session(name: str, summary: Summary, person: str) -> Session:
    entries = {key.casefold(): entry for key, entry in summary["people"].items()}
    entry = entries.get(person.casefold())
    about_them = ("", person.casefold())
    warnings = [
        _IN_BRIEF.get(flag["code"], flag["message"])
        for flag in summary["flags"]
        if flag["person"].casefold() in about_them
    ]
    if entry is None:
        warnings.append(f"Nobody in this session has the name {person}.")
    measured = entry if entry and entry["observed_s"] else None
    simulated = summary["recording"]["simulated"]
    has_partner = any(other["observed_s"] for other in entries.values() if other is not entry)
    return Session(name, recorded_at(summary), measured, warnings, simulated, has_partner)


def _warnings(sessions: Sequence[Session], summaries: Sequence[Summary]) -> list[str]:
    names_by_warning: dict[str, list[str]] = {}
    for session in sessions:
        for warning in session.warnings:
            names_by_warning.setdefault(warning, []).append(session.name)
    warnings = [f"{', '.join(names)}: {warning}" for warning, names in names_by_warning.items()]
    if differences := _differences(summaries):
        warnings.insert(0, f"The sessions were not measured alike. They differ in: {differences}.")
    return warnings


def _differences(summaries: Sequence[Summary]) -> str:
    facts = {
        "estimator": [(s["settings"]["estimator"], s["settings"]["fitted"]) for s in summaries],
        "live or offline mode": [s["settings"]["causal"] for s in summaries],
        "model weights": [s["weights"] for s in summaries],
        "software version": [s["version"] for s in summaries],
        "targets": [sorted(s["targets"]) for s in summaries],
    }
    return ", ".join(name for name, seen in facts.items() if seen.count(seen[0]) < len(seen))
