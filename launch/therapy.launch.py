"""The whole graph: ros2 launch vfoa_ros therapy.launch.py source:=sim"""

from launch import LaunchDescription
from vfoa_ros.nodes.runtime.launching import launch_description


def generate_launch_description() -> LaunchDescription:
    return launch_description()
