"""Where Intone keeps a user's files."""

import os
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    """The database, stored recordings and trained models. `INTONE_HOME` moves it."""
    return Path(os.environ.get("INTONE_HOME") or platformdirs.user_data_path("intone", appauthor=False))


def models_folder() -> Path:
    """Models that the user has trained."""
    return data_folder() / "models"


def cache_folder() -> Path:
    """Training features and checkpoints, which are safe to delete. `INTONE_CACHE` moves it."""
    return Path(os.environ.get("INTONE_CACHE") or platformdirs.user_cache_path("intone", appauthor=False))
