"""Intone recognises emotion in speech, and scores reading aloud in Mandarin and English."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from intone.errors import IntoneError
from intone.registry.reading_results import ReadingOptions

if TYPE_CHECKING:
    from intone.analysis.emotion import recognise_emotion
    from intone.analysis.reading import score_reading

__all__ = ["IntoneError", "ReadingOptions", "recognise_emotion", "score_reading"]

# These bring in the audio libraries, which `intone --help` should not wait for.
_LAZY = {"recognise_emotion": "intone.analysis.emotion", "score_reading": "intone.analysis.reading"}


def __getattr__(name: str) -> Any:
    if name in _LAZY:
        return getattr(import_module(_LAZY[name]), name)
    raise AttributeError(f"module 'intone' has no attribute {name!r}")
