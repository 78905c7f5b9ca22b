"""What was said in the place of each expected sound."""

from collections.abc import Sequence
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from intone.plugins.reading.networks import BLANK

# How many frames from its peak a sound's rivals are looked for.
_REACH = 4


def sound_posteriors(
    log_probabilities: NDArray[np.float32], peaks: Sequence[tuple[int, int]], outputs: Sequence[int]
) -> NDArray[np.float64]:
    """For each of a run of sounds, the probability that each output was said there; the blank means none.

    Each is the CTC likelihood of that output alone between the sounds on either side.
    """
    return _posteriors(
        np.exp(log_probabilities), np.array(peaks, np.int64).reshape(-1, 2), np.array(outputs, np.int64)
    )


@numba.njit(cache=True, nogil=True)
def _posteriors(probabilities: Any, peaks: Any, outputs: Any) -> NDArray[np.float64]:
    count, width = len(peaks), probabilities.shape[1]
    posteriors = np.zeros((count, width))
    for index in range(count):
        start, end = max(peaks[index, 0] - _REACH, 0), min(peaks[index, 1] + _REACH, len(probabilities))
        left = right = BLANK
        if index > 0 and peaks[index - 1, 1] >= start:
            start, left = peaks[index - 1, 1], outputs[index - 1]
        if index + 1 < count and peaks[index + 1, 0] <= end:
            end, right = peaks[index + 1, 0], outputs[index + 1]
        # The neighbours' peaks may spill into the window, unless they could pass for this sound.
        left, right = left * (left != outputs[index]), right * (right != outputs[index])
        waiting = nothing = 1.0
        during, finished = np.zeros(width), np.zeros(width)
        for frame in probabilities[start:end]:
            leading, trailing = frame[left] * (left != BLANK), frame[right] * (right != BLANK)
            finished = (finished + during) * (frame[BLANK] + trailing)
            during = (during + waiting) * frame
            waiting *= frame[BLANK] + leading
            nothing *= frame[BLANK] + leading + trailing
        likelihoods = during + finished + 1e-300
        likelihoods[left] = likelihoods[right] = 1e-300
        likelihoods[BLANK] = nothing + 1e-300
        posteriors[index] = likelihoods / likelihoods.sum()
    return posteriors
