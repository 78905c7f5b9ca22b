"""The reading paper's scores: phone similarity for accuracy, and an LSTM with attention for fluency."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from intone.plugins.reading.frames import SPECTRA_PER_FRAME, SPECTRUM_BINS
from intone.plugins.reading.phrases import Phrase
from intone.plugins.reading.raters import Calibration, Ratings, rate_by_doubt
from intone.plugins.reading.trace import Trace
from intone.text.distance import edit_distance
from intone.text.phones import school_phones
from intone.text.similarity import similarity

_UNITS = 256
_LONGEST_PHRASE_FRAMES = 500


class FluencyNetwork(nn.Module):
    """Spectrograms to fluency from 0 to 1. Without attention, the last state is used."""

    def __init__(self, layers: int = 3, attention: bool = True) -> None:
        super().__init__()
        inputs = SPECTRA_PER_FRAME * SPECTRUM_BINS
        self.lstm = nn.LSTM(inputs, _UNITS, layers, batch_first=True, dropout=0.5 if layers > 1 else 0)
        self.attention = nn.Linear(_UNITS, 1) if attention else None
        self.output = nn.Sequential(nn.Dropout(0.5), nn.Linear(_UNITS, 1))

    def forward(self, spectrograms: Sequence[Tensor]) -> Tensor:
        device = next(self.parameters()).device
        lengths = torch.tensor([len(frames) for frames in spectrograms], device=device)
        states = self.lstm(pad_sequence(list(spectrograms), batch_first=True).to(device).float())[0]
        if self.attention is None:
            summary = states[torch.arange(len(states)), lengths - 1]
        else:
            padding = torch.arange(states.shape[1], device=device) >= lengths[:, None]
            weights = self.attention(states).masked_fill(padding[..., None], -torch.inf).softmax(1)
            summary = (weights * states).sum(1)
        # Scaled so that training starts near the usual rating, not at zero.
        return 0.75 + 0.25 * self.output(summary).squeeze(1).float()


def phrase_spectrogram(trace: Trace, phrase: Phrase) -> Tensor:
    start = min(attempt.frames.start for attempt in phrase.attempts)
    stop = max(attempt.frames.stop for attempt in phrase.attempts)
    return trace.hearing.frames.features[start:stop][:_LONGEST_PHRASE_FRAMES]


def phone_accuracy(
    trace: Trace, phrase: Phrase, likeness: Callable[[str, str], float] | None = None
) -> float:
    """How near the decoded sounds come to the expected, by the similarity table unless told otherwise."""
    language = trace.passage.language
    collapse = school_phones if language == "zh" else tuple
    known = [attempt for attempt in phrase.attempts if attempt.outputs]
    expected = collapse([trace.hearing.phones[output] for attempt in known for output in attempt.outputs])
    heard = collapse([sound for attempt in known for sound in attempt.heard])
    distance = edit_distance(expected, heard, likeness or partial(similarity, language=language))
    return 100 * max(1 - distance / len(expected), 0)


@dataclass(frozen=True)
class PaperRater:
    network: FluencyNetwork

    @torch.no_grad()
    def rate(self, trace: Trace, phrases: Sequence[Phrase], calibration: Calibration) -> Ratings:
        fluency = (
            100 * self.network([phrase_spectrogram(trace, phrase) for phrase in phrases]).double().numpy()
        )
        accuracy = np.array([phone_accuracy(trace, phrase) for phrase in phrases])
        return Ratings(rate_by_doubt(trace, calibration), fluency, accuracy)
