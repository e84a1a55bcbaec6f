"""The file that `vfoa fit` writes: JSON, so that loading one can run no code."""

from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.files import read_text, replacing

MODEL_FORMAT = 1
MAX_MODEL_BYTES = 20_000_000
_REMEDY = "Correct it, or make it again with `vfoa fit`."


class Parameters(BaseModel):
    """The numbers that make up one estimator."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


P = TypeVar("P", bound=Parameters)


class ModelFile(BaseModel):
    format: int
    estimator: str
    parameters: dict[str, Any]


def save_model(path: Path, estimator: str, parameters: Parameters) -> None:
    model = ModelFile(
        format=MODEL_FORMAT,
        estimator=estimator,
        parameters=parameters.model_dump(mode="json"),
    )
    with replacing(path) as partial:
        partial.write_text(model.model_dump_json() + "\n", encoding="utf-8")


def read_model(path: Path) -> ModelFile:
    try:
        model = ModelFile.model_validate_json(read_text(path, MAX_MODEL_BYTES))
    except ValidationError as error:
        raise InputError(
            f"{path} is not a fitted model, or is cut short ({_cause(error)}). {_REMEDY}"
        ) from None
    if model.format != MODEL_FORMAT:
        raise InputError(
            f"{path} has model format {model.format}, and this version reads {MODEL_FORMAT}. "
            "Upgrade vfoa_ros, or make it again with `vfoa fit`."
        )
    return model


def load_parameters(path: Path | None, kind: type[P]) -> P:
    """The parameters in a file; the defaults for no file."""
    if path is None:
        return kind()
    try:
        return kind.model_validate(read_model(path).parameters)
    except ValidationError as error:
        raise InputError(f"{path}: {_cause(error, 'parameters')}. {_REMEDY}") from None


def _cause(error: ValidationError, *parents: str) -> str:
    problem = error.errors()[0]
    key = ".".join(map(str, (*parents, *problem["loc"])))
    return f"'{key}': {problem['msg']}" if key else problem["msg"]
