"""Silva's areas of interest."""
