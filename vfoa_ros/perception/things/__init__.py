"""Targets that the scene gives as boxes: placed in the room, and followed if they move."""
