"""Simulated rooms, behaviour and sensor noise."""
