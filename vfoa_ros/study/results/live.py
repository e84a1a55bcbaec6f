"""The end of a live run: its result folder, and a true last word on what was kept."""

from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

from vfoa_ros.core.errors import InputError
from vfoa_ros.graph import topics
from vfoa_ros.graph.description import Graph
from vfoa_ros.graph.options import optional_path
from vfoa_ros.graph.state import RECORDING_FAULT, RECORDING_FOLDER, StateFolder, frame_count_file

# Frames that may still be on their way when the graph stops.
_IN_FLIGHT = 5


def finish_recording(graph: Graph, state: StateFolder, say: Callable[[str, bool], None]) -> bool:
    """Whether all that was asked for is in its folder. `say` takes a text, and if it is bad."""
    if graph.recording is None:
        say("Nothing was kept here, since this run did not record.", False)
        return True
    folder = Path(state.read(RECORDING_FOLDER) or graph.recording)
    published = int(state.read(frame_count_file(topics.ROOM_HISTORY)) or 0)
    messages = _count_messages(folder / "bag")
    fault = state.read(RECORDING_FAULT)
    if not messages:
        cause = fault or ("The recorder failed." if published else "No frame arrived.")
        say(f"NOTHING WAS RECORDED in {folder}. {cause}", True)
        return False
    recorded = sum(count for topic, count in messages.items() if topic.endswith(topics.ROOM))
    faults = [fault] if fault else []
    if published - recorded > _IN_FLIGHT:
        faults.insert(0, f"It holds {recorded} of the session's {published} frames.")
    has_report = _write_report(graph, folder, faults, say)
    if faults:
        say(f"THE RECORDING IN {folder} IS NOT COMPLETE. {' '.join(faults)}", True)
    if is_moved := folder.resolve() != graph.recording.resolve():
        say(f"THE RECORDING IS NOT IN {graph.recording}: it was moved to {folder}.", True)
    return has_report and not faults and not is_moved


def _count_messages(path: Path) -> dict[str, int]:
    from vfoa_ros.bags.reader import Bag

    try:
        with Bag(path) as bag:
            return {name: topic.messages for name, topic in bag.topics.items()}
    except (InputError, OSError):
        return {}


def _write_report(
    graph: Graph, folder: Path, faults: list[str], say: Callable[[str, bool], None]
) -> bool:
    try:
        _analyze(graph, folder, faults)
    except (InputError, OSError) as error:
        again = f"vfoa analyze {folder} --out {folder}"
        say(f"The bag is kept, but has no report: {error} Later, run: {again}", True)
        return False
    say(f"Report: {folder / 'report.html'}", False)
    return True


def _analyze(graph: Graph, folder: Path, faults: list[str]) -> None:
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
    if faults:
        warning = f"The recording is not complete. {' '.join(faults)}"
        origin = replace(origin, warnings=(*origin.warnings, warning))
    if "skeleton" in graph.nodes:
        settings = live.perception
        moves = any(spec.moves for spec in graph.scene.targets.values())
        weights = weight_hashes(settings, moves)
        origin = replace(origin, perception=asdict(settings), weights=weights)
    write_results(replace(analysis, origin=origin), folder)
