"""What the head pose and gaze stages share about a face crop."""
