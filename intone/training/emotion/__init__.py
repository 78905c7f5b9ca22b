"""Trains emotion models: corpora to examples, examples to features, features to weights."""
