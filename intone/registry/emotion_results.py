"""What is reported about a recording's emotion. Times are in seconds."""

from dataclasses import dataclass
from typing import Literal

Voting = Literal["soft", "hard"]


@dataclass(frozen=True)
class ChunkResult:
    start: float
    end: float
    label: str
    probabilities: dict[str, float]
    attention: tuple[float, ...] = ()
    """The weight given to each equal slice of the chunk, for models that report it."""


@dataclass(frozen=True, kw_only=True)
class EmotionResult:
    label: str
    """The winning class, even when unsure."""
    unsure: bool
    probabilities: dict[str, float]
    chunks: tuple[ChunkResult, ...]
    """Those that hold speech, and so voted."""
    seconds_per_label: dict[str, float]
    seconds: float
    waveform: tuple[float, ...]
    """Peaks from 0 to 1 of equal slices of the recording, for drawing."""
    model: str
    weights_hash: str
    voting: Voting
