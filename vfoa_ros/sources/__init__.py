"""Cameras, videos and bags: each yields timestamped frames."""
