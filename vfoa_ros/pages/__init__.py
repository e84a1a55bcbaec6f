"""The local pages, and their one server."""
