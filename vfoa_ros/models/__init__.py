"""Where weights come from, and the sessions that run them."""
