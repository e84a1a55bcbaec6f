"""A camera's topics, in and out."""
