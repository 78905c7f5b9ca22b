"""What a recogniser heard in a recording, before any passage is consulted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray

from intone.audio.device import fastest_dtype
from intone.plugins.reading.frames import Frames
from intone.plugins.reading.networks import BLANK, Recogniser

# A long recording is heard in blocks that fit the processor's cache, each with some frames on either side.
_BLOCK_FRAMES, _CONTEXT_FRAMES = 1024, 24
_BLUR_SOUNDS = 25
_BLUR_PER_NAT = 2.0


@dataclass(frozen=True)
class Hearing:
    frames: Frames
    phones: tuple[str, ...]
    """The name of each output. The blank's is empty."""
    log_probabilities: NDArray[np.float32]
    tones: NDArray[np.float32]
    """Each frame's probabilities of tones 1 to 5."""

    @cached_property
    def likeliest(self) -> NDArray[np.intp]:
        return self.log_probabilities.argmax(1)

    @cached_property
    def onsets(self) -> NDArray[np.bool_]:
        """The frames in which a new sound is heard."""
        return (self.likeliest != BLANK) & (np.diff(self.likeliest, prepend=BLANK) != 0)

    @cached_property
    def sounding(self) -> NDArray[np.bool_]:
        """The frames with a voice in them. The level sharpens the voice detector's late edges."""
        levels = self.frames.levels
        quiet, loud = np.percentile(levels, 5), np.percentile(levels[self.frames.speech], 90)
        threshold = min(max(quiet + 6, loud - 28), loud - 12)
        return (self.frames.speech & (levels > threshold)) | (self.likeliest != BLANK)

    @cached_property
    def blur(self) -> NDArray[np.float64]:
        """For each frame, 1 where the sounds around it are heard clearly, and more where they are not.

        Noise, a poor microphone or an unfamiliar voice blurs them. A clearly spoken error does not.
        """
        sounds = self.log_probabilities[self.onsets]
        totals = np.r_[0, np.cumsum(-(np.exp(sounds) * sounds).sum(1), dtype=float)]
        place = np.cumsum(self.onsets)
        first, last = np.maximum(place - _BLUR_SOUNDS, 0), np.minimum(place + _BLUR_SOUNDS, len(sounds))
        return 1 + _BLUR_PER_NAT * (totals[last] - totals[first]) / np.maximum(last - first, 1)

    def decoded(self, start: int = 0, end: int | None = None) -> list[str]:
        """The sounds heard in a range of frames."""
        return [self.phones[output] for output in self.likeliest[start:end][self.onsets[start:end]]]


@torch.no_grad()
def hear(recogniser: Recogniser, frames: Frames) -> Hearing:
    dtype = fastest_dtype("cpu")
    blocks = []
    with torch.autocast("cpu", torch.bfloat16, enabled=dtype == torch.bfloat16):
        for start in range(0, len(frames.features), _BLOCK_FRAMES):
            lead = min(start, _CONTEXT_FRAMES)
            features = frames.features[start - lead : start + _BLOCK_FRAMES + _CONTEXT_FRAMES]
            blocks.append([part[0, lead:][:_BLOCK_FRAMES] for part in recogniser(features[None].to(dtype))])
    phones, tones = map(torch.cat, zip(*blocks, strict=True))
    return Hearing(frames, ("", *recogniser.phones), phones.numpy(), tones.exp().numpy())
