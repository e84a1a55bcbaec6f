"""Arrays as text, for the state from which a stage restarts."""

import base64
import io
from collections.abc import Mapping
from typing import Any

import numpy as np


def packed(arrays: Mapping[str, Any]) -> str:
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **arrays)
    return base64.b64encode(buffer.getvalue()).decode()


def unpacked(text: str) -> dict[str, Any]:
    return dict(np.load(io.BytesIO(base64.b64decode(text))))
