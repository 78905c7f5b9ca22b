"""Where in a recording someone speaks, by the Silero voice-activity model."""

from typing import NamedTuple

import numpy as np

from intone.audio import SAMPLE_RATE, Samples

_SURE, _POSSIBLE = 0.5, 0.25
_SHORTEST_GAP_SECONDS = 0.15
_SHORTEST_SPEECH_SECONDS = 0.09


class Span(NamedTuple):
    """A stretch of a recording, in seconds."""

    start: float
    end: float

    def of(self, samples: Samples) -> Samples:
        """The samples inside the span."""
        return samples[max(0, round(self.start * SAMPLE_RATE)) : round(self.end * SAMPLE_RATE)]


def find_speech(samples: Samples) -> tuple[Span, ...]:
    """The stretches of speech, in order. Expects peaks near full scale."""
    # Not at the top, since listing plugins needs `Span` and should not wait for torch.
    from intone.audio.closer_look import settled_probabilities
    from intone.audio.voice_activity import FRAME

    probabilities = settled_probabilities(samples)
    edges = np.flatnonzero(np.diff(probabilities > _POSSIBLE, prepend=False, append=False))
    spans: list[Span] = []
    for first, last in edges.reshape(-1, 2).tolist():
        if probabilities[first:last].max() < _SURE:
            continue
        start, end = first * FRAME / SAMPLE_RATE, min(last * FRAME, len(samples)) / SAMPLE_RATE
        if spans and start - spans[-1].end < _SHORTEST_GAP_SECONDS:
            start = spans.pop().start
        spans.append(Span(start, end))
    return tuple(span for span in spans if span.end - span.start >= _SHORTEST_SPEECH_SECONDS)
