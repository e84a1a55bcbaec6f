"""Keeping each person's track and name from frame to frame."""
