"""A made-up RGB-D camera, and the scene editor served from a thread."""

import json
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import numpy as np

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.frame import Depth, Frame
from vfoa_ros.pages.server import EditorServer

CAMERA = Camera(640, 360, 500.0, 500.0, 320.0, 180.0)


def wall_frame(stamp_ns=0):
    """A wall at 3 m. A box at 1 m covers pixels 400-500 by 200-300; the top 40 rows are a hole."""
    color = np.full((360, 640, 3), 200, dtype=np.uint8)
    depth = np.full((360, 640), 3000, dtype=np.uint16)
    color[200:300, 400:500], depth[200:300, 400:500], depth[:40] = (40, 90, 160), 1000, 0
    return Frame(stamp_ns, color, CAMERA, Depth(depth, 0.001))


@contextmanager
def serving(editor):
    with EditorServer(editor) as server:
        thread = threading.Thread(target=server.serve_forever, args=[0.02])
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()


def ask(link, action, key, message=None, method="POST"):
    with closing(HTTPConnection(urlsplit(link).netloc)) as connection:
        connection.request(method, action, json.dumps(message or {}), {"X-Key": key})
        response = connection.getresponse()
        return response.status, json.loads(response.read())


def claim(link):
    return ask(link, "/claim", urlsplit(link).fragment)[1]["key"]
