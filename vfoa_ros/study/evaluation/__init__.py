"""Agreement with human coders."""
