"""Tells zh, ch and sh from z, c and s by sound alone.

Many readers in the training speech merge these, under labels that say they did not, so the recogniser
learns to hear the word that was meant. A linear probe of an early encoder layer does not know the word.
"""

from dataclasses import dataclass, replace

import numpy as np

from intone.audio.encoder import WIDTH
from intone.plugins.reading.hearing import Hearing
from intone.plugins.reading.regression import Matrix, Stored
from intone.plugins.reading.trace import Trace
from intone.plugins.reading.utterances import Utterance

RETROFLEX, DENTAL = ("zh", "ch", "sh"), ("z", "c", "s")
SIBILANTS = RETROFLEX + DENTAL

_TWINS = dict(zip(SIBILANTS, DENTAL + RETROFLEX, strict=True))
_FRICATION_FRAMES = np.array([-2, -1])
_LOG_ODDS_PER_UNIT = 6.0


def frication(hearing: Hearing, peak: int) -> Matrix:
    """The earliest layer's features just before a sibilant's peak."""
    frames = np.maximum(peak + _FRICATION_FRAMES, 0).tolist()
    return hearing.frames.features[frames, :WIDTH].double().mean(0).numpy()


@dataclass(frozen=True)
class RetroflexProbe(Stored):
    mean: Matrix
    direction: Matrix
    """From dental to retroflex."""
    limits: Matrix
    """For each of `SIBILANTS`, the point along `direction` past which it is heard as its twin."""

    def revised(self, trace: Trace, doubt_threshold: float) -> Trace:
        attempts = {
            index: replace(attempt, posteriors=self._posteriors(trace.hearing, attempt, doubt_threshold))
            for index, attempt in trace.attempts.items()
        }
        return replace(trace, attempts=attempts)

    def _posteriors(self, hearing: Hearing, attempt: Utterance, doubt_threshold: float) -> Matrix:
        posteriors = attempt.posteriors.copy()
        for posterior, output, (peak, _) in zip(posteriors, attempt.outputs, attempt.peaks, strict=True):
            phone = hearing.phones[output]
            if phone in _TWINS:
                past = (frication(hearing, peak) - self.mean) @ self.direction - self.limits[
                    SIBILANTS.index(phone)
                ]
                doubt = attempt.blur * doubt_threshold + _LOG_ODDS_PER_UNIT * (
                    -past if phone in RETROFLEX else past
                )
                twin = hearing.phones.index(_TWINS[phone])
                pair = posterior[output] + posterior[twin]
                posterior[output] = min(posterior[output], 1 / (1 + np.exp(doubt)))
                posterior[twin] = pair - posterior[output]
        return posteriors
