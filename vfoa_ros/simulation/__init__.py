"""Simulated rooms, behaviour and sensors, with the true focus of everyone in them."""
