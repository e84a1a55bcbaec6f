"""`vfoa report`: one child over the weeks, after figure 6 of Silva et al., or a cohort."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from vfoa_ros.study.report.figures import Share, asked_for, mean, ranked
from vfoa_ros.study.report.finding import left_out, named_summaries, result_folders
from vfoa_ros.study.report.notices import comparison_notices, outdated_notices
from vfoa_ros.study.report.page import Palette, TargetGroup, render, shown_targets, write_page
from vfoa_ros.study.report.sessions import ReportedSession, SessionSeries, session_series
from vfoa_ros.study.report.trends import is_numbered, trend
from vfoa_ros.study.report.wording import listed

_MAX_PARTNERS = 2


def write_sessions_page(
    results: Sequence[Path], out: Path, person: str | None = None, child: str | None = None
) -> Path:
    """`out` may also be a folder. Returns the page's path."""
    return write_page(out, "sessions", sessions_page(results, person, child))


def sessions_page(results: Sequence[Path], person: str | None, child: str | None) -> str:
    folders = result_folders(results)
    cohort = session_series(named_summaries(results, folders), person, child)
    sessions = [session for series in cohort for session in series.sessions]
    groups = _target_groups(sessions)
    warnings = comparison_notices(sessions)
    if numbered := [session.name for session in sessions if is_numbered(session)]:
        warnings.insert(
            0,
            f"{listed(numbered)}: The people have no names, so the figures may be anybody's, and "
            "no change is claimed. Name them in the scene file.",
        )
    warnings[:0] = outdated_notices(folders)
    if missing := left_out(results, folders):
        warnings.insert(0, f"Left out, for lack of a complete result: {', '.join(missing)}.")
    return render(
        "cohort.html" if len(cohort) > 1 else "weeks.html",
        cohort=cohort,
        sessions=sessions,
        groups=groups,
        trends={series: trend(series, groups) for series in cohort},
        partners=_partners(sessions),
        study_groups=_study_groups(cohort),
        mean_share=_mean_share,
        warnings=warnings,
    )


def _target_groups(sessions: Sequence[ReportedSession]) -> list[TargetGroup]:
    measured = [(session.summary, session.entry) for session in sessions if session.entry]
    order = ranked(*(entry for _, entry in measured))
    asked = set().union(*(asked_for(summary, entry) for summary, entry in measured))
    first = sessions[0]
    usual = [*first.summary["targets"], *reversed(first.summary["main_people"]), *order]
    palette = Palette(usual, [first.person or "", *shown_targets(order, asked)])
    return palette.groups(order, asked)


def _partners(sessions: Sequence[ReportedSession]) -> list[str]:
    """Mutual gaze is shown by partner, so that a visitor cannot stand in for a missing one."""
    counts = Counter(
        name for each in sessions for name in each.summary["main_people"] if name != each.person
    )
    return [name for name, _ in counts.most_common(_MAX_PARTNERS)]


def _study_groups(cohort: Sequence[SessionSeries]) -> dict[str | None, list[SessionSeries]]:
    groups: dict[str | None, list[SessionSeries]] = {}
    for series in cohort:
        if series.child is not None:
            groups.setdefault(series.group, []).append(series)
    return groups


def _mean_share(children: Sequence[SessionSeries], target: TargetGroup) -> Share | None:
    """Every child counts alike, however many sessions they had."""
    return mean(
        mean(session.share(target) for session in child.sessions if not session.is_poor)
        for child in children
    )
