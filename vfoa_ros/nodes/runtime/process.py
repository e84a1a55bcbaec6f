"""The life of a node's process: start, spin, and end with a status that the supervisor reads."""

import ctypes
import gc
import importlib
import sys
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from vfoa_ros.core.errors import InputError
from vfoa_ros.graph.description import ALL_IN_ONE, PIPELINE
from vfoa_ros.graph.shared_memory import new_state_folder, protect_segments
from vfoa_ros.graph.signals import catch_stop_signals
from vfoa_ros.graph.state import StateFolder
from vfoa_ros.nodes.runtime.base import TICK_S, StageNode
from vfoa_ros.nodes.runtime.context import starting_ros

try:
    # The usual executor builds a wait set twice for each message, which costs half a millisecond.
    from rclpy.experimental import EventsExecutor as Executor
except ImportError:  # Humble, and Jazzy's first releases.
    from rclpy.executors import SingleThreadedExecutor as Executor

BAD_INPUT = 2
_TRIM_PERIOD_S = 10.0


def main(executable: str) -> int:
    """The entry point of every executable."""
    # rosidl would import its whole code generator with the first message, and does without it
    # when it is absent. That saves 15 MB and a tenth of the start.
    sys.modules["rosidl_generator_py.generate_py_impl"] = None  # type: ignore[assignment]
    if executable == "graph":
        return int(importlib.import_module("vfoa_ros.nodes.runtime.supervisor").main())
    signals = catch_stop_signals()
    with new_state_folder() as state:
        names = PIPELINE if executable == ALL_IN_ONE else [executable]
        return run_nodes(names, state, lambda: not signals)


def run_nodes(names: Sequence[str], state: StateFolder, goes_on: Callable[[], bool]) -> int:
    """`goes_on` is asked after every callback. Returns the exit status."""
    try:
        with ExitStack() as stack:
            _spin(names, state, stack, goes_on)
    except Exception as error:
        text = f"Error: {error}" if isinstance(error, InputError) else traceback.format_exc()
        print(text, file=sys.stderr)
        return BAD_INPUT
    return 0


def node_class(name: str) -> type[StageNode]:
    """`head_pose` is `HeadPoseNode` in `nodes.head_pose_node`. Only that module is imported."""
    module = importlib.import_module(f"vfoa_ros.nodes.{name}_node")
    found: type[StageNode] = getattr(module, name.title().replace("_", "") + "Node")
    return found


def _spin(
    names: Sequence[str], state: StateFolder, stack: ExitStack, goes_on: Callable[[], bool]
) -> None:
    nodes: list[StageNode] = []
    sends_images = bool({"capture", "overlay"} & set(names))
    reads_images = bool({"skeleton", "overlay", "recorder", "console"} & set(names))
    with starting_ros(stack, sends_images, reads_images):
        executor = Executor()
        for name in names:
            node = node_class(name)(name, state)
            stack.callback(node.destroy_node)
            protect_segments(state)
            node.start()
            stack.callback(node.save_frame_counts)
            stack.callback(node.stop)
            executor.add_node(node)
            nodes.append(node)
    # Scanning the libraries' objects for garbage would stall a frame now and then.
    gc.freeze()
    # Loading a model, or a backlog of images, leaves free memory that glibc would keep for ever.
    trim, trim_s = getattr(ctypes.CDLL(None), "malloc_trim", int), 0.0
    while goes_on() and not any(node.finished for node in nodes):
        if time.monotonic() >= trim_s:
            trim(0)
            trim_s = time.monotonic() + _TRIM_PERIOD_S
        executor.spin_once(TICK_S)  # Without a timeout, the events executor may never wake.
    for node in nodes:
        node.on_shutdown()
    end_s = time.monotonic() + max(node.linger_s for node in nodes)
    while (left_s := end_s - time.monotonic()) > 0:
        executor.spin_once(left_s)
