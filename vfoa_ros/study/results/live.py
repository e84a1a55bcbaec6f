"""The result folder of a live recording, written once its graph has stopped."""

import sys
from dataclasses import asdict, replace
from pathlib import Path

from vfoa_ros.core.errors import InputError
from vfoa_ros.graph.description import Graph
from vfoa_ros.graph.options import optional_path


def write_live_results(graph: Graph) -> None:
    """Does nothing if the graph recorded nothing. A failure is reported, and keeps the bag."""
    folder = optional_path(graph.options.record)
    if folder is None or "recorder" not in graph.executables or not (folder / "bag").is_dir():
        return
    try:
        _analyze(graph, folder)
    except (InputError, OSError) as error:
        again = f"vfoa analyze {folder} --out {folder}"
        print(f"The bag is kept, but has no report: {error} Later, run: {again}", file=sys.stderr)
    else:
        print(f"Report: {folder / 'report.html'}")


def _analyze(graph: Graph, folder: Path) -> None:
    # Only now, so that pandas takes no memory during the session.
    from vfoa_ros.study.analysis import analyze_input
    from vfoa_ros.study.options import AnalysisOptions
    from vfoa_ros.study.results.provenance import weight_hashes
    from vfoa_ros.study.results.writer import write_results

    live = graph.options
    fitted = optional_path(live.fitted)
    options = AnalysisOptions(
        graph.scene, estimator=live.estimator or None, fitted=fitted, causal=True
    )
    analysis = analyze_input(folder / "bag", options)
    # The bag does not say which models, or whether the simulator, made its features.
    origin = replace(analysis.origin, simulated=live.source == "sim")
    if graph.perceives:
        settings = live.perception
        origin = replace(origin, perception=asdict(settings), weights=weight_hashes(settings))
    write_results(replace(analysis, origin=origin), folder)
