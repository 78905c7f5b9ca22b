"""A recording's emotion over time, for a spreadsheet or for Audacity."""

from intone.analysis.emotion_voting import timeline
from intone.files.spreadsheets import csv_bytes
from intone.registry.emotion_results import EmotionResult


def as_csv(result: EmotionResult) -> bytes:
    """A row for each chunk: its start, end and label, and the probability of every label."""
    labels = list(result.probabilities)
    return csv_bytes(
        ["start", "end", "label", *labels],
        (
            [chunk.start, chunk.end, chunk.label, *(round(chunk.probabilities[label], 4) for label in labels)]
            for chunk in result.chunks
        ),
    )


def as_audacity_labels(result: EmotionResult) -> bytes:
    """A label track for File > Import > Labels, with a label for each stretch of one emotion."""
    return "".join(
        f"{span.start:.3f}\t{span.end:.3f}\t{' '.join(label.split())}\n"
        for span, label in timeline(result.chunks)
    ).encode()
