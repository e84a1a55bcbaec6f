"""Training the map network."""
