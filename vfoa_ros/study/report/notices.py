"""What a reader must know before comparing sessions."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from vfoa_ros.study.batch.combined import read_outcomes
from vfoa_ros.study.report.finding import short_names
from vfoa_ros.study.report.sessions import ReportedSession
from vfoa_ros.study.report.wording import duration, listed
from vfoa_ros.study.results.quality import TOO_UNCERTAIN
from vfoa_ros.study.results.summary_file import SUMMARY, Summary, lacks_answers

# Without their figures, these take one line however many sessions have them.
_IN_BRIEF = {
    "noisy_gaze": "The measured gaze is unsteady, so looks may often go to the wrong target.",
    "close_targets": "Some targets lie too close together. Each session's own report names them.",
    "little_observed": "The gaze of {person} could be measured for less than half of the time.",
    TOO_UNCERTAIN: "The shares are too uncertain to use. `vfoa review` narrows their ranges.",
}
_OUTDATED = {
    "answers": "These figures lack the latest answers. `vfoa analyze DIR --out DIR` adds them.",
    "failed": "The latest analysis failed, so these are earlier figures.",
    "gone": "The recording no longer exists. Delete the result too, if it must not be kept.",
}
_SETTINGS: dict[str, Callable[[Summary], str]] = {
    "estimator": lambda s: " ".join(filter(None, map(s["settings"].get, ("estimator", "fitted")))),
    "mode": lambda s: "live" if s["settings"]["causal"] else "offline",
    "software version": lambda s: str(s["version"]),
}


def comparison_notices(sessions: Sequence[ReportedSession]) -> list[str]:
    """Each notice once, led by the sessions that it is about."""
    about: dict[str, list[ReportedSession]] = {}
    usual = set().union(*(session.present for session in sessions))
    for session in sessions:
        for notice in dict.fromkeys(_own_notices(session, usual)):
            about.setdefault(notice, []).append(session)
    notices = [f"{_named(some, sessions)}: {notice}" for notice, some in about.items()]
    return [*_differences(sessions), *notices]


def outdated_notices(folders: Sequence[Path]) -> list[str]:
    """On results that are behind their answers, or that their study no longer counts."""
    statuses = {
        study / outcome.recording: outcome.status
        for study in {folder.parent for folder in folders}
        if (study / SUMMARY).is_file()
        for outcome in read_outcomes(study)
    }
    about: dict[str, list[str]] = {}
    for folder, name in zip(folders, short_names(folders), strict=True):
        if notice := _OUTDATED.get(
            "answers" if lacks_answers(folder) else statuses.get(folder, "")
        ):
            about.setdefault(notice, []).append(name)
    return [f"{listed(names)}: {notice}" for notice, names in about.items()]


def _own_notices(session: ReportedSession, usual: set[str]) -> Iterator[str]:
    summary = session.summary
    if session.person not in summary["people"]:
        yield f"Nobody has the name {session.person}." if session.person else "Nobody was seen."
        return
    if session.entry and session.is_too_short:
        yield f"Only {duration(session.entry['observed_s'])} was measured, too little to compare."
    if not session.has_ranges:
        yield (
            f"Unverified. Version {summary['version']} gave no ranges, and its shares can be far "
            "off. `vfoa analyze FOLDER --out FOLDER` adds them."
        )
    if missing := usual - session.present - {session.person}:
        yield f"Without {listed(sorted(missing))}, which changes the other shares too."
    for flag in summary["flags"]:
        # A partner who was hardly measured explains a missing figure of mutual gaze.
        is_of_partner = flag["code"] == "little_observed" and flag["person"] in session.present
        if is_of_partner or flag["person"] in ("", session.person):
            brief = _IN_BRIEF.get(flag["code"])
            yield brief.format(person=flag["person"]) if brief else flag["message"]


def _differences(sessions: Sequence[ReportedSession]) -> Iterator[str]:
    for setting, value_in in _SETTINGS.items():
        by_value: dict[str, list[ReportedSession]] = {}
        for session in sessions:
            by_value.setdefault(value_in(session.summary), []).append(session)
        if len(by_value) > 1:
            uses = (f"{value} in {_named(some, sessions)}" for value, some in by_value.items())
            yield f"The {setting} differs: {'; '.join(uses)}."
    by_input: dict[str, list[str]] = {}
    for session in sessions:
        by_input.setdefault(session.summary["input"], []).append(session.name)
    for path, names in by_input.items():
        if path and len(names) > 1:
            yield f"{listed(names)} were made from the same recording."
    first = sessions[0]
    if others := [s for s in sessions if s.summary["weights"] != first.summary["weights"]]:
        yield f"The model weights of {_named(others, sessions)} differ from those of {first.name}."


def _named(some: Sequence[ReportedSession], sessions: Sequence[ReportedSession]) -> str:
    return "All sessions" if len(some) == len(sessions) > 1 else listed(s.name for s in some)
