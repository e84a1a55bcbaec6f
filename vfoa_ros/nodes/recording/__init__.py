"""What the recorder writes, and where."""
