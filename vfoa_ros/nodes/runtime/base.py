"""What all our nodes share: parameters, a steady tick, diagnostics and care with bad messages."""

import time
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from std_msgs.msg import Header

from vfoa_ros.core.pairing import clock_shift_ns
from vfoa_ros.graph.options import DESCRIPTIONS, GraphOptions, optional_path, parse_options
from vfoa_ros.graph.state import FINISHED, SCENE, StateFolder, frame_count_file
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.convert import time_ns
from vfoa_ros.nodes.runtime.health import Health
from vfoa_ros.nodes.runtime.link_check import LinkCheck
from vfoa_ros.sources.stamps import RisingStamps, stamp_ns

try:
    from rclpy import event_handler as qos_events
except ImportError:  # Humble.
    from rclpy import qos_event as qos_events  # type: ignore[no-redef,unused-ignore]

if TYPE_CHECKING:
    from vfoa_ros.core.scene import Scene

TICK_S = 0.25
# With one tick on top, a controller knows within a second that results have stopped.
STALLED_S = 0.6
MODEL_PARAMETERS = ("model_set", "gaze_backend", "gaze_model", "provider")
CAMERA_PARAMETERS = ("source", "color_topic", "depth_topic", "info_topic", "hfov_deg")
_TICKS_PER_REPORT = 4
_REPEAT_WARNING_S = 10.0


