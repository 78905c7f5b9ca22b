"""What an evaluation of emotion models finds. Shares run from 0 to 1."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from intone.messages import Message
from intone.registry.emotion_results import Voting

SHIPPED_REPORT = Path(__file__).with_name("emotion_shipped.json")
NO_ANSWER = "(no answer)"
"""A confusion matrix's last label if any clips could not be judged. They count as wrong."""


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float | None = None
    high: float | None = None
    """The ends of the 95% interval over speakers, which one speaker alone cannot give."""


@dataclass(frozen=True, kw_only=True)
class ModelFigures:
    model: str
    weights_hash: str
    voting: Voting
    accuracy: Estimate
    ua: Estimate
    """Mean per-class recall."""
    macro_f1: Estimate
    labels: tuple[str, ...]
    confusion: tuple[tuple[int, ...], ...]
    """A row for each true label and a column for each answer, both in the order of `labels`."""
    calibration_error: float
    unsure_share: float
    accuracy_when_sure: float | None
    joined_accuracy: float | None
    joined_ua: float | None
    """On clips of one speaker and emotion joined to 6-15 s, where the two votes can differ."""
    seconds: float
    """In the model itself, over all the clips."""
    feature_seconds: float
    accuracy_over_gru: float | None = None
    """Its accuracy minus that of the GRU of its family."""
    time_over_gru: float | None = None
    """Its `seconds` divided by that GRU's."""


@dataclass(frozen=True, kw_only=True)
class EmotionReport:
    corpus: str
    split: str
    clips: int
    speakers: int
    joined_clips: int
    figures: tuple[ModelFigures, ...]
    """For each model, soft voting and then hard."""
    warnings: tuple[Message, ...]


def shipped_report() -> EmotionReport:
    """The built-in models on CREMA-D's test speakers, as measured when they were trained."""
    return TypeAdapter(EmotionReport).validate_json(SHIPPED_REPORT.read_bytes())
