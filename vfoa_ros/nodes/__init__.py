"""ROS 2 nodes, each a thin shell around one stage. The only package that imports rclpy."""
