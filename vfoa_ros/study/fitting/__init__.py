"""Fitting estimators to labelled recordings."""
