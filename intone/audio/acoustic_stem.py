"""A small convolutional network that reads the paper's frame features before the recurrent cells do.

A cell given those frames raw learns the few dozen actors that it hears. Filters that slide over time and
frequency find the same shapes in any voice.
"""

import torch
from torch import Tensor, nn

from intone.audio.acoustic import FRAME_WIDTH, MEL_BANDS

FRAMES_PER_STEP = 4
STEM_WIDTH = 256


class Stem(nn.Module):
    centre: Tensor
    scale: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(FRAME_WIDTH))
        self.register_buffer("scale", torch.ones(FRAME_WIDTH))
        self.shapes = nn.Sequential(
            _filters(3, 16, size=5, stride=(1, 2)),
            _filters(16, 32, stride=(2, 2)),
            _Added(_filters(32, 32)),
            _filters(32, 64, stride=(2, 2)),
            _Added(_filters(64, 64)),
            _filters(64, 96, stride=(1, 2)),
        )
        joined = 96 * MEL_BANDS // 16 + FRAMES_PER_STEP * (FRAME_WIDTH - MEL_BANDS)
        self.steps = nn.Sequential(
            nn.Dropout(0.1), _over_time(joined, size=1), _Added(_over_time(STEM_WIDTH, size=3))
        )

    def forward(self, frames: Tensor) -> Tensor:
        """(batch, frames, FRAME_WIDTH) to (batch, frames // FRAMES_PER_STEP, STEM_WIDTH)."""
        steps = frames.shape[1] // FRAMES_PER_STEP
        frames = (frames[:, : steps * FRAMES_PER_STEP] - self.centre) / self.scale
        mel, others = frames.tensor_split([MEL_BANDS], dim=2)
        # A sliding filter cannot otherwise tell how high it is.
        heights = torch.linspace(-1, 1, MEL_BANDS, device=mel.device).expand_as(mel)
        picture = torch.stack([mel, mel - mel.mean(1, keepdim=True), heights], dim=3).permute(0, 3, 1, 2)
        shapes = self.shapes(picture).transpose(1, 2).flatten(2)
        return self.steps(torch.cat([shapes, others.reshape(len(frames), steps, -1)], dim=2).mT).mT


class _Added(nn.Sequential):
    def forward(self, state: Tensor) -> Tensor:
        return state + super().forward(state)


def _filters(inputs: int, outputs: int, *, size: int = 3, stride: tuple[int, int] = (1, 1)) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, padding=size // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def _over_time(inputs: int, *, size: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv1d(inputs, STEM_WIDTH, size, padding="same", dilation=2, bias=False),
        nn.BatchNorm1d(STEM_WIDTH),
        nn.ReLU(inplace=True),
    )
