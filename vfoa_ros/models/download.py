"""Getting weights from their makers. A file appears in the cache only whole and checked."""

import hashlib
import os
import subprocess
import sys
import tarfile
import tempfile
import zipfile
import zlib
from functools import partial
from pathlib import Path, PurePosixPath

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.files import replacing
from vfoa_ros.models.catalogue import EXTRA_MODELS, MEDIAPIPE_WHEEL, MODEL_OF_FILE, Model

_TIMEOUT_S = 20
_UNTRUSTED = "CERTIFICATE_VERIFY_FAILED"
_CERTIFICATE_REMEDY = (
    "That is usual behind a proxy that inspects traffic: get its root certificate as a PEM file "
    "from your IT department, and name that file in REQUESTS_CA_BUNDLE"
)
# The weights are the same in every build, so one that exists serves every Python and platform.
_PIP_DOWNLOAD = (
    "download",
    "--no-deps",
    "--only-binary=:all:",
    "--python-version=3.11",
    "--platform=manylinux_2_28_x86_64",
    MEDIAPIPE_WHEEL,
)


class DownloadError(InputError):
    """The maker's file did not arrive whole."""


def download_file(model: Model, file_name: str, folder: Path) -> None:
    import pooch
    from urllib3.exceptions import HTTPError

    in_archive = model.address.endswith(".tar.gz")
    address = model.address if in_archive else f"{model.address}/{file_name}"
    pooch.get_logger().setLevel("WARNING")
    _announce(f"{file_name} ({model.licence}){' from a large archive' * in_archive}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        pooch.retrieve(
            address,
            known_hash=model.files[file_name],
            fname=file_name,
            path=folder,
            downloader=(
                partial(_download_member, file_name)
                if in_archive
                else pooch.HTTPDownloader(timeout=_TIMEOUT_S)
            ),
        )
        # Pooch leaves it to its owner alone, but one user may fetch for another.
        (folder / file_name).chmod(0o644)
    except (OSError, ValueError, HTTPError, tarfile.TarError) as error:
        message = (
            f"Could not download {address}: {_cause(error)}. "
            "To install offline, run `vfoa models fetch` on a machine with internet, copy its "
            "weights to a folder here, and name that folder in VFOA_MODELS."
        )
        if model not in EXTRA_MODELS:
            message += " Or choose `--model-set mediapipe`, which needs only your package index."
        raise DownloadError(message) from None


def _download_member(file_name: str, address: str, destination: str, _: object) -> None:
    """Streams a large archive only as far as the file that we need."""
    import requests

    with requests.get(address, stream=True, timeout=_TIMEOUT_S) as response:
        response.raise_for_status()
        with tarfile.open(fileobj=response.raw, mode="r|gz") as archive:
            for member in archive:
                is_wanted = member.isfile() and PurePosixPath(member.name).name == file_name
                if is_wanted and (content := archive.extractfile(member)):
                    Path(destination).write_bytes(content.read())
                    return
    raise FileNotFoundError(f"the archive does not hold {file_name}")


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
        if _UNTRUSTED in result.stdout + result.stderr:
            cause = f"its certificate failed its check. {_CERTIFICATE_REMEDY}"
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
                with replacing(folder / file_name, private=False) as unfinished:
                    unfinished.write_bytes(content)
    except (zipfile.BadZipFile, zlib.error, KeyError) as error:
        raise InputError(f"{wheel} is corrupt ({error}). Download it again.") from None


def _cause(error: Exception) -> str:
    import requests

    # This is a kind of ConnectionError, so it comes first.
    if isinstance(error, requests.exceptions.SSLError) and _UNTRUSTED in str(error):
        return f"the server's certificate failed its check. {_CERTIFICATE_REMEDY}"
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return "the server cannot be reached"
    if isinstance(error, ValueError):
        return "what arrived does not have the published SHA-256"
    if isinstance(error, OSError) and not isinstance(
        error, requests.exceptions.ChunkedEncodingError
    ):
        return error.strerror or str(error).partition(" for url")[0]
    return "the transfer broke off, or brought something else"


def _announce(what: str) -> None:
    print(f"Fetching {what}; this happens once.", file=sys.stderr)
