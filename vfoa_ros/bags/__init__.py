"""Reading, recovering and writing rosbags, and decoding their messages without rclpy."""
