"""Body keypoints, and where the chest points."""
