"""`vfoa run`: the launch file's graph, where `ros2 launch` is not installed."""

from pathlib import Path
from typing import Annotated

import typer

from vfoa_ros.cli import options


def run(
    arguments: options.LaunchArguments = None,
    source: options.LiveSource = None,
    scene: options.SceneFile = None,
    hfov: options.Hfov = None,
    estimator: options.EstimatorName = None,
    fitted: options.FittedFile = None,
    record: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Record features and results, and write a report."),
    ] = None,
    network: Annotated[
        str | None, typer.Option(help="localhost (the default), or subnet to reach other machines.")
    ] = None,
    namespace: Annotated[str | None, typer.Option(help="A prefix for the /vfoa topics.")] = None,
    loop: Annotated[bool, typer.Option("--loop", help="Play a file again and again.")] = False,
    single_process: Annotated[
        bool, typer.Option("--single-process", help="Run all nodes in one process.")
    ] = False,
    model_set: options.ModelSet = "",
    gaze_backend: options.GazeBackend = "",
    gaze_model: options.GazeModel = None,
    provider: options.Provider = "",
) -> None:
    """Start the ROS 2 nodes and publish /vfoa, until Ctrl-C or the end of a file."""
    from vfoa_ros.graph.description import describe_graph
    from vfoa_ros.graph.supervisor import run_graph
    from vfoa_ros.study.results.live import write_live_results

    given = options.launch_arguments(
        arguments,
        source=source,
        scene=scene,
        hfov_deg=hfov,
        estimator=estimator,
        fitted=fitted,
        record=record,
        network=network,
        namespace=namespace,
        loop=loop,
        single_process=single_process,
        model_set=model_set,
        gaze_backend=gaze_backend,
        gaze_model=gaze_model,
        provider=provider,
    )
    graph = describe_graph(given)
    print(f"Starting {', '.join(graph.executables)}. Ctrl-C stops them.", flush=True)
    status = run_graph(graph)
    write_live_results(graph)
    raise typer.Exit(status)


def register(app: typer.Typer) -> None:
    app.command()(run)
