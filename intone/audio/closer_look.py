"""Settles whether a recording in which no syllable is clear holds speech, such as a shout, or only music."""

from itertools import product

import numpy as np

from intone.audio import Samples
from intone.audio.voice_activity import FRAME, speech_probabilities

# Mean probabilities over a syllable: one that needs no closer look, and the least that passes one.
_CLEAR, _CONFIRMED = 0.95, 0.3
_SYLLABLE_FRAMES = 8
_FRAMES_LOOKED_AT = 300
_SLOWINGS, _GAINS = (1, 1.25, 1.5, 1.75), (1, 0.2)


def settled_probabilities(samples: Samples) -> Samples:
    """The chance of speech in each `FRAME` samples: none anywhere, if the likeliest part is not confirmed."""
    probabilities = speech_probabilities(samples)
    if _best_syllable(probabilities) >= _CLEAR:
        return probabilities
    peaks = np.maximum.reduceat(samples, np.arange(0, len(samples), FRAME))
    first = max(0, int((probabilities * peaks).argmax()) - _FRAMES_LOOKED_AT // 2)
    last = first + _FRAMES_LOOKED_AT
    part = samples[first * FRAME : last * FRAME]
    closer = np.max([_heard_again(gain * part, slowing) for slowing, gain in product(_SLOWINGS, _GAINS)], 0)
    if _best_syllable(closer) < _CONFIRMED:
        return np.zeros_like(probabilities)
    probabilities[first:last] = np.maximum(probabilities[first:last], closer)
    return probabilities


def _best_syllable(probabilities: Samples) -> float:
    return float(np.convolve(probabilities, np.ones(_SYLLABLE_FRAMES)).max()) / _SYLLABLE_FRAMES


def _heard_again(samples: Samples, slowing: float) -> Samples:
    """The probabilities on the second of two hearings, since the model takes music for speech at first.

    Slowing brings a shout down to a pitch that the model knows.
    """
    slowed = np.interp(np.arange(0, len(samples), 1 / slowing), np.arange(len(samples)), samples)
    twice = np.tile(np.pad(slowed, (0, -len(slowed) % FRAME)), 2).astype(np.float32)
    _, second = np.split(speech_probabilities(twice), 2)
    frames = np.arange(0, len(samples), FRAME) / FRAME
    return np.interp(frames * slowing, np.arange(len(second)), second).astype(np.float32)
