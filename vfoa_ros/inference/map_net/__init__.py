"""Siegfried and Odobez's network on the feature maps."""
