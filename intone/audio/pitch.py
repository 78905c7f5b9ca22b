"""The pitch of a voice, by autocorrelation."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from intone.audio import SAMPLE_RATE, Samples

_WINDOW, _HOP = 640, 400
_SHORTEST_LAG, _LONGEST_LAG = SAMPLE_RATE // 600, SAMPLE_RATE // 65
_VOICED = 0.55
_TAPER = np.hanning(_WINDOW).astype(np.float32)


def pitch_track(samples: Samples) -> NDArray[np.float64]:
    """The pitch in semitones above 1 Hz, every 25 ms for which the sound is voiced."""
    if len(samples) < _WINDOW:
        return np.zeros(0)
    frames = sliding_window_view(samples, _WINDOW)[::_HOP]
    likeness = (_autocorrelation(frames * _TAPER) / _TAPER_AUTOCORRELATION)[:, _SHORTEST_LAG:]
    lags = np.arange(_SHORTEST_LAG, _LONGEST_LAG)
    # Twice the period fits as well as the period does, so shorter lags get a head start.
    best = (likeness - 0.06 * np.log2(lags)).argmax(1)
    voiced = (likeness[np.arange(len(best)), best] > _VOICED) & (best > 0)
    track = 12 * np.log2(SAMPLE_RATE / lags[best[voiced]])
    return track[np.abs(track - np.median(track)) < 7] if len(track) else track


def _autocorrelation(frames: Samples) -> NDArray[np.float64]:
    correlation = np.fft.irfft(np.abs(np.fft.rfft(frames, 1024)) ** 2)[..., :_LONGEST_LAG]
    return correlation / (correlation[..., :1] + 1e-12)


_TAPER_AUTOCORRELATION = _autocorrelation(_TAPER)
