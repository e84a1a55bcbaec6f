"""Finding heads and faces in an image."""
