"""The pages that therapists read: one on a session, and one that compares sessions."""
