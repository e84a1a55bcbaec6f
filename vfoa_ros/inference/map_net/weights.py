"""The map network's weights: an ONNX file, with a `Card` in its metadata."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.files import require_file
from vfoa_ros.inference.maps import MAP_NAMES
from vfoa_ros.inference.model_file import MAX_MODEL_BYTES
from vfoa_ros.models.runtime import open_onnx

SHIPPED_WEIGHTS = Path(__file__).with_name("map_net.onnx")
SIDE = 32
"""Pixels along a map as the network takes it. Blobs of 10 degrees lose nothing at this step."""
CARD_KEY = "vfoa_ros.map_net"
CARD_FORMAT = 1


class Card(BaseModel):
    format: int = CARD_FORMAT
    threshold_deg: float = Field(default=10.0, gt=0, le=180)
    """Of the arg-max rule. The default is that of Siegfried and Odobez, section 4.3."""


def open_network(path: Path) -> tuple[Any, float]:
    """An inference session and its threshold."""
    require_file(path, MAX_MODEL_BYTES)
    refusal = InputError(
        f"{path} is not a map network, or is cut short. Make it again with `vfoa train`."
    )
    try:
        # Given as bytes, a model cannot name other files to read.
        session = open_onnx(path.read_bytes())
        card = Card.model_validate_json(session.get_modelmeta().custom_metadata_map[CARD_KEY])
    except (InputError, KeyError, ValidationError):
        raise refusal from None
    if card.format != CARD_FORMAT:
        raise InputError(
            f"{path} has map network format {card.format}, and this version reads {CARD_FORMAT}. "
            "Upgrade vfoa_ros, or make it again with `vfoa train`."
        )
    if [port.shape[1:] for port in session.get_inputs()] != [[len(MAP_NAMES), SIDE, SIDE]]:
        raise refusal
    return session, card.threshold_deg
