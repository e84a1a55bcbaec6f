"""`vfoa bench`: where the time goes on this machine."""

from pathlib import Path
from typing import Annotated

import typer

from vfoa_ros.cli import options
from vfoa_ros.core.settings import PerceptionSettings


def bench(
    recording: Annotated[
        Path, typer.Argument(help="A video, Kinect .mkv or bag with people in it.")
    ],
    scene: options.SceneFile = None,
    hfov: options.Hfov = None,
    estimator: options.EstimatorName = None,
    frames: Annotated[int, typer.Option(min=10, help="How many frames to time at most.")] = 600,
    model_set: options.ModelSet = "default",
    gaze_backend: options.GazeBackend = "eye_patch",
    gaze_model: options.GazeModel = None,
    provider: options.Provider = "cpu",
) -> None:
    """Time each stage on a recording, and all of them together."""
    import numpy as np
    from rich.console import Console
    from rich.table import Column, Table

    from vfoa_ros.core.scene_file import load_scene
    from vfoa_ros.doctor.timing import StageTimer

    settings = PerceptionSettings(model_set, gaze_backend, gaze_model, provider)
    timer = StageTimer(recording, load_scene(scene), hfov, settings, estimator, frames)
    headings = ("mean ms", "95% ms", "max ms")
    table = Table("stage", *(Column(heading, justify="right") for heading in headings))
    times_ms = timer.stage_times_ms()
    for stage, times in {**times_ms, "all": np.sum(list(times_ms.values()), axis=0)}.items():
        figures = np.mean(times), np.percentile(times, 95), np.max(times)
        table.add_row(stage, *(f"{figure:.2f}" for figure in figures))
    Console().print(table)
    print(f"{timer.frames_per_second():.1f} fps with decoding, the stages overlapping.")


def register(app: typer.Typer) -> None:
    app.command()(bench)
