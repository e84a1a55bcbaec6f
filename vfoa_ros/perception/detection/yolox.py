"""YOLOX-Body-Head-Hand (PINTO model zoo 426): heads from any side, each with its body and hands."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.models.tflite_network import TfliteNetwork
from vfoa_ros.perception.assignment import best_pairs
from vfoa_ros.perception.detection.face import overlap
from vfoa_ros.perception.pixels import Image, cut_out, turning

_BODY, _HEAD, _HAND = range(3)
_MIN_SCORES = {_BODY: 0.35, _HEAD: 0.25, _HAND: 0.5}
_PADDING_GREY = 114
_SAME_HEAD_OVERLAP = 0.7
_IN_BODY_OVERLAP = 0.6


@dataclass(frozen=True, eq=False)
class ScoredBox:
    """In the image's pixels."""

    centre: Array
    size: Array
    score: float

    @property
    def side(self) -> float:
        return math.sqrt(self.size[0] * self.size[1])

    @property
    def corners(self) -> Array:
        """Left, top, right and bottom."""
        return np.concatenate([self.centre - self.size / 2, self.centre + self.size / 2])

    def holds(self, pixel: Array) -> bool:
        return bool((np.abs(pixel - self.centre) <= self.size / 2).all())

    def overlap(self, other: "ScoredBox") -> float:
        return float(overlap(self.centre, self.size, other.centre, other.size))


@dataclass(frozen=True, eq=False)
class HeadBox(ScoredBox):
    """A head with its hair."""

    roll: float = 0.0
    """Of the view in which it was found."""
    body: ScoredBox | None = None
    hands: tuple[ScoredBox, ...] = ()


class HeadDetector:
    def __init__(self, weights: Path) -> None:
        self._network = TfliteNetwork(weights, white=255, rgb=False)

    def detect(
        self, image: Image, quarter_turns: int = 0, part: ScoredBox | None = None
    ) -> tuple[list[HeadBox], list[ScoredBox]]:
        """The heads, best first, and the bodies that have none.

        The network misses heads that lie on their side. It sees those upright that are rolled
        clockwise by `quarter_turns`. It misses small ones too, unless shown only a `part`.
        """
        roll = math.remainder(quarter_turns * math.pi / 2, math.tau)
        extent = np.array(image.shape[1::-1], dtype=np.float64)
        part = part or ScoredBox((extent - 1) / 2, extent, 1.0)
        boxes = self._boxes(image, part, quarter_turns, roll)
        heads: list[ScoredBox] = []
        for box in boxes[_HEAD]:
            if all(box.overlap(other) < _SAME_HEAD_OVERLAP for other in heads):
                heads.append(box)
        down = turning(roll)[:, 1]
        bodies = best_pairs(heads, boxes[_BODY], lambda head, body: _body_fit(head, body, down))
        arms = [(head, side) for head in bodies for side in range(2)]
        hands = best_pairs(
            boxes[_HAND], arms, lambda hand, arm: _hand_fit(hand, arm[0], bodies[arm[0]], down)
        )
        owned = {head: tuple(h for h in hands if hands[h][0] is head) for head in heads}
        found = [HeadBox(h.centre, h.size, h.score, roll, bodies.get(h), owned[h]) for h in heads]
        return found, [body for body in boxes[_BODY] if body not in bodies.values()]

    def _boxes(
        self, image: Image, part: ScoredBox, quarter_turns: int, roll: float
    ) -> dict[int, list[ScoredBox]]:
        order = slice(None, None, -1 if quarter_turns % 2 else 1)
        centre, extent, room = part.centre, part.size, (self._network.width, self._network.height)
        scale = float((extent / room[order]).max())
        width, height = np.maximum(np.rint(extent / scale), 1).astype(int).tolist()
        small = np.rot90(cut_out(image, centre, scale, (width, height)), quarter_turns)
        # Padding finds more heads than stretching does.
        picture = np.full((*room[::-1], 3), _PADDING_GREY, np.uint8)
        picture[: small.shape[0], : small.shape[1]] = small
        shown, turn = np.array(small.shape[1::-1]), turning(roll)
        boxes: dict[int, list[ScoredBox]] = {kind: [] for kind in _MIN_SCORES}
        rows = self._network(picture)[0].tolist()
        for _, kind, score, *corners in sorted(rows, key=lambda row: -row[2]):
            if score < _MIN_SCORES[kind]:
                continue
            first, last = np.reshape(corners, (2, 2)).clip(0, shown)
            if (last - first).min() >= 1:
                at = centre + scale * turn @ ((first + last - shown) / 2)
                boxes[kind].append(ScoredBox(at, scale * (last - first)[order], score))
        return boxes


def _body_fit(head: ScoredBox, body: ScoredBox, down: Array) -> float:
    """A head mostly lies at the top of its own body's box."""
    if head.overlap(body) < _IN_BODY_OVERLAP or body.side < 0.9 * head.side:
        return 0.0
    top_of_body = body.centre - down * (body.size - head.size) / 2
    offset = (head.centre - top_of_body) / head.side
    return head.score * body.score / (1 + 2 * abs(float(offset @ down)) + 0.5 * math.hypot(*offset))


def _hand_fit(hand: ScoredBox, head: ScoredBox, body: ScoredBox, down: Array) -> float:
    chest = head.centre + down * head.side
    return body.holds(hand.centre) * hand.score / (1 + math.dist(hand.centre, chest) / head.side)
