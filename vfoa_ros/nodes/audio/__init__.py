"""Sound topics, in and out."""
