"""The networks that hear sounds in frames."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from intone.audio.encoder import WIDTH
from intone.plugins.reading.frames import (
    ENCODER_LAYERS,
    SPECTRA_PER_FRAME,
    SPECTRUM_BINS,
    encoder_features,
    spectrogram_features,
)

BLANK = 0
TONES = 5


class Heard(NamedTuple):
    """What a recogniser makes of each frame."""

    phones: Tensor
    """Log probabilities of the blank and then each phone."""
    tones: Tensor
    """Log probabilities of tones 1 to 5, which mean something only where a final is heard."""


class Recogniser(nn.Module):
    """(batch, frames, features) to `Heard`."""

    WIDTH = 256

    def __init__(self, phones: Sequence[str]) -> None:
        super().__init__()
        self.phones = tuple(phones)
        self.norm = nn.LayerNorm(self.WIDTH)
        self.phone_output = nn.Linear(self.WIDTH, 1 + len(phones))
        self.tone_output = nn.Linear(self.WIDTH, TONES)

    @staticmethod
    def front_end(samples: Tensor, /) -> Tensor:
        raise NotImplementedError

    def trunk(self, features: Tensor) -> Tensor:
        raise NotImplementedError

    def forward(self, features: Tensor) -> Heard:
        hidden = self.norm(self.trunk(features))
        phones, tones = (
            layer(hidden).float().log_softmax(-1) for layer in (self.phone_output, self.tone_output)
        )
        return Heard(phones, tones)


class EncoderHead(Recogniser):
    """Sees only a quarter of a second either way, so that it hears sounds more than it guesses words."""

    front_end = staticmethod(encoder_features)

    def __init__(self, phones: Sequence[str]) -> None:
        super().__init__(phones)
        inputs = len(ENCODER_LAYERS) * WIDTH
        self.input_mean = nn.Buffer(torch.zeros(inputs))
        self.input_scale = nn.Buffer(torch.ones(inputs))
        self.project = nn.Linear(inputs, self.WIDTH)
        self.blocks = nn.Sequential(*(_NeighbourBlock(self.WIDTH, reach) for reach in (1, 2, 1, 2)))

    def trunk(self, features: Tensor) -> Tensor:
        centred = features - self.input_mean.to(features.dtype)
        if self.training:
            centred = _drop_channels(centred, 0.2)
        return self.blocks(
            functional.linear(centred, self.project.weight * self.input_scale, self.project.bias)
        )


class DeepSpeech(Recogniser):
    """The paper's recogniser: convolution, GRU and dense layers on a spectrogram."""

    front_end = staticmethod(spectrogram_features)

    def __init__(self, phones: Sequence[str]) -> None:
        super().__init__(phones)
        self.project = nn.Linear(SPECTRA_PER_FRAME * SPECTRUM_BINS, self.WIDTH)
        self.convolutions = nn.Sequential(*(_NeighbourBlock(self.WIDTH, reach) for reach in (1, 1, 2)))
        self.gru = nn.GRU(self.WIDTH, self.WIDTH // 4, batch_first=True, bidirectional=True)
        self.dense = nn.Sequential(
            nn.Linear(self.WIDTH // 2, self.WIDTH), nn.GELU(), nn.Linear(self.WIDTH, self.WIDTH)
        )

    def trunk(self, features: Tensor) -> Tensor:
        if self.training:
            features = _drop_channels(features, 0.1)
        convolved = self.convolutions(self.project(features))
        return convolved + self.dense(self.gru(functional.layer_norm(convolved, (self.WIDTH,)))[0])


class _NeighbourBlock(nn.Module):
    """A residual convolution over three frames, as a matrix product, which a CPU does much faster."""

    def __init__(self, width: int, reach: int) -> None:
        super().__init__()
        self.reach = reach
        self.norm = nn.LayerNorm(width)
        self.widen = nn.Linear(3 * width, 2 * width)
        self.narrow = nn.Linear(2 * width, width)

    def forward(self, state: Tensor) -> Tensor:
        padded = functional.pad(self.norm(state), (0, 0, self.reach, self.reach))
        neighbours = [padded.narrow(1, step * self.reach, state.shape[1]) for step in range(3)]
        widened = functional.gelu(self.widen(torch.cat(neighbours, -1)))
        return state + self.narrow(_drop_channels(widened, 0.15) if self.training else widened)


def _drop_channels(state: Tensor, share: float) -> Tensor:
    """Dropout with one mask for all frames, since drawing one for each would cost more than the layer."""
    return state * functional.dropout(state.new_ones(len(state), 1, state.shape[2]), share)
