"""A LiteRT model as a function."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from vfoa_ros.models.runtime import open_tflite


class TfliteNetwork:
    """Takes one BGR picture, and gives the outputs for it without their batch dimension."""

    def __init__(
        self, model: Path | bytes, black: float = 0, white: float = 1, rgb: bool = True
    ) -> None:
        """The network wants values from `black` to `white`, in the order RGB or else BGR."""
        self._interpreter = open_tflite(model)
        self._black, self._gain, self._rgb = black, (white - black) / 255, rgb
        picture = self._interpreter.get_input_details()[0]
        self.height, self.width = map(int, picture["shape"][1:3])
        self._input = self._interpreter.tensor(picture["index"])
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]

    def __call__(self, picture: NDArray[np.uint8]) -> list[NDArray[np.float32]]:
        pixels = cv2.cvtColor(picture, cv2.COLOR_BGR2RGB) if self._rgb else picture
        cv2.addWeighted(pixels, self._gain, pixels, 0, self._black, self._input()[0], cv2.CV_32F)
        self._interpreter.invoke()
        outputs = (self._interpreter.get_tensor(index) for index in self._outputs)
        return [output[0] if len(output) == 1 else output for output in outputs]
