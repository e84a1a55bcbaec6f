"""Where each face points."""
