"""report.html: one session, on one page that needs nothing else."""

from vfoa_ros.study.analysis import Analysis
from vfoa_ros.study.report import room_charts, timeline_chart
from vfoa_ros.study.report.page import Palette, render
from vfoa_ros.study.report.wording import ranked, recorded_at, subject_of
from vfoa_ros.study.results.quality import MAX_MAIN_PEOPLE
from vfoa_ros.study.results.summary_file import Summary


def session_page(analysis: Analysis, summary: Summary) -> str:
    subject = subject_of(summary)
    people = sorted(summary["main_people"], key=lambda name: name != subject)[:MAX_MAIN_PEOPLE]
    entries = {name: summary["people"][name] for name in people}
    order = {
        name: [target for target, _ in ranked(entry)]
        for name, entry in entries.items()
        if entry["observed_s"]
    }
    # Things come first, so that they have the same colours every week. In a crowded scene, the
    # colours go to what is looked at most.
    names = [*summary["targets"], *reversed(people)]
    leading = [*people[:1], *next(iter(order.values()), names)[:7]]
    palette = Palette(sorted(names, key=lambda name: name not in leading))
    groups = {name: palette.groups(targets) for name, targets in order.items()}
    # In a group, doubts about the others would bury the page, so they are only named at the top.
    aside = [f for f in summary["flags"] if len(people) > 3 and f["person"] not in ("", subject)]
    warnings = [flag["message"] for flag in summary["flags"] if flag not in aside]
    if aside:
        doubtful = ", ".join(dict.fromkeys(flag["person"] for flag in aside))
        warnings.append(f"The figures of {doubtful} need care. The end of this page says why.")
    return render(
        "session.html",
        summary=summary,
        recorded_at=recorded_at(summary),
        warnings=warnings,
        later_warnings=[flag["message"] for flag in aside],
        subject=subject,
        entries=entries,
        groups=groups,
        palette=palette,
        ranked=ranked,
        timeline=timeline_chart.TimelineChart(analysis) if groups else None,
        timeline_width=timeline_chart.WIDTH,
        lane_height=timeline_chart.LANE_HEIGHT,
        room=room_charts.top_view(analysis, people),
        heat_maps={name: room_charts.heat_map(analysis, name, order[name]) for name in order},
        map_size=(room_charts.WIDTH, room_charts.HEIGHT),
    )
