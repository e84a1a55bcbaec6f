"""Searching a whole image for heads and faces, and joining the two."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from vfoa_ros.core.frame import Frame
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.models.catalogue import HEAD_DETECTOR
from vfoa_ros.models.store import optional_weights
from vfoa_ros.perception.assignment import best_pairs
from vfoa_ros.perception.detection.admission import CLEAR_BODY_SCORE, is_person
from vfoa_ros.perception.detection.face import FaceBox, is_same_face
from vfoa_ros.perception.detection.finder import FaceFinder, distinct
from vfoa_ros.perception.detection.head import Detection
from vfoa_ros.perception.detection.yolox import HeadBox, HeadDetector, ScoredBox
from vfoa_ros.perception.pixels import Image

NO_HEAD_DETECTOR = (
    "The head detector is missing, so only people whose faces show are found. "
    "Run 'vfoa models fetch'."
)
QUARTER_TURNS = (1, 3, 2)
SAME_HEAD_FACES = 0.7

# The least score at which a head is worth more looks, and at which another view of it counts.
_MIN_ROLLED_SCORE, _MIN_OTHER_VIEW_SCORE = 0.45, 0.7
_CLOSER_LOOK, _MAX_CLOSER_LOOKS = 1.3, 3

Scan = Callable[[Frame, Sequence[Detection]], list[Detection]]
"""What a network made of a whole image. It takes the detections that are known in that frame, or
in the next, and returns them with more.
"""


class HeadSearch:
    def __init__(self, settings: PerceptionSettings) -> None:
        self.faces = FaceFinder(settings)
        weights = optional_weights(HEAD_DETECTOR)
        self._detector = HeadDetector(weights) if weights else None
        self.alerts = () if weights else (NO_HEAD_DETECTOR,)
        self.headless: list[ScoredBox] = []
        """The bodies whose head the last upright search did not find, best first."""

    def everywhere(self, frame: Frame, sizes_px: Sequence[int], views: bool) -> list[Detection]:
        """All that can be found without any history. The other `views` take twice as long."""
        image = frame.color
        found = self.scan_heads(image)(frame, self.scan_faces(image, sizes_px)(frame, []))
        if views or not found:
            for quarter_turns in QUARTER_TURNS:
                found = self.scan_heads(image, quarter_turns)(frame, found)
            for body in self.headless[:_MAX_CLOSER_LOOKS]:
                found = self.scan_heads(image, around=body)(frame, found)
        return found

    def scan_faces(self, image: Image, sizes_px: Sequence[int]) -> Scan:
        """Sweep for faces in the image shrunk to each of these sizes."""
        proposals = [face for size in sizes_px for face in self.faces.sweep(image, size)]
        return partial(self._with_faces, proposals)

    def scan_heads(
        self, image: Image, quarter_turns: int = 0, around: ScoredBox | None = None
    ) -> Scan:
        """Run the head detector, or else a quick sweep for faces."""
        if self._detector is None:
            return self.scan_faces(image, () if quarter_turns else self.faces.network.sweep_px[:1])
        part = around and replace(around, size=np.full(2, _CLOSER_LOOK * around.size.max()))
        heads, headless = self._detector.detect(image, quarter_turns, part)
        return partial(self._with_heads, heads, headless, bool(quarter_turns or around))

    def _with_faces(
        self, proposals: list[FaceBox], frame: Frame, known: Sequence[Detection]
    ) -> list[Detection]:
        image = frame.color
        shown = [detection.face for detection in known if detection.face]
        faces = distinct(self.faces.confirm(image, distinct(proposals, shown)), shown)
        faces = [self.faces.at_best_roll(image, face.place, face) or face for face in faces]
        new = [Detection.of_face(frame, face) for face in distinct(faces, shown)]
        rest = [old for old in known if old.face or not any(is_same_head(old, n) for n in new)]
        return rest + self._judged(new, [*rest, *new])

    def _with_heads(
        self,
        heads: list[HeadBox],
        headless: list[ScoredBox],
        is_other_view: bool,
        frame: Frame,
        known: Sequence[Detection],
    ) -> list[Detection]:
        if is_other_view:
            # Another view adds only those whom the whole, upright one has left open.
            settled = [s for s in known if s.face or (s.head and s.may_be_new)]
            heads = [head for head in heads if head.score >= _MIN_OTHER_VIEW_SCORE]
            heads = [head for head in heads if not any(_fit(head, seen) for seen in settled)]
        owners = best_pairs(heads, known, _fit)
        found = [seen for seen in known if seen not in owners.values()]
        if not is_other_view:
            headless = [body for body in headless if body.score > CLEAR_BODY_SCORE]
            # A head that is bowed or covered may be missed, while the body under it is not.
            self.headless = [b for b in headless if not any(b.holds(s.centre) for s in found)]
            found = [
                replace(seen, is_sure=True) if any(b.holds(seen.centre) for b in headless) else seen
                for seen in found
            ]
        taken = [seen.face for seen in known if seen.face]
        joined = []
        for head in heads:
            joined.append(self._joined(frame, head, owners.get(head), taken))
            taken += filter(None, [joined[-1].face])
        return found + self._judged(joined, [*found, *joined], is_other_view)

    def _joined(
        self, frame: Frame, head: HeadBox, seen: Detection | None, taken: Sequence[FaceBox]
    ) -> Detection:
        """The head with its face, if one shows."""
        # The back of a head passes for a weak face, which only hints at the eyes' place.
        least = (self.faces.network.keep_score + self.faces.network.sure_score) / 2
        if seen and seen.face and seen.face.score >= least:
            return replace(seen, head=head, is_sure=True)
        bare = Detection.of_head(frame, head)
        taken = [face for face in taken if not (seen and face is seen.face)]
        (face,) = self.faces.follow(frame.color, [bare.place])
        if face or head.score >= _MIN_ROLLED_SCORE:
            face = self.faces.at_best_roll(frame.color, face.place if face else bare.place, face)
        if face and not any(is_same_face(face, other) for other in taken):
            with_face = replace(Detection.of_face(frame, face), head=head, is_sure=True)
            if _fit(head, with_face):
                if face.score >= least:
                    return with_face
                bare = replace(bare, centre=face.centre)
        if seen is None:
            return bare
        # Following by pixels is smooth but drifts, and the box is the other way round.
        return replace(bare, centre=(bare.centre + seen.centre) / 2)

    def _judged(
        self, new: Sequence[Detection], everyone: Sequence[Detection], is_other_view: bool = False
    ) -> list[Detection]:
        clear = self.faces.network.clear_score
        return [replace(s, may_be_new=is_person(s, everyone, clear, is_other_view)) for s in new]


def is_same_head(a: Detection, b: Detection, within_faces: float = SAME_HEAD_FACES) -> bool:
    return math.dist(a.centre, b.centre) < within_faces * max(a.height, b.height)


def _fit(head: HeadBox, seen: Detection) -> float:
    """Positive if the box may be this detection's head."""
    if not (head.holds(seen.centre) and 0.3 < seen.height / head.side < 1.5):
        return 0.0
    return head.score / (0.3 + math.dist(head.centre, seen.centre) / head.side)
