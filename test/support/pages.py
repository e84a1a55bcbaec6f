"""A made-up RGB-D camera, and requests to a page's server without a browser."""

import json
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import numpy as np

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.frame import Depth, Frame
from vfoa_ros.core.mounting import Mounting
from vfoa_ros.core.scene import CameraSpec
from vfoa_ros.pages.scene.stills import PhotoStills

CAMERA = Camera(640, 360, 500.0, 500.0, 320.0, 180.0)


def wall_frame(stamp_ns=0, has_depth=True):
    """A wall at 3 m. A box at 1 m covers pixels 400-500 by 200-300; the top 40 rows are a hole."""
    color = np.full((360, 640, 3), 200, dtype=np.uint8)
    depth = np.full((360, 640), 3000, dtype=np.uint16)
    color[200:300, 400:500], depth[200:300, 400:500], depth[:40] = (40, 90, 160), 1000, 0
    return Frame(stamp_ns, color, CAMERA, Depth(depth, 0.001) if has_depth else None)


def wall_photo(has_depth=True, **camera):
    return PhotoStills(wall_frame(has_depth=has_depth), Mounting(CameraSpec(**camera)))


def ask(link, action, key, message=None, method="POST"):
    """The status, and the first reply."""
    with closing(HTTPConnection(urlsplit(link).netloc)) as connection:
        connection.request(method, action, json.dumps(message or {}), {"X-Key": key})
        response = connection.getresponse()
        return response.status, json.loads(response.readline())


def claim(link):
    return ask(link, "/claim", urlsplit(link).fragment)[1]["key"]
