"""The sessions that `vfoa report` compares: whose they are, whom they show, and their order."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from pathlib import PurePath
from statistics import median

from vfoa_ros.core.errors import InputError, suggestion
from vfoa_ros.core.records import ELSEWHERE
from vfoa_ros.study.report.figures import MIN_MEASURED_S, Entry, Share
from vfoa_ros.study.report.finding import natural_order
from vfoa_ros.study.report.page import TargetGroup
from vfoa_ros.study.report.wording import recorded_at, session_date
from vfoa_ros.study.results.quality import MIN_OBSERVED_SHARE
from vfoa_ros.study.results.subject import subject_of
from vfoa_ros.study.results.summary_file import Summary

# A bare `s3` may also be a subject's number, so it counts only after another number: `c01_s3`.
_SESSION_NUMBER = re.compile(
    r"(?:(?<![a-z])(?:week|wk|session|sess?|visit|day|month)|(?<=\d)[-_/ ]?s)"
    r"[-_ ]?\d+[a-z]?(?![a-z\d])",
    re.IGNORECASE,
)
_SEPARATORS = "-_/. "
_FALSE_START_SHARE = 0.1
"""Of the usual length of the child's sessions."""


@dataclass(frozen=True, eq=False)
class ReportedSession:
    name: str
    summary: Summary
    person: str | None = None
    is_false_start: bool = False

    @property
    def entry(self) -> Entry | None:
        """The person's figures, or None if their gaze was never measured."""
        entry = self.summary["people"].get(self.person)
        return entry if entry and entry["observed_s"] else None

    @property
    def present(self) -> set[str]:
        """What the person could look at, without passers-by."""
        seen = [
            name
            for name in self.summary["main_people"]
            if (entry := self.summary["people"][name])["observed_s"] or entry["lost_no_direction_s"]
        ]
        return {*self.summary["targets"], *seen} - {self.person}

    def share(self, group: TargetGroup) -> Share | None:
        """None also for a partner who was never seen, which must not read as 0%."""
        share = None if self.is_too_short else group.share(self.entry)
        was_there = group.name == ELSEWHERE or self.present.intersection(group.members)
        return share if share and (share.estimate or was_there) else None

    @property
    def date(self) -> date | None:
        return session_date(self.summary)

    @property
    def has_ranges(self) -> bool:
        return bool(self.summary["advice"])

    @property
    def is_too_short(self) -> bool:
        return not self.entry or self.entry["observed_s"] < MIN_MEASURED_S or self.is_false_start

    @property
    def is_poor(self) -> bool:
        """Too little was measured, and no answers make up for it."""
        if self.entry is None or self.is_too_short:
            return True
        is_usable = self.summary["advice"].get(self.person, {}).get("usable")
        return self.entry["observed_share"] < MIN_OBSERVED_SHARE and not is_usable


@dataclass(frozen=True, eq=False)
class SessionSeries:
    """One child's sessions, or those of which nothing says whose they are."""

    child: str | None
    """None if unknown, and empty for one child whose name nothing gives."""
    is_stated: bool
    """Whether the user said whose they are. Otherwise the folders' names suggest it."""
    sessions: list[ReportedSession]
    order: str

    @property
    def group(self) -> str | None:
        groups = dict.fromkeys(s.summary["session"].get("group") for s in self.sessions)
        return " / ".join(filter(None, groups)) or None


def session_series(
    summaries: dict[str, Summary], person: str | None, child: str | None
) -> list[SessionSeries]:
    """`summaries` are by session name. `child` picks a child, or names the unassigned sessions'."""
    sessions = [ReportedSession(name, _upgraded(summary)) for name, summary in summaries.items()]
    everybody = {name.casefold(): name for each in summaries.values() for name in each["people"]}
    if not any(entry["observed_s"] for s in summaries.values() for entry in s["people"].values()):
        raise InputError("Nobody's gaze was measured in these results. Name other results.")
    if person and person.casefold() not in everybody:
        hint = suggestion(person, everybody.values())
        raise InputError(f"'{person}' is in none of the results. {hint}")
    by_child = _by_child(sessions)
    if child:
        by_child = {child: _sessions_of(child, by_child)}
    series = []
    for name, own in by_child.items():
        is_stated = bool(child) or all(s.summary["session"].get("child") for s in own)
        ordered, order = _in_order(_with_person(own, person, is_one_child=name is not None))
        series.append(SessionSeries(name, is_stated, ordered, order))
    return sorted(
        series, key=lambda s: (s.child is None, s.group or "", natural_order(s.child or ""))
    )


