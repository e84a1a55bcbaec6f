"""Sound from a file, a topic or a microphone."""
