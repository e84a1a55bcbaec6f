"""Small video files."""

from fractions import Fraction

import av
import numpy as np


def marked_picture(size=(96, 64)):
    """Dark, with a red square at the top left."""
    picture = np.zeros((size[1], size[0], 3), np.uint8)
    picture[:24, :24] = (0, 0, 255)
    return picture


def write_video(
    path, times_ms, pictures=None, rotation=0, aspect=1, sound=None, options=None, key_every=250
):
    """`sound` is float samples (n, channels) at 48 kHz, which start at time zero."""
    pictures = pictures or [marked_picture()] * len(times_ms)
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(
            "libx264",
            rate=25,
            options={"crf": "10", "threads": "1", "g": str(key_every), "sc_threshold": "0"},
        )
        stream.codec_context.height, stream.codec_context.width = pictures[0].shape[:2]
        stream.codec_context.time_base = Fraction(1, 1000)
        stream.codec_context.sample_aspect_ratio = Fraction(aspect)
        if rotation:
            stream.set_display_rotation(rotation)
        if sound is not None:
            layout = {1: "mono", 2: "stereo", 8: "7.1"}[sound.shape[1]]
            track = container.add_stream("aac", rate=48000, layout=layout)
            block = av.AudioFrame.from_ndarray(sound.astype("f4").reshape(1, -1), "flt", layout)
            block.sample_rate, block.pts = 48000, 0
            container.mux([*track.encode(block), *track.encode()])
        for time_ms, picture in zip(times_ms, pictures, strict=True):
            frame = av.VideoFrame.from_ndarray(picture, "bgr24")
            frame.pts, frame.time_base = time_ms, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path
