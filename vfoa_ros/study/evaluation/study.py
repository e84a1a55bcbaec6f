"""A study's validity: all of its sessions against their labels."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from vfoa_ros.core.errors import InputError
from vfoa_ros.study.evaluation.figures import Evaluation, frame_figures, headline
from vfoa_ros.study.evaluation.label_files import session_labels
from vfoa_ros.study.evaluation.pairs import Pairing, pair_result
from vfoa_ros.study.evaluation.shares import MIN_LABELLED, share_pairs
from vfoa_ros.study.evaluation.validity import target_validity
from vfoa_ros.study.report.finding import left_out as without_result
from vfoa_ros.study.report.finding import named_summaries, result_folders, short_names
from vfoa_ros.study.report.sessions import session_series
from vfoa_ros.study.results.summary_file import plain


def is_study(folder: Path) -> bool:
    """Whether the folder holds results, and is not one itself."""
    return (
        not (folder / "frames.csv").exists()
        and result_folders([folder])[0].resolve() != folder.resolve()
    )


def evaluate_study(
    folder: Path,
    coders: Sequence[Path],
    renames: Mapping[str, str] | None = None,
    fixations: bool = False,
) -> Evaluation:
    """The figures of all frames together, and under `targets` the agreement of the shares."""
    folders = result_folders([folder])
    results = dict(zip(short_names(folders), folders, strict=True))
    left_out = dict.fromkeys(without_result([folder], folders), "It has no result.")
    pairings: dict[str, Pairing] = {}
    sessions, shares = [], []
    for series in session_series(named_summaries([folder], folders), None, None):
        for session in series.sessions:
            name = session.name
            try:
                if not (files := session_labels(results[name], coders)):
                    raise InputError(_no_labels(coders))
                pairing = pairings[name] = pair_result(results[name], files, renames, fixations)
            except InputError as error:
                left_out[name] = str(error)
                continue
            whose = {"session": name, "child": series.child, "group": series.group}
            facts = {"date": session.date and session.date.isoformat(), "label_files": files}
            sessions.append(whose | facts | headline(pairing.pairs))
            shares += [whose | asdict(pair) for pair in share_pairs(pairing, session.summary)]
    if not shares:
        raise InputError(" ".join([f"No session of {folder} can be scored.", *_merged(left_out)]))
    table = pd.DataFrame(shares)
    choices = round(sum(len(pairing.known) - 1 for pairing in pairings.values()) / len(pairings))
    scores = frame_figures(pd.concat(pairing.pairs for pairing in pairings.values()), choices) | {
        "decided_frames": sum(pairing.decided_frames for pairing in pairings.values()),
        "unknown_targets": sorted({name for p in pairings.values() for name in p.unknown_targets}),
        "unknown_people": sorted({name for p in pairings.values() for name in p.unknown_people}),
        "warnings": _warnings(table, pairings, left_out),
        "raters": [],
        "sessions": sessions,
        "left_out": left_out,
        "shares": shares,
        "targets": target_validity(table),
    }
    return dict(plain(scores))


def _no_labels(coders: Sequence[Path]) -> str:
    if coders:
        return (
            f"No labels were found for --labels {', '.join(map(str, coders))}. Give the name of "
            "a file in each recording's folder, or a folder with a file named after each session."
        )
    return "No labels were found. Put labels.csv into the recording's folder, or give --labels."


def _warnings(
    shares: pd.DataFrame, pairings: Mapping[str, Pairing], left_out: Mapping[str, str]
) -> list[str]:
    warnings = _merged({name: f"left out. {why}" for name, why in left_out.items()})
    warnings += _merged({name: " ".join(p.warnings) for name, p in pairings.items() if p.warnings})
    unranged = (
        f"the labels cover less than {MIN_LABELLED:.0%} of the time, or the result states no "
        "share. The share of the labelled frames with an estimate was compared, without a range."
    )
    warnings += _merged(dict.fromkeys(shares["session"][shares["low"].isna()], unranged))
    nameless = "no child is named, so changes leave it out. Name the child in sessions.csv."
    return warnings + _merged(dict.fromkeys(shares["session"][shares["child"].isna()], nameless))


def _merged(messages: Mapping[str, str]) -> list[str]:
    """Each message once, led by the first few of the sessions that have it."""
    sessions: dict[str, list[str]] = {}
    for name, message in messages.items():
        sessions.setdefault(message, []).append(name)
    return [
        f"{', '.join(names[:5])}{f' and {len(names) - 5} more' * (len(names) > 5)}: {message}"
        for message, names in sessions.items()
    ]
