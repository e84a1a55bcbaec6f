"""What the compact video of a live recording says about the capture behind it."""

from contextlib import suppress

from av.container import InputContainer
from pydantic import BaseModel, Field

from vfoa_ros.core.camera import Camera

LIVE_VIDEO = "video.mp4"
"""In the recording's folder. After each restart it goes on in video_2.mp4 and so on."""

_PREFIX = "vfoa_ros "


class LiveTag(BaseModel):
    start_ns: int
    """The capture stamp of the first picture."""
    width: int = Field(gt=0)
    """Of the captured pictures, which people's pixels and the scene's boxes refer to."""
    height: int = Field(gt=0)
    lens: tuple[float, float, float, float, tuple[float, ...], bool] | None = None

    @classmethod
    def of(cls, start_ns: int, width: int, height: int, camera: Camera | None) -> "LiveTag":
        lens = None
        if camera is not None:
            lens = camera.fx, camera.fy, camera.cx, camera.cy, camera.distortion, camera.fisheye
        return cls(start_ns=start_ns, width=width, height=height, lens=lens)

    @classmethod
    def read(cls, container: InputContainer) -> "LiveTag | None":
        with suppress(ValueError):
            if (comment := container.metadata.get("comment", "")).startswith(_PREFIX):
                return cls.model_validate_json(comment.removeprefix(_PREFIX))
        return None

    @property
    def comment(self) -> str:
        return _PREFIX + self.model_dump_json()

    @property
    def camera(self) -> Camera | None:
        return self.lens and Camera(self.width, self.height, *self.lens)
