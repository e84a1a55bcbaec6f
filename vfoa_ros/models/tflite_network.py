"""A LiteRT model as a function."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from vfoa_ros.models.runtime import open_tflite


class TfliteNetwork:
    """Takes one BGR picture, and gives the outputs for it without their batch dimension."""

    def __init__(self, model: Path | bytes, black: float) -> None:
        """The network wants RGB values that run from `black` to one."""
        self._interpreter = open_tflite(model)
        self._black = black
        self._input = self._interpreter.tensor(self._interpreter.get_input_details()[0]["index"])
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]

    def __call__(self, picture: NDArray[np.uint8]) -> list[NDArray[np.float32]]:
        rgb = cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)
        self._input()[0] = rgb * np.float32((1 - self._black) / 255) + np.float32(self._black)
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index)[0] for index in self._outputs]
