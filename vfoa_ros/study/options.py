"""The choices that an analysis takes, beside its input."""

from dataclasses import dataclass, field
from pathlib import Path

from vfoa_ros.core.scene import Scene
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
    perception: PerceptionSettings = field(default_factory=PerceptionSettings)
    topics: CameraTopics | None = None
    """Which of a bag's topics to read, where it has several cameras."""
    answers: Path | None = None
    """Joins those of the recording's folder."""
