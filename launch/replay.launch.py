"""The graph on a bag's own clock: ros2 launch vfoa_ros replay.launch.py bag:=DIR"""

from launch import LaunchDescription
from vfoa_ros.nodes.runtime.launching import launch_description

BAG = "The rosbag to play. Leave it out to listen to `ros2 bag play --clock` instead."


def on_bag_time(arguments: dict[str, str]) -> dict[str, str]:
    # A player stands in for the driver that was recorded.
    listening = {} if "color_topic" in arguments else {"source": "azure_kinect"}
    source = {"source": bag} if (bag := arguments.pop("bag", "")) else listening
    return {**source, "use_sim_time": "true", **arguments}


def generate_launch_description() -> LaunchDescription:
    return launch_description({"bag": BAG}, on_bag_time)
