"""DDS settings: large images are not lost, and nothing leaves the machine unless the user asks."""

import os
import re
import tempfile
from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager
from pathlib import Path

from vfoa_ros.graph.installation import share_folder
from vfoa_ros.graph.state import memory_folder

NETWORKS = ("localhost", "subnet")
NETWORK_VARIABLE = "VFOA_NETWORK"
DRIVER_VARIABLE = "VFOA_DRIVER_TRANSPORT"

_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
_HUMBLE_LOCALHOST = "ROS_LOCALHOST_ONLY"
# Humble's and Jazzy's Fast DDS read the first name, and Kilted's the second.
_PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
_WAYS_OUT = (
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "ROS2_EASY_MODE",
    "FASTDDS_ENVIRONMENT_FILE",
    "CYCLONEDDS_URI",
    *_PROFILE_VARIABLES,
)
# A segment is resident in full, so only those that send images get the profile's large one.
_SMALL_SEGMENT_BYTES = 2 * 2**20
_SOCKET_LIMIT = Path("/proc/sys/net/core/rmem_max")
_SOCKET_BYTES = 4 * 2**20


def driver_transport() -> str:
    """How a driver's images arrive whole: `shared_memory`, `udp`, or, if neither will do, empty.

    A driver with default settings has a segment of 0.5 MB, which loses half of its images. It
    sends them by UDP instead to a reader that offers no shared memory.
    """
    if any(name in os.environ for name in _PROFILE_VARIABLES):
        return "shared_memory"  # The driver was most likely started with the same profile.
    has_room = _SOCKET_LIMIT.exists() and int(_SOCKET_LIMIT.read_text()) >= _SOCKET_BYTES
    return "udp" if has_room else ""


def driver_advice() -> str:
    return (
        "A driver's images may be lost on the way. Run `sudo sysctl net.core.rmem_max=8388608`, "
        "or start both the driver and vfoa_ros with FASTDDS_DEFAULT_PROFILES_FILE (Humble and "
        "Jazzy: FASTRTPS_DEFAULT_PROFILES_FILE) set to "
        f"{share_folder() / 'config/fastdds_localhost.xml'}."
    )


def set_network(environment: MutableMapping[str, str], network: str) -> None:
    environment[NETWORK_VARIABLE] = network
    environment.pop(_HUMBLE_LOCALHOST, None)
    environment[_RANGE] = network.upper()
    if network == "localhost":
        if environment.get("ROS_DISTRO") == "humble":  # It knows no discovery range.
            environment[_HUMBLE_LOCALHOST] = "1"
        for name in _WAYS_OUT:
            environment.pop(name, None)


@contextmanager
def configured_middleware(sends_images: bool = False, reads_images: bool = False) -> Iterator[None]:
    """Set up this process. Create its nodes inside, since the first of them reads the profile."""
    network = "subnet" if os.environ.get(NETWORK_VARIABLE) == "subnet" else "localhost"
    set_network(os.environ, network)
    profile = (share_folder() / "config" / f"fastdds_{network}.xml").read_text(encoding="utf-8")
    if not sends_images:
        profile = re.sub(r"(?<=<segment_size>)\d+", str(_SMALL_SEGMENT_BYTES), profile)
    if reads_images and os.environ.get(DRIVER_VARIABLE) == "udp":
        profile = re.sub(r"(?<=<userTransports>)\s*<transport_id>shared_memory<.*", "", profile)
    # On a subnet, a profile of the user's own stands.
    if not _uses_fast_dds() or any(name in os.environ for name in _PROFILE_VARIABLES):
        yield
        return
    if network == "localhost":
        # LOCALHOST would add a transport on every interface, which answers any machine that
        # names this one as a peer. The profile alone listens on loopback only.
        os.environ[_RANGE] = "SYSTEM_DEFAULT"
        # Humble's switch would add a second, small segment, which loses images.
        os.environ.pop(_HUMBLE_LOCALHOST, None)
    with tempfile.NamedTemporaryFile(
        "w", suffix=".xml", dir=memory_folder(), encoding="utf-8"
    ) as file:
        file.write(profile)
        file.flush()
        os.environ.update(dict.fromkeys(_PROFILE_VARIABLES, file.name), SKIP_DEFAULT_XML_FILE="1")
        os.environ["RMW_FASTRTPS_USE_QOS_FROM_XML"] = "1"  # For the profile's memory policy.
        try:
            yield
        finally:
            for name in (*_PROFILE_VARIABLES, "RMW_FASTRTPS_USE_QOS_FROM_XML"):
                del os.environ[name]
            set_network(os.environ, network)


def _uses_fast_dds() -> bool:
    """Whether it is chosen, and if nothing is, make it so: it is ROS's default."""
    chosen = os.environ.get("RMW_IMPLEMENTATION") or "rmw_fastrtps_cpp"
    os.environ["RMW_IMPLEMENTATION"] = chosen
    return "fastrtps" in chosen
