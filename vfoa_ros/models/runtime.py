"""Inference sessions: quiet, without telemetry, and with a fixed budget of threads."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from vfoa_ros.core.errors import InputError, unknown_choice
from vfoa_ros.core.files import require_file

if TYPE_CHECKING:
    from ai_edge_litert.interpreter import Interpreter
    from onnxruntime import InferenceSession

# onnxruntime reads this once, when it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

_PROVIDERS = {
    "cpu": ("CPUExecutionProvider", "onnxruntime"),
    "cuda": ("CUDAExecutionProvider", "onnxruntime-gpu"),
    "openvino": ("OpenVINOExecutionProvider", "onnxruntime-openvino"),
}
_FATAL_ONLY = 4
_STDERR = 2


def check_provider(provider: str) -> str:
    """onnxruntime's own name for a provider that this installation has."""
    import onnxruntime

    if provider.lower() not in _PROVIDERS:
        raise unknown_choice("provider", provider, _PROVIDERS)
    name, package = _PROVIDERS[provider.lower()]
    if name not in onnxruntime.get_available_providers():
        raise InputError(
            f"This onnxruntime has no {provider} provider. "
            f"Replace the onnxruntime package with {package}, or choose the provider cpu."
        )
    return name


def open_onnx(model: Path | bytes, provider: str = "cpu", threads: int = 1) -> "InferenceSession":
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    provider_name = check_provider(provider)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.inter_op_num_threads = 1
    options.log_severity_level = _FATAL_ONLY
    options.enable_cpu_mem_arena = False  # It would keep the memory of the largest input for ever.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    if isinstance(model, Path):
        require_file(model)
    try:
        session = onnxruntime.InferenceSession(
            model, options, providers=[provider_name], enable_fallback=False
        )
    except Exception as error:  # onnxruntime's errors have no narrower base in common.
        origin = model if isinstance(model, Path) else "The model"
        raise InputError(
            f"{origin} cannot be loaded as ONNX ({' '.join(str(error).split())}). "
            "Download or export it again."
        ) from None
    # A provider whose drivers are missing is dropped without an error.
    if provider_name not in session.get_providers():
        raise InputError(
            f"The {provider} provider did not start. Check its drivers, or choose the provider cpu."
        )
    return session


def open_tflite(model: Path | bytes) -> "Interpreter":
    """A LiteRT interpreter on one thread, with its tensors allocated."""
    warnings.filterwarnings("ignore", "ai-edge-litert support for Python 3.10", FutureWarning)
    from ai_edge_litert.interpreter import Interpreter

    content = model.read_bytes() if isinstance(model, Path) else model
    interpreter = Interpreter(model_content=content, num_threads=1)
    with _without_stderr():
        interpreter.allocate_tensors()
    return interpreter


@contextmanager
def _without_stderr() -> Iterator[None]:
    """LiteRT announces its CPU delegate from C++, and has no setting against that."""
    saved = os.dup(_STDERR)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), _STDERR)
        yield
    finally:
        os.dup2(saved, _STDERR)
        os.close(saved)
