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
    record_video: Annotated[
        bool, typer.Option("--record-video", help="Also record a compact video, for `vfoa review`.")
    ] = False,
    console: Annotated[
        bool, typer.Option("--console", help="Serve the operator's page on this machine.")
    ] = False,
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
    from vfoa_ros.graph.installation import require_ros

    require_ros()
    from vfoa_ros.graph.starting import start_graph

    given = options.launch_arguments(
        arguments,
        source=source,
        scene=scene,
        hfov_deg=hfov,
        estimator=estimator,
        fitted=fitted,
        record=record,
        record_video=record_video,
        console=console,
        network=network,
        namespace=namespace,
        loop=loop,
        single_process=single_process,
        model_set=model_set,
        gaze_backend=gaze_backend,
        gaze_model=gaze_model,
        provider=provider,
    )
    start_graph(given)


def register(app: typer.Typer) -> None:
    app.command()(run)
