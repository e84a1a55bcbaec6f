"""The default estimator, which calibrates itself on each person without labels."""
