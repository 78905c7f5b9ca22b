"""The mel scale, as both Whisper and librosa lay it out."""

import math
from functools import cache

import torch
from torch import Tensor

from intone.audio import SAMPLE_RATE


@cache
def mel_filters(bands: int, fft_size: int) -> Tensor:
    """Triangles of equal area on Slaney's scale: 15 even steps to 1 kHz, then 27 to each factor of 6.4.

    (fft_size // 2 + 1, bands).
    """
    top = 15 + 27 * math.log(SAMPLE_RATE / 2 / 1000, 6.4)
    mels = torch.linspace(0, top, bands + 2, dtype=torch.float64)
    low, peak, high = (1000 * torch.where(mels < 15, mels / 15, 6.4 ** ((mels - 15) / 27))).unfold(0, 3, 1).T
    hertz = torch.fft.rfftfreq(fft_size, 1 / SAMPLE_RATE)[:, None]
    triangles = torch.minimum((hertz - low) / (peak - low), (high - hertz) / (high - peak)).clamp(min=0)
    return (triangles * 2 / (high - low)).float()
