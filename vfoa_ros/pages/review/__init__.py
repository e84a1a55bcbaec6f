"""The page on which a coder answers."""
