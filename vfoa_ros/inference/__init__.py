"""From directions to a probability for every target."""
