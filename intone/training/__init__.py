"""Training models from labelled recordings."""
