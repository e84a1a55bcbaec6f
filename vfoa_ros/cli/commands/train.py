"""`vfoa train`: a new map network."""

from pathlib import Path
from typing import Annotated

import typer

from vfoa_ros.cli.learning import LabelFiles, progress_bar, warn
from vfoa_ros.core.errors import InputError


def register(app: typer.Typer) -> None:
    app.command()(train)


def train(
    out: Annotated[Path, typer.Option(help="The ONNX file to write, for --fitted.")],
    folders: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="FOLDER", help="Labelled recording folders. Simulated rooms if none."
        ),
    ] = None,
    labels: LabelFiles = None,
    steps: Annotated[int, typer.Option(min=1, help="Batches of 32 frames.")] = 8000,
    width: Annotated[int, typer.Option(min=1, max=128, help="Channels in each layer.")] = 16,
    threshold: Annotated[
        float,
        typer.Option(
            metavar="DEG", min=1, max=180, help="How near the map's peak must be to a target."
        ),
    ] = 10.0,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same network.")] = 0,
) -> None:
    """Train the map_net estimator from scratch. Needs PyTorch."""
    from vfoa_ros.training.needs_torch import needs_torch

    with needs_torch():
        from vfoa_ros.training.map_net import training

    from vfoa_ros.inference.map_net.weights import Card
    from vfoa_ros.study.fitting.cross_validation import check_destination
    from vfoa_ros.study.fitting.examples import read_examples
    from vfoa_ros.training.map_net.examples import recorded_examples, simulated_examples
    from vfoa_ros.training.map_net.export import export_network

    if not threshold >= 1:  # NaN passes a range check.
        raise InputError("--threshold is not a number. Give it in degrees.")
    check_destination(out)
    if folders:
        examples = recorded_examples(read_examples(folders, tuple(labels or ()), warn))
    elif labels:
        raise InputError("--labels names a file in each folder. Give the recording folders too.")
    else:
        examples = simulated_examples(training.rooms_for(steps), seed)
    network = training.new_network(width, seed)
    with progress_bar("Training", steps) as advance:
        training.train(network, examples, steps, seed, on_step=advance)
    export_network(network, out, Card(threshold_deg=threshold))
    kind = "labelled" if folders else "simulated"
    print(f"Trained on {len(examples):,} {kind} frames. Use it with --fitted {out}")
