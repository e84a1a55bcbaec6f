"""The result folder of one analysis."""
