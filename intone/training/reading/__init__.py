"""Trains the reading scorers."""
