"""The nearest target within a fixed angle of the gaze."""

from pydantic import Field

from vfoa_ros.core.geometry import Array, angle_deg
from vfoa_ros.inference.estimator import ViewEstimator, probabilities_from_odds
from vfoa_ros.inference.model_file import Parameters
from vfoa_ros.inference.view import View


class ConeParameters(Parameters):
    threshold_deg: float = Field(default=10.0, gt=0, le=180)
    """The default is that of Siegfried and Odobez, section 4.3."""
    softness_deg: float = Field(default=2.5, gt=0)
    """The angle over which a target's odds fall by a factor of e. It changes no decision."""


class Cone(ViewEstimator):
    name = "cone"

    def __init__(self, parameters: ConeParameters | None = None) -> None:
        super().__init__()
        self.parameters = parameters or ConeParameters()

    def filter(self, view: View) -> Array:
        margin = self.parameters.threshold_deg - angle_deg(view.looking[:, None], view.directions)
        return probabilities_from_odds(margin / self.parameters.softness_deg)
