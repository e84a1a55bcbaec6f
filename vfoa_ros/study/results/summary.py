"""The content of summary.json: what was measured, how far to trust it, and what made it."""

from dataclasses import asdict
from typing import Any

from vfoa_ros.attention import fixations, trials
from vfoa_ros.attention.measures import UNVERIFIED
from vfoa_ros.attention.phases import WHOLE
from vfoa_ros.core.version import VERSION
from vfoa_ros.study.analysis import Analysis
from vfoa_ros.study.results.quality import frame_rate_hz, main_people, quality_flags, scatter_deg
from vfoa_ros.study.results.subject import subject_of
from vfoa_ros.study.results.summary_file import Summary, plain


def summarize(analysis: Analysis) -> Summary:
    timeline, history, options = analysis.timeline, analysis.history, analysis.options
    flags = quality_flags(analysis)
    summary = {
        "version": VERSION,
        "input": analysis.origin.path,
        "recording": {k: v for k, v in asdict(analysis.origin).items() if k != "path"},
        "session": analysis.scene.session.model_dump(mode="json"),
        "duration_s": history.end_s - history.start_s,
        "frames": len(timeline.time_s),
        "frame_rate_hz": frame_rate_hz(timeline),
        "warnings": [flag.message for flag in flags],
        "flags": [asdict(flag) for flag in flags],
        "settings": {
            "estimator": analysis.estimator,
            "fitted": options.fitted and options.fitted.name,
            "causal": options.causal,
            "min_fixation_s": fixations.MIN_FIXATION_NS / 1e9,
            "max_lapse_s": fixations.MAX_LAPSE_NS / 1e9,
            "response_window_s": trials.DEFAULT_WINDOW_S,
            "scene": analysis.scene.model_dump(mode="json", exclude_defaults=True),
        },
        "weights": analysis.origin.weights | analysis.weights,
        "learned": analysis.learned,
        "lessons": analysis.lessons,
        "targets": list(timeline.targets),
        "main_people": main_people(analysis),
        "phases": {p.name: {"spans_s": p.spans, "on_task": p.on_task} for p in analysis.phases},
        "advice": {name: asdict(advice) for name, advice in analysis.advice.items()},
        "unverified": UNVERIFIED,
        "people": _people(analysis),
    }
    return dict(plain(summary | {"about": subject_of(summary)}))


def _people(analysis: Analysis) -> dict[str, Any]:
    """The tables by person: the whole recording, and the same again under each phase."""
    entries: dict[tuple[str, str], dict[Any, Any]] = {}
    for row in analysis.tables.totals.to_dict("records"):
        entries[row.pop("person"), row.pop("phase")] = row | {"targets": {}}
    for row in analysis.tables.measures.to_dict("records"):
        entries[row.pop("person"), row.pop("phase")]["targets"][row.pop("target")] = row
    for person, phase, source, target, count in analysis.tables.transitions.to_numpy().tolist():
        entries[person, phase]["targets"][source].setdefault("transitions_to", {})[target] = count
    people: dict[str, Any] = {
        name: entries[name, WHOLE] | {"scatter_deg": scatter_deg(analysis, name), "phases": {}}
        for name in analysis.timeline.people
    }
    for (name, phase), entry in entries.items():
        if phase != WHOLE:
            people[name]["phases"][phase] = entry
    return people
