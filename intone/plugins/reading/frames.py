"""A recording as the 40 ms frames that the recognisers read. Long silences are left out."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from intone.audio import SAMPLE_RATE
from intone.audio.encoder import WIDTH, shared_encoder
from intone.audio.recording import Recording, frame_levels

FRAME_SECONDS = 0.04
FRAME_SAMPLES = round(FRAME_SECONDS * SAMPLE_RATE)

ENCODER_LAYERS = (3, 4, 5, 6)
SPECTRUM_BINS = 161
SPECTRA_PER_FRAME = 4

_MARGIN_FRAMES = 8
_LONGEST_WINDOW_FRAMES = 300

FrontEnd = Callable[[Tensor], Tensor]
"""A whole number of frames' samples to (frames, features)."""


@dataclass(frozen=True)
class Frames:
    features: Tensor
    times: NDArray[np.float64]
    """When each frame starts."""
    levels: NDArray[np.float32]
    """In decibels."""
    speech: NDArray[np.bool_]


def encoder_features(samples: Tensor) -> Tensor:
    encoder = shared_encoder()
    states = encoder.hidden_states(encoder.log_mel(samples)[None], ENCODER_LAYERS)[0]
    return functional.layer_norm(states[0::2] + states[1::2], (WIDTH,)).flatten(1).cpu()


def spectrogram_features(samples: Tensor) -> Tensor:
    """The paper's input: log energies of 20 ms Hamming frames every 10 ms, four to a frame."""
    spectrum = torch.stft(samples, 320, 160, window=torch.hamming_window(320), return_complex=True)[:, :-1]
    energies = (spectrum.abs().square() + 1e-6).log().T
    return ((energies - energies.mean(0)) / 4).reshape(-1, SPECTRA_PER_FRAME * SPECTRUM_BINS)


def extract_frames(
    recording: Recording, front_end: FrontEnd, progress: Callable[[float], object] | None = None
) -> Frames:
    levels = 20 * np.log10(frame_levels(recording.samples, FRAME_SAMPLES) + 1e-6)
    speech = np.zeros(len(levels), bool)
    for span in recording.speech:
        speech[round(span.start / FRAME_SECONDS) : round(span.end / FRAME_SECONDS)] = True
    near_speech = np.convolve(speech, np.ones(2 * _MARGIN_FRAMES + 1))[_MARGIN_FRAMES:-_MARGIN_FRAMES] > 0
    windows = [window for run in runs(near_speech) for window in _windows(*run, levels)]
    samples = torch.from_numpy(recording.samples)
    features = []
    for start, end in windows:
        features.append(front_end(samples[start * FRAME_SAMPLES : end * FRAME_SAMPLES]))
        if progress:
            progress(end / windows[-1][1])
    kept = np.flatnonzero(near_speech)
    return Frames(torch.cat(features), kept.astype(float) * FRAME_SECONDS, levels[kept], speech[kept])


def runs(flags: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """The (start, end) of each stretch where `flags` holds."""
    return list(pairwise(np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()))[::2]


def _windows(start: int, end: int, levels: NDArray[np.float32]) -> Iterator[tuple[int, int]]:
    """Cut a long stretch at its quietest moments, so that attention's cost stays linear."""
    shortest = _LONGEST_WINDOW_FRAMES // 4
    while end - start > _LONGEST_WINDOW_FRAMES:
        candidates = levels[start + shortest : min(start + _LONGEST_WINDOW_FRAMES, end - shortest)]
        cut = start + shortest + 3 + int(np.convolve(candidates, np.ones(7), "valid").argmin())
        yield start, cut
        start = cut
    yield start, end
