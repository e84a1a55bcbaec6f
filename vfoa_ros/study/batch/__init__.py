"""A whole study, in parallel."""
