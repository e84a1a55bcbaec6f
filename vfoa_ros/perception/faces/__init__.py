"""Finding faces, and cutting them out for the later stages."""
