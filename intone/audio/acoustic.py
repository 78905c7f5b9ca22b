"""The emotion paper's frame features, from one spectrogram. The tests hold them to librosa's."""

from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from intone.audio import SAMPLE_RATE
from intone.audio.mel import mel_filters

FFT_SIZE = 512
HOP = 320
MEL_BANDS = 64
MFCC_COUNT = 20
FRAME_WIDTH = MEL_BANDS + MFCC_COUNT + 12 + 6

_FREQUENCIES = torch.linspace(0, SAMPLE_RATE / 2, FFT_SIZE // 2 + 1)
_TINY = 1e-10


def joined_frames(samples: Tensor) -> Tensor:
    """All the features as networks read them, the mel bands first: (batch, frames, FRAME_WIDTH)."""
    features = frame_features(samples)
    for name in ("rms", "flatness"):
        features[name] = (features[name] + 1e-5).log()
    return torch.cat(list(features.values()), dim=2)


def frame_features(samples: Tensor) -> dict[str, Tensor]:
    """Each feature by name: (batch, samples) to (batch, samples // HOP, the feature's width)."""
    frames = functional.pad(samples, (FFT_SIZE // 2,) * 2).unfold(1, FFT_SIZE, HOP)[:, :-1]
    spectrum = torch.fft.rfft(frames * torch.hann_window(FFT_SIZE))
    power = (spectrum.real.square() + spectrum.imag.square()).clamp(min=_TINY)
    mel = 10 * (power @ mel_filters(MEL_BANDS, FFT_SIZE)).clamp(min=_TINY).log10()
    mel = torch.maximum(mel, mel.amax((1, 2), keepdim=True) - 80)
    chroma = power @ _chroma_filters()
    magnitude = power.sqrt()
    shares = magnitude / magnitude.sum(2, keepdim=True)
    centroid = shares @ _FREQUENCIES
    one_per_frame = {
        "zero_crossing_rate": (frames < 0).diff().sum(2) / FFT_SIZE,
        "rms": frames.square().mean(2).sqrt(),
        "centroid": centroid,
        "bandwidth": (shares @ _FREQUENCIES.square() - centroid.square()).clamp(min=0).sqrt(),
        "rolloff": (shares.cumsum(2) < 0.85).sum(2) * _FREQUENCIES[1],
        "flatness": power.log().mean(2).exp() / power.mean(2),
    }
    return {
        "mel": mel,
        "mfcc": mel @ _cosines(),
        "chroma": chroma / chroma.amax(2, keepdim=True),
        **{name: values[..., None] for name, values in one_per_frame.items()},
    }


@cache
def _cosines() -> Tensor:
    """The first columns of the orthonormal DCT-II."""
    phases = torch.outer(torch.arange(MEL_BANDS) + 0.5, torch.arange(MFCC_COUNT) * torch.pi / MEL_BANDS)
    return functional.normalize(phases.cos(), dim=0)


@cache
def _chroma_filters() -> Tensor:
    """Spreads each frequency over the pitch classes near it, from C, favouring the octaves around 880 Hz."""
    semitones = 12 * torch.log2(_FREQUENCIES[1:, None] / 880)
    bin_width = semitones.diff(dim=0, append=semitones[-1:]).clamp(min=1)
    distance = (semitones + 9 - torch.arange(12) + 6) % 12 - 6
    filters = functional.normalize(torch.exp(-2 * (distance / bin_width).square()), dim=1)
    return functional.pad(filters * torch.exp(-0.5 * (semitones / 24).square()), (0, 0, 1, 0))
