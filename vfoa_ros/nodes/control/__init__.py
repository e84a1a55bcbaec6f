"""The topics, services and actions that a robot's controller uses."""
