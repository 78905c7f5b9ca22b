"""What a recogniser heard in a recording, before any passage is consulted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray

from intone.audio.device import fastest_dtype
from intone.plugins.reading.frames import Frames
from intone.plugins.reading.networks import BLANK, Recogniser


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

    def decoded(self, start: int = 0, end: int | None = None) -> list[str]:
        """The sounds heard in a range of frames."""
        return [self.phones[output] for output in self.likeliest[start:end][self.onsets[start:end]]]


@torch.no_grad()
def hear(recogniser: Recogniser, frames: Frames) -> Hearing:
    dtype = fastest_dtype("cpu")
    with torch.autocast("cpu", torch.bfloat16, enabled=dtype == torch.bfloat16):
        heard = recogniser(frames.features[None].to(dtype))
    return Hearing(frames, ("", *recogniser.phones), heard.phones[0].numpy(), heard.tones[0].exp().numpy())
