"""What the pictures say about the camera itself: its turn, its moves, its depth."""
