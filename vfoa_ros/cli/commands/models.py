"""`vfoa models`: list, fetch, export and check weights."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from vfoa_ros.cli.options import GazeBackend, GazeModel, Hfov, ModelSet, Provider
from vfoa_ros.core.errors import InputError, unknown_choice
from vfoa_ros.core.settings import PerceptionSettings

_VERDICTS = {True: "ok", False: "WRONG", None: "unknown"}


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="List the weights and their licences; fetch, export or check them.")
    group.callback(invoke_without_command=True)(_list_by_default)
    group.command("list")(list_models)
    for command in (fetch, export, check):
        group.command()(command)
    app.add_typer(group, name="models")


def _list_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_models()


def list_models() -> None:
    """Show each model's purpose and licence, and whether it is on this machine."""
    from rich.console import Console
    from rich.table import Table

    from vfoa_ros.models.catalogue import MODEL_SETS, MODELS
    from vfoa_ros.models.store import cache_folder, find_weights

    table = Table("model", "for", "set", "here", "licence", box=None, pad_edge=False)
    table.columns[0].no_wrap = True
    problems = []
    for model in MODELS:
        try:
            here = "yes" if all(map(find_weights, model.files)) else "no"
        except InputError as error:
            here = "error"
            problems.append(str(error))
        sets = [name for name, models in MODEL_SETS.items() if model in models]
        used_in = sets[0] if len(sets) == 1 else "all"
        table.add_row(model.name, model.purpose, used_in, here, model.licence)
    Console().print(table)
    print(f"\nWeights are taken from VFOA_MODELS, then from {cache_folder()}.")
    print("What is missing is fetched on first use, or by `vfoa models fetch`.")
    print("For the gaze back ends gaze360, gazenet, l2cs and mobilegaze you bring the weights.")
    if problems:
        raise InputError("\n".join(dict.fromkeys(problems)))


def fetch(
    model_set: ModelSet = PerceptionSettings.model_set,
    out: Annotated[
        Path | None,
        typer.Option(help="Also copy the files here, to be VFOA_MODELS on an offline machine."),
    ] = None,
) -> None:
    """Download a model set's weights from their makers, and check their hashes."""
    from vfoa_ros.core.files import replacing
    from vfoa_ros.models.catalogue import EXTRA_MODELS, required_models
    from vfoa_ros.models.download import DownloadError
    from vfoa_ros.models.store import weights_path

    for model in (*required_models(PerceptionSettings(model_set=model_set)), *EXTRA_MODELS):
        try:
            paths = [weights_path(name) for name in model.files]
        except DownloadError as error:
            if model not in EXTRA_MODELS:
                raise
            typer.echo(f"Warning: no model for {model.purpose}. {error}", err=True)
            continue
        for path in paths:
            if out is not None:
                with replacing(out / path.name, private=False) as partial:
                    shutil.copyfile(path, partial)
            print(path if out is None else out / path.name)


def export(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="gaze360")],
    checkpoint: Annotated[Path, typer.Argument(help="The authors' gaze360_model.pth.tar.")],
    out: Annotated[
        Path | None, typer.Option(help="A folder for the ONNX files; the cache if not given.")
    ] = None,
) -> None:
    """Convert a checkpoint to ONNX. It needs PyTorch, and runs no code from the file."""
    from vfoa_ros.training.needs_torch import needs_torch

    if model != "gaze360":
        raise unknown_choice("model to export", model, ["gaze360"])
    with needs_torch():
        from vfoa_ros.training.gaze360 import export_gaze360

    for path in export_gaze360(checkpoint, out):
        print(f"Wrote {path}")
    place = "" if out is None else f" --gaze-model {out}"
    print(f"Check it with: vfoa models check PHOTO... --gaze-backend gaze360{place}")


def check(
    photos: Annotated[
        list[Path],
        typer.Argument(
            metavar="PHOTO", help="Faces turned aside, raised and lowered, looking that way."
        ),
    ],
    hfov: Hfov = None,
    model_set: ModelSet = PerceptionSettings.model_set,
    gaze_backend: GazeBackend = PerceptionSettings.gaze_backend,
    gaze_model: GazeModel = None,
    provider: Provider = PerceptionSettings.provider,
) -> None:
    """Confirm a gaze back end's signs by mirroring your photos. Status 1 if one is wrong."""
    from vfoa_ros.core.files import require_file
    from vfoa_ros.perception.gaze.sign_check import check_signs
    from vfoa_ros.sources.photo import read_photo

    for photo in photos:
        require_file(photo)
    settings = PerceptionSettings(model_set, gaze_backend, gaze_model, provider)
    findings = check_signs((read_photo(photo, hfov) for photo in photos), settings)
    for finding in findings:
        print(f"{_VERDICTS[finding.passed]:8} {finding.question}: {finding.detail}")
    if any(finding.passed is False for finding in findings):
        print("Do not use this file with this back end: it follows other conventions.")
        raise typer.Exit(1)
