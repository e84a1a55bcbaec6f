"""The node graph as a description, and the two ways to start it. Imports no rclpy."""
