"""From per-frame targets to fixations, episodes and measures."""
