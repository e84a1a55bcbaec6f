"""The `vfoa` command."""
