"""The life of a node's process: start, spin, and end with a status that the launcher reads."""

import gc
import importlib
import os
import shutil
import sys
import tempfile
import time
import traceback
from contextlib import ExitStack
from pathlib import Path

from rclpy.executors import SingleThreadedExecutor

from vfoa_ros.core.errors import InputError
from vfoa_ros.graph.signals import catch_stop_signals
from vfoa_ros.graph.state import ALL_IN_ONE, BAD_INPUT, NODES, STATE_VARIABLE, StateFolder
from vfoa_ros.nodes.runtime.base import StageNode
from vfoa_ros.nodes.runtime.context import starting_ros


def main(executable: str) -> int:
    # rosidl would import its whole code generator with the first message, and does without it
    # when it is absent. That saves each node 15 MB and a tenth of its start.
    sys.modules["rosidl_generator_py.generate_py_impl"] = None  # type: ignore[assignment]
    with ExitStack() as stack:
        given = os.environ.get(STATE_VARIABLE)
        state = StateFolder(Path(given or stack.enter_context(tempfile.TemporaryDirectory())))
        try:
            _run(executable, state, stack)
        except Exception as error:
            text = f"Error: {error}" if isinstance(error, InputError) else traceback.format_exc()
            print(text, file=sys.stderr)
            # What worked at the start, such as a camera that is now unplugged, may come back.
            # What never did would fail for ever.
            return 1 if state.read(f"{executable}.started") else BAD_INPUT
    return 0


def _run(executable: str, state: StateFolder, stack: ExitStack) -> None:
    signals = catch_stop_signals()
    launcher = state.read("launcher")
    names = [executable]
    if executable == ALL_IN_ONE:
        names = (state.read("nodes") or ",".join(NODES[:-2])).split(",")
    state.free_shared_memory(executable)
    nodes: list[StageNode] = []
    sends_images = bool({"capture", "overlay"} & set(names))
    reads_images = bool({"skeleton", "overlay", "recorder"} & set(names))
    with starting_ros(stack, sends_images, reads_images):
        executor = SingleThreadedExecutor()
        for name in names:
            node = _node_class(name)(name, state)
            stack.callback(node.destroy_node)
            state.note_shared_memory(executable)
            node.start()
            stack.callback(node.stop)
            executor.add_node(node)
            nodes.append(node)
    state.write(f"{executable}.started", "yes")
    # Scanning the libraries' objects for garbage would stall a frame now and then.
    gc.freeze()
    while not (signals or any(node.finished for node in nodes)):
        if launcher and int(launcher) != os.getppid():
            # The launcher was killed, and nobody else would stop the camera or clean up.
            stack.callback(shutil.rmtree, state.path, ignore_errors=True)
            break
        executor.spin_once()
    for node in nodes:
        node.on_shutdown()
    end_s = time.monotonic() + max(node.linger_s for node in nodes)
    while (left_s := end_s - time.monotonic()) > 0:
        executor.spin_once(left_s)


def _node_class(name: str) -> type[StageNode]:
    """`head_pose` is `HeadPoseNode` in `nodes.head_pose_node`. Only that module is imported."""
    module = importlib.import_module(f"vfoa_ros.nodes.{name}_node")
    node_class: type[StageNode] = getattr(module, name.title().replace("_", "") + "Node")
    return node_class
