"""The pages on a session, on a child's sessions, and on a cohort."""
