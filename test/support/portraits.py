"""Real faces as tracks, and tiny ONNX networks whose answers are known."""

import csv
import io
from dataclasses import replace
from functools import cache

import numpy as np
import onnx
from onnx import helper, numpy_helper

from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.core.tracks import Tracks
from vfoa_ros.perception.head_pose.stage import HeadPoseStage
from vfoa_ros.perception.photo import tracks_in_photo
from vfoa_ros.sources.photo import read_photo

DEFAULT = PerceptionSettings()
MOBILEGAZE, GAZENET = "mobileone_s0_gaze_from_fp16.onnx", "mpiigaze_resnet_preact.onnx"
FRAME_NS = 33_333_333
EYES_RIGHT, EYES_LEFT = "eye_gaze/p2_+25.jpg", "eye_gaze/p2_-25.jpg"


def head_photo(data, person, pan, tilt=0):
    """Positive pan faces the image's left, and positive tilt up."""
    return next((data / "head_pose").glob(f"person{person:02}1??{tilt:+}{pan:+}.jpg"))


@cache
def track_of(path):
    return tracks_in_photo(read_photo(path, 17), DEFAULT, bodies=False).tracks[0]


@cache
def posed_track_of(path):
    return HeadPoseStage(DEFAULT).process(Tracks(0, (track_of(path),))).tracks[0]


def with_crop(track, crop):
    return replace(track, face=replace(track.face, crop=crop))


def faces_rows(result):
    assert result.returncode == 0, result.stderr
    return list(csv.DictReader(io.StringIO(result.stdout)))


def vector(row, prefix=""):
    return np.array([float(row[prefix + axis]) for axis in "xyz"])


def save_network(path, nodes, inputs, outputs, **constants):
    """`inputs` and `outputs` map names to shapes; `nodes` are (operator, inputs, output)."""

    def described(tensors):
        return [helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, s) for n, s in tensors]

    graph = helper.make_graph(
        [helper.make_node(operator, names, [output]) for operator, names, output in nodes],
        "test",
        described(inputs.items()),
        described(outputs.items()),
        [numpy_helper.from_array(np.float32(value), name) for name, value in constants.items()],
    )
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8), path
    )
    return path


def save_binned(path, first_bin, second_bin, bins=90, names=("yaw", "pitch"), size=448):
    """A network in L2CS-Net's form that is always sure of the same two bins."""
    first, second = 50 * np.eye(bins)[[first_bin, second_bin], None]
    return save_network(
        path,
        [("Identity", ["first"], names[0]), ("Identity", ["second"], names[1])],
        {"input": ["batch", 3, size, size]},
        {name: ["batch", bins] for name in names},
        first=first,
        second=second,
    )


def save_head_echo(path, mixing=((1, 0), (0, 1)), channels=1):
    """A network in GazeNet's form whose gaze is the head pose times a matrix."""
    inputs = {"pose": [1, 2], "eye": [1, channels, 36, 60]}
    return save_network(
        path, [("MatMul", ["pose", "m"], "gaze")], inputs, {"gaze": [1, 2]}, m=mixing
    )
