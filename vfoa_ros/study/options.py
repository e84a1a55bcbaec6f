"""The choices that an analysis takes, beside its input."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from vfoa_ros.core.records import Answer
from vfoa_ros.core.scene import Scene, SessionSpec
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.sources.presets import CameraTopics


@dataclass(frozen=True)
class AnalysisOptions:
    scene: Path | Scene | None = None
    """Takes the place of a recording folder's scene.yaml, as `speech` and `marks` do of theirs."""
    speech: Path | None = None
    marks: Path | None = None
    hfov_deg: float | None = None
    estimator: str | None = None
    fitted: Path | None = None
    causal: bool = False
    """Use no later frame, as the live nodes must."""
    overlay: bool = False
    schematic: bool = False
    perception: PerceptionSettings = field(default_factory=PerceptionSettings)
    topics: CameraTopics | None = None
    """Which of a bag's topics to read, where it has several cameras."""
    answers: Path | None = None
    """Joins those of the recording's folder."""
    answer_rows: tuple[Answer, ...] = ()
    """Further answers, which are in no file."""
    session: SessionSpec | None = None
    """From a study's sessions.csv. What it states overrules the scene."""
    study_lessons: tuple[dict[str, Any], ...] = ()
    """What the answers about a study's other sessions taught."""
    out: Path | None = None
    """Where the result will go. Answers and corrections that were made there count too."""
    reuse_features: bool = False
    """Take the features from the result in `out`, if perception would only repeat them."""
