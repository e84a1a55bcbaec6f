"""Finding a recording's files, and reading them into a timeline."""
