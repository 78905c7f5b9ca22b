"""Measuring models against labelled recordings."""
