"""From pixels and sound to people: positions, names, head, gaze and voice."""