class StageNode(Node):
    uses: ClassVar[tuple[str, ...]] = ()
    """The options that this node declares as parameters."""
    reads: ClassVar[str] = ""
    """The topic of ours that brings every frame. The node restarts if it misses them all."""
    writes: tuple[str, ...] = ()
    """The topics on which `frame_done` has passed a frame on."""
    linger_s: ClassVar[float] = 0.0

    def __init__(self, name: str, state: StateFolder, options: GraphOptions | None = None) -> None:
        super().__init__(f"vfoa_{name}")
        self.state = state
        self.options = options or parse_options({key: self._declare(key) for key in self.uses})
        self.health = Health(self.get_fully_qualified_name())
        self.finished = False
        """Set to end the process."""
        self._stamps = RisingStamps()
        self.stage_offset_ns = 0
        """Stage time less capture time: zero unless the camera's clock has stepped."""
        self._newest_ns: int | None = None
        self._clock_shift_ns = 0
        self._warned_s: dict[str, float] = {}
        self._ticks = self._unsaved_frames = 0
        self._link = LinkCheck(state, self.reads)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", qos.FRAMES)
        # Steady, so that it goes on while a bag's clock is paused.
        self.create_timer(TICK_S, self._on_tick, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def start(self) -> None:
        """Load the stage, then subscribe: a subscription tells capture that the node is ready."""
        raise NotImplementedError

    def tick(self) -> None:
        """Runs four times a second, whether frames come or not."""

    def each_second(self) -> None:
        """Runs before each report on /diagnostics."""

    def on_shutdown(self) -> None:
        """Runs when the node is told to stop, which then spins on for `linger_s`."""

    def stop(self) -> None:
        """Runs once at the very end, after an error too."""

    @cached_property
    def scene(self) -> "Scene":
        # Imported here, so that each node starts with no more than it needs.
        from vfoa_ros.core.scene import Scene

        if (checked := self.state.read(SCENE)) is not None:
            return Scene.model_validate_json(checked)
        from vfoa_ros.core.scene_file import load_scene

        return load_scene(optional_path(self.options.scene))

    def subscribe(
        self,
        message_type: Any,
        topic: str,
        callback: Callable[[Any], None],
        profile: Any = qos.FRAMES,
        **settings: Any,
    ) -> Any:
        """A subscription that reports a malformed message and goes on."""

        def guarded(message: Any) -> None:
            if topic == self.reads:
                self._link.note_message()
            try:
                callback(message)
            except ValueError as error:
                self.reject(topic, error)

        events = qos_events.SubscriptionEventCallbacks(use_default_callbacks=False)
        return self.create_subscription(
            message_type, topic, guarded, profile, event_callbacks=events, **settings
        )

    def create_publisher(self, *arguments: Any, **settings: Any) -> Any:
        """Without rclpy's handlers for a QoS mismatch, of which the other side warns as well.

        The executor would gather two of them for each topic, again for every message.
        """
        events = qos_events.PublisherEventCallbacks(use_default_callbacks=False)
        return super().create_publisher(*arguments, **{"event_callbacks": events, **settings})

    def serve(self, service_type: Any, name: str, act: Callable[[Any], None]) -> None:
        """A service whose answer is success, or the message of the error that `act` raises."""

        def answer(request: Any, response: Any) -> Any:
            try:
                act(request)
                response.success = True
            except ValueError as error:
                response.message = str(error)
            return response

        self.create_service(service_type, name, answer)

    def remember(self, name: str, text: str) -> None:
        """Keep something for after a restart. A full disk must not stop the results."""
        try:
            self.state.write(name, text)
        except OSError as error:
            self.report_problem(
                "state", f"A restart would lose its state: {error}. Free some space."
            )

    def reject(self, topic: str, error: ValueError) -> None:
        self.health.counts["bad_messages"] += 1
        self.report_problem(
            topic, f"A message on {self.resolve_topic_name(topic)} was left out: {error}"
        )

    def report_problem(self, kind: str, text: str, is_error: bool = False) -> None:
        """Show a problem on /diagnostics, and now and then in the log."""
        if is_error and self.state.read(FINISHED) is not None:
            return  # After a file's end, silence is no fault.
        self.health.problem(kind, text, is_error)
        if time.monotonic() - self._warned_s.get(kind, -_REPEAT_WARNING_S) >= _REPEAT_WARNING_S:
            self._warned_s[kind] = time.monotonic()
            if is_error:
                self.get_logger().error(text)
            else:
                self.get_logger().warning(text)

    def stamped(self, image: Any) -> Any:
        """Some publishers never stamp their images, which then get the time of arrival."""
        if not stamp_ns(image):
            image.header.stamp = self.get_clock().now().to_msg()
        return image

    def stage_time(self, message: Any) -> int:
        """A frame's stamp, made to rise even where the camera's does not. Call once a frame."""
        stamp = stamp_ns(message)
        stage_ns = self._stamps.next(stamp, time.monotonic_ns())
        self.stage_offset_ns, self._newest_ns = stage_ns - stamp, stage_ns
        self._clock_shift_ns = clock_shift_ns(stamp, self.get_clock().now().nanoseconds)
        return stage_ns

    def stage_now(self) -> int | None:
        """The present on `stage_time`'s scale, for what has no stamp. None before any frame."""
        if self._newest_ns is None:
            return None
        now_ns: int = self.get_clock().now().nanoseconds
        return max(self._newest_ns, now_ns + self._clock_shift_ns + self.stage_offset_ns)

    def frame_done(self, header: Any) -> None:
        self._unsaved_frames += 1
        self.health.frame_done((self.get_clock().now().nanoseconds - time_ns(header.stamp)) / 1e6)

    def save_frame_counts(self) -> None:
        frames, self._unsaved_frames = self._unsaved_frames, 0
        for name in map(frame_count_file, self.writes if frames else ()):
            self.remember(name, str(int(self.state.read(name) or 0) + frames))

    def _declare(self, key: str) -> Any:
        described = ParameterDescriptor(
            description=DESCRIPTIONS[key], read_only=True, dynamic_typing=True
        )
        return self.declare_parameter(key, getattr(GraphOptions, key), described).value

    def _on_tick(self) -> None:
        self.tick()
        self._ticks += 1
        if self._ticks % _TICKS_PER_REPORT == 0:
            self.each_second()
            self.save_frame_counts()
            self._link.check()
            header = Header(stamp=self.get_clock().now().to_msg())
            self._diagnostics.publish(DiagnosticArray(header=header, status=[self.health.report()]))
