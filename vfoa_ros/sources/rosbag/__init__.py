"""Frames and recorded features from a rosbag."""
