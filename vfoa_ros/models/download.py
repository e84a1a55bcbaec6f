"""Getting weights from their makers. A file appears in the cache only whole and checked."""

import hashlib
import os
import subprocess
import sys
import tempfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.files import replacing
from vfoa_ros.models.catalogue import MEDIAPIPE_WHEEL, MODEL_OF_FILE, Model

_TIMEOUT_S = 20
# The weights are the same in every build, so one that exists serves every Python and platform.
_PIP_DOWNLOAD = (
    "download",
    "--no-deps",
    "--only-binary=:all:",
    "--python-version=3.11",
    "--platform=manylinux_2_28_x86_64",
    MEDIAPIPE_WHEEL,
)


def download_file(model: Model, file_name: str, folder: Path) -> None:
    import pooch

    address = f"{model.address}/{file_name}"
    pooch.get_logger().setLevel("WARNING")
    _announce(f"{file_name} ({model.licence})")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        pooch.retrieve(
            address,
            known_hash=model.files[file_name],
            fname=file_name,
            path=folder,
            downloader=pooch.HTTPDownloader(timeout=_TIMEOUT_S),
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"Could not download {address}: {_cause(error)}. "
            "To install offline, run `vfoa models fetch` on a machine with internet, copy its "
            "weights to a folder here, and name that folder in VFOA_MODELS. "
            "Or choose `--model-set mediapipe`, which needs only your package index."
        ) from None


def unpack_mediapipe(folder: Path, users_folder: Path | None) -> None:
    """Take all of MediaPipe's weights from the user's copy of the wheel, or from a fresh one."""
    pattern = f"{MEDIAPIPE_WHEEL.replace('==', '-')}-*.whl"
    if users_folder is not None and (wheel := next(users_folder.glob(pattern), None)):
        _unpack(wheel, folder)
        return
    _announce(f"MediaPipe's weights (Apache-2.0) from {MEDIAPIPE_WHEEL}")
    with tempfile.TemporaryDirectory() as scratch:
        _pip_download(scratch)
        _unpack(next(Path(scratch).glob(pattern)), folder)


def _pip_download(destination: str) -> None:
    environment = dict(os.environ)
    # Those who install with uv have told uv about their index, not pip.
    if index := environment.get("UV_DEFAULT_INDEX") or environment.get("UV_INDEX_URL"):
        environment.setdefault("PIP_INDEX_URL", index)
    options = ["--disable-pip-version-check", "--no-input", "--retries=1", f"--dest={destination}"]
    result = subprocess.run(
        [sys.executable, "-m", "pip", *_PIP_DOWNLOAD, *options],
        env=environment,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if result.returncode:
        cause = result.stderr.strip().rpartition("\n")[2].removeprefix("ERROR: ")
        raise InputError(
            f"Could not get {MEDIAPIPE_WHEEL} from your package index: {cause}. "
            f"To install offline, run `pip {' '.join(_PIP_DOWNLOAD)}` on a machine with internet, "
            "copy the wheel to a folder here, and name that folder in VFOA_MODELS."
        )


def _unpack(wheel: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(wheel) as archive:
            members = {PurePosixPath(member).name: member for member in archive.namelist()}
            for file_name, model in MODEL_OF_FILE.items():
                if model.address != MEDIAPIPE_WHEEL:
                    continue
                content = archive.read(members[file_name])
                if hashlib.sha256(content).hexdigest() != model.files[file_name]:
                    raise zipfile.BadZipFile(f"{file_name} does not have the published SHA-256")
                with replacing(folder / file_name) as partial:
                    partial.write_bytes(content)
    except (zipfile.BadZipFile, zlib.error, KeyError) as error:
        raise InputError(f"{wheel} is corrupt ({error}). Download it again.") from None


def _cause(error: Exception) -> str:
    import requests

    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return "the server cannot be reached"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the transfer broke off"
    if isinstance(error, OSError):
        return error.strerror or str(error).partition(" for url")[0]
    return "what arrived does not have the published SHA-256"


def _announce(what: str) -> None:
    print(f"Fetching {what}; this happens once.", file=sys.stderr)
