"""What every node runs on: its process, parameters, messages and diagnostics."""
