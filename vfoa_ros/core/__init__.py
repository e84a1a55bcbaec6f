"""Records that pass between stages, geometry, the camera model and the scene file."""
