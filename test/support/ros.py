"""Real graphs over real DDS, and a node with default middleware settings that watches them."""

import itertools
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
import rclpy
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from vfoa_ros.nodes.runtime import qos

ROOT = Path(__file__).resolve().parents[2]
VFOA = [sys.executable, ROOT / "scripts/vfoa"]
# Generous, since a loaded machine is no fault. Speed is for the benchmark to judge.
PATIENCE_S = 60
# Each of pytest's workers has domains of its own.
_WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_DOMAINS = (20 + 35 * (_WORKER % 2) + (os.getpid() + n) % 35 for n in itertools.count())


def wait_for(condition, what="the condition", timeout_s=PATIENCE_S):
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Timed out waiting for {what}"
        time.sleep(0.005)
    return value


class Program:
    def __init__(self, command, environment):
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [str(word) for word in command],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )

    @property
    def log(self):
        return Path(self._log.name).read_text(errors="replace")

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def node(self, name):
        def find():
            for child in self.children():
                with suppress(psutil.Error):
                    if child.cmdline()[:1] == [f"vfoa_{name}"]:
                        return child
            return None

        return wait_for(find, f"the {name} process")

    def segments(self):
        """Fast DDS's shared memory, of every node."""
        files = (file.path for child in self.children() for file in child.open_files())
        return [Path(f[:-3]) for f in files if f.endswith("_el") and "port" not in f]

    def interrupt(self):
        """Ctrl-C, as a terminal sends it. Returns the status."""
        os.killpg(self.process.pid, signal.SIGINT)
        return self.wait()

    def wait(self):
        return self.process.wait(2 * PATIENCE_S)

    def close(self):
        if self.process.poll() is None:
            self.interrupt()
        print(self.log)
        self._log.close()


class Lab:
    """One ROS domain of its own."""

    def __init__(self):
        self.domain = next(_DOMAINS)
        self._programs = []
        self._actions = {}
        self._context = rclpy.Context()
        rclpy.init(
            args=[],
            context=self._context,
            domain_id=self.domain,
            signal_handler_options=SignalHandlerOptions.NO,
        )
        self.node = rclpy.create_node("lab", context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._closing = threading.Event()
        self._spinner = threading.Thread(target=self._spin)
        self._spinner.start()

    def start(self, *command, **environment):
        environment = {**os.environ, "ROS_DOMAIN_ID": str(self.domain), **environment}
        self._programs.append(Program(command, environment))
        return self._programs[-1]

    def run(self, *arguments):
        return self.start(*VFOA, "run", *arguments)

    def listen(self, message_type, topic, profile=qos.EVENTS):
        messages = []
        self.node.create_subscription(message_type, topic, lambda m: messages.append(m), profile)
        return messages

    def publisher(self, message_type, topic, profile=qos.EVENTS, subscribers=1):
        publisher = self.node.create_publisher(message_type, topic, profile)
        wait_for(lambda: publisher.get_subscription_count() >= subscribers, f"a reader of {topic}")
        return publisher

    def call(self, service_type, service, **fields):
        client = self.node.create_client(service_type, service)
        assert client.wait_for_service(PATIENCE_S), service
        return result_of(client.call_async(service_type.Request(**fields)))

    def ask(self, action_type, action, **fields):
        """The handle of a goal that was sent."""
        if action not in self._actions:
            self._actions[action] = ActionClient(self.node, action_type, action)
        assert self._actions[action].wait_for_server(PATIENCE_S), action
        return result_of(self._actions[action].send_goal_async(action_type.Goal(**fields)))

    def act(self, action_type, action, **fields):
        return result_of(self.ask(action_type, action, **fields).get_result_async())

    def wait_for_chain(self, *topics):
        """Until a node besides ours reads each of these, and has had time to meet its writer."""
        for topic in topics:
            wait_for(
                lambda topic=topic: any(
                    reader.node_name.startswith("vfoa_")
                    for reader in self.node.get_subscriptions_info_by_topic(topic)
                ),
                f"a reader of {topic}",
            )
        time.sleep(2.5)  # Discovery repeats what it lost once a second.

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for program in reversed(self._programs):
            program.close()
        self._closing.set()
        self._spinner.join()
        self.node.destroy_node()
        rclpy.shutdown(context=self._context)

    def _spin(self):
        while not self._closing.is_set():
            self._executor.spin_once(0.05)


def result_of(future):
    wait_for(future.done, "an answer")
    return future.result()


def more(messages, count=1):
    """The next messages of a list that `listen` fills."""
    start = len(messages)
    wait_for(lambda: len(messages) >= start + count, f"{count} more messages")
    return messages[start : start + count]


def eventually(messages, condition):
    """The first message from now on that meets the condition."""
    start = len(messages)
    return wait_for(lambda: [m for m in messages[start:] if condition(m)], "a fitting message")[0]


def named(things, name):
    return next(
        (t for t in things if name in (getattr(t, "name", 0), getattr(t, "person", 0))), None
    )


def seconds(stamp):
    return stamp.sec + stamp.nanosec / 1e9


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True
