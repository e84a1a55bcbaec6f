"""report.html: one session, on one page that needs nothing else."""

from collections import Counter

from vfoa_ros.attention.trials import SCORED
from vfoa_ros.study.analysis import Analysis
from vfoa_ros.study.report import room_charts
from vfoa_ros.study.report.figures import asked_for, ranked
from vfoa_ros.study.report.map_labels import HEIGHT, WIDTH
from vfoa_ros.study.report.page import Palette, render, shown_targets
from vfoa_ros.study.report.timeline_chart import OUTCOME_WORDS, TimelineChart
from vfoa_ros.study.report.wording import listed, recorded_at, session_date
from vfoa_ros.study.results.quality import MAX_MAIN_PEOPLE, TOO_UNCERTAIN
from vfoa_ros.study.results.summary_file import Summary

_MAX_PEOPLE_IN_WORDS = 3


def session_page(analysis: Analysis, summary: Summary) -> str:
    subject = summary["about"]
    people = sorted(summary["main_people"], key=lambda name: name != subject)[:MAX_MAIN_PEOPLE]
    entries = {name: summary["people"][name] for name in people}
    order = {name: ranked(entry) for name, entry in entries.items() if entry["observed_s"]}
    asked = {name: asked_for(summary, entries[name]) for name in order}
    leading = [
        target for name in list(order)[:1] for target in shown_targets(order[name], asked[name])
    ]
    palette = Palette([*summary["targets"], *reversed(people)], [*people[:1], *leading])
    groups = {name: palette.groups(order[name], asked[name]) for name in order}
    things = sorted(summary["targets"], key=lambda name: name not in leading)
    heat_maps = {name: room_charts.heat_map(analysis, name, order[name]) for name in order}
    warnings, later_warnings = _warnings(summary, is_crowd=len(people) > _MAX_PEOPLE_IN_WORDS)
    return render(
        "session.html",
        summary=summary,
        date=session_date(summary),
        recorded_at=recorded_at(summary),
        warnings=warnings,
        later_warnings=later_warnings,
        subject=subject,
        entries=entries,
        others=people[1:] if len(people) <= _MAX_PEOPLE_IN_WORDS else [],
        groups=groups,
        palette=palette,
        unscored=_unscored_prompts(analysis, subject),
        timeline=TimelineChart(analysis) if groups else None,
        room=room_charts.top_view(analysis, people, things),
        heat_maps={name: chart for name, chart in heat_maps.items() if chart},
        map_size=(WIDTH, HEIGHT),
    )


def _warnings(summary: Summary, is_crowd: bool) -> tuple[list[str], list[str]]:
    """Those for the top of the page, and those for its end."""
    first, last, doubtful = [], [], set()
    for flag in summary["flags"]:
        is_about_another = flag["person"] not in ("", summary["about"])
        # In a crowd, doubts about the others would bury the page.
        if is_crowd and is_about_another:
            last.append(flag["message"])
            doubtful.add(flag["person"])
        elif flag["code"] != TOO_UNCERTAIN:  # That one stands beside the figures.
            first.append(flag["message"])
    if doubtful:
        names = listed(sorted(doubtful))
        first.append(f"The figures of {names} need care. The end of this page says why.")
    return first, last


def _unscored_prompts(analysis: Analysis, person: str | None) -> list[str]:
    prompts = analysis.tables.prompts
    counts = Counter(prompts["outcome"][prompts["person"] == person])
    return [
        f"{words} ({counts[outcome.value]})"
        for outcome, words in OUTCOME_WORDS.items()
        if outcome not in SCORED and counts[outcome.value]
    ]