def _upgraded(summary: Summary) -> Summary:
    """Adds what the summaries of 0.1.0 lack, as far as it can be worked out."""
    if "unverified" in summary:
        return summary
    shares = {name: entry["observed_share"] or 0.0 for name, entry in summary["people"].items()}
    for entry in summary["people"].values():
        for target, row in entry["targets"].items():
            row["mutual_gaze_observed_s"] = entry["observed_s"] * shares.get(target, 0.0)
        together_s = max(row["mutual_gaze_observed_s"] for row in entry["targets"].values())
        entry["joint_attention_observed_s"] = together_s * (len(entry["targets"]) > 2)
    return {"session": {}} | summary | {"advice": {}, "about": subject_of(summary)}


def _by_child(sessions: Sequence[ReportedSession]) -> dict[str | None, list[ReportedSession]]:
    suggested = _children_by_name([session.name for session in sessions])
    if "" in suggested and (by_folder := _children_by_folder(sessions)):
        suggested = [name or folder for name, folder in zip(suggested, by_folder, strict=True)]
    stated = [session.summary["session"].get("child") for session in sessions]
    aliases: dict[str | None, set[str | None]] = {}
    for by_name, child in zip(suggested, stated, strict=True):
        if child and by_name is not None:
            aliases.setdefault(by_name, set()).add(child)
    spelling: dict[str, str] = {}
    by_child: dict[str | None, list[ReportedSession]] = {}
    for session, by_name, child in zip(sessions, suggested, stated, strict=True):
        if not child:
            # `ana_week1` joins `ana_week2`, under whatever name that one gives her.
            candidates = aliases.get(by_name) or {by_name}
            child = next(iter(candidates)) if len(candidates) == 1 else None
        child = child and spelling.setdefault(child.casefold(), child)
        by_child.setdefault(child, []).append(session)
    return by_child


def _children_by_name(names: Sequence[str]) -> list[str | None]:
    """`ana_week1` and `week1_ana` are Ana's, and `week1` is of a child without a name."""
    numbers = [_SESSION_NUMBER.search(name) for name in names]
    around = [
        (name[: found.start()].strip(_SEPARATORS), name[found.end() :].strip(_SEPARATORS))
        for name, found in zip(names, numbers, strict=True)
        if found
    ]
    if len(around) < len(names):
        return [None] * len(names)
    # What follows the number in only some names is a remark, as in `week4_again`.
    ends_count = all(after for _, after in around)
    return ["_".join(filter(None, (before, after * ends_count))) for before, after in around]


def _children_by_folder(sessions: Sequence[ReportedSession]) -> list[str]:
    """The results `week1` and `week2` may be of `ana/week1` and `ben/week2`. Empty if not so."""
    homes = []
    for session in sessions:
        path = PurePath(session.summary["input"])
        numbered = (each for each in (path, path.parent) if _SESSION_NUMBER.search(each.name))
        homes.append(next(numbered, PurePath()).parent)
    are_siblings = len({home.parent for home in homes}) == 1 < len(set(homes))
    return [home.name for home in homes] if are_siblings else []


def _sessions_of(
    child: str, by_child: dict[str | None, list[ReportedSession]]
) -> list[ReportedSession]:
    named = {name.casefold(): own for name, own in by_child.items() if name}
    if child.casefold() in named:
        return named[child.casefold()]
    sessions = [session for own in by_child.values() for session in own]
    if len(named) > 1 or any(session.summary["session"].get("child") for session in sessions):
        hint = suggestion(child, filter(None, by_child))
        raise InputError(f"None of these sessions is of '{child}'. {hint}")
    return sessions


def _with_person(
    sessions: Sequence[ReportedSession], person: str | None, is_one_child: bool
) -> list[ReportedSession]:
    # In a session that missed the child, the report would otherwise turn to the therapist.
    subjects = Counter(session.summary["about"] for session in sessions if session.summary["about"])
    usual = max(subjects, key=lambda n: (n.casefold() == "child", subjects[n]), default=None)
    usual_length_s = median(session.summary["duration_s"] for session in sessions)
    chosen = []
    for session in sessions:
        summary = session.summary
        own = (
            summary["about"]
            if "about" in summary["settings"]["scene"] or not is_one_child
            else usual
        )
        wanted = person or own or ""
        name = next((n for n in summary["people"] if n.casefold() == wanted.casefold()), wanted)
        is_false_start = (
            is_one_child and summary["duration_s"] < _FALSE_START_SHARE * usual_length_s
        )
        chosen.append(replace(session, person=name or None, is_false_start=is_false_start))
    return chosen


def _in_order(sessions: Sequence[ReportedSession]) -> tuple[list[ReportedSession], str]:
    """With the rule in words."""
    by_name = sorted(sessions, key=lambda session: natural_order(session.name))
    if all(session.date for session in sessions):
        if all(recorded_at(session.summary) for session in sessions):
            by_name.sort(key=lambda session: recorded_at(session.summary) or datetime.min)
        return sorted(by_name, key=lambda session: session.date or date.min), "in order of date"
    if all(re.search("[0-9]", session.name) for session in sessions):
        return by_name, "in natural order of their names, since not all have a date"
    return list(sessions), "in the order given, since not all have a date or a number"
