"""Learning from what a person confirmed, and how uncertain the shares remain."""
