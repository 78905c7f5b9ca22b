"""Chunks of speech to sequences of feature vectors: the one path that training and recognition share."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from functools import cache, partial

import torch
from torch import Tensor
from torch.nn import functional

from intone.audio import SAMPLE_RATE, Samples, acoustic, encoder, smile
from intone.audio.acoustic_stem import Stem
from intone.audio.tuned_encoder import apply_tuning, top_states

# Chunks are cut to whole tenths of a second, so that many have one length and can share a batch unpadded.
_GRAIN = SAMPLE_RATE // 10
_BATCH = 10
_WHISPER_LAYERS = (1, 2, 3, 4)


@dataclass(frozen=True)
class FrontEnd:
    compute: Callable[[Tensor], Tensor]
    """(batch, samples) to (batch, steps, width)."""
    settings: str
    """Kept in each weights file, which is refused if this has changed since."""

    def __call__(self, chunks: Sequence[Samples]) -> list[Tensor]:
        """A (steps, width) tensor for each chunk."""
        cut = [torch.from_numpy(chunk[: len(chunk) // _GRAIN * _GRAIN]) for chunk in chunks]
        features: dict[int, Tensor] = {}
        for batch in equal_length_batches(cut, _BATCH):
            features.update(zip(batch, self.compute(torch.stack([cut[i] for i in batch])), strict=True))
        return [features[index] for index in range(len(chunks))]


def equal_length_batches(items: Sequence[Sized], size: int) -> Iterator[list[int]]:
    """Indices of up to `size` items of one length."""
    by_length = defaultdict(list)
    for index, item in enumerate(items):
        by_length[len(item)].append(index)
    for indices in by_length.values():
        for start in range(0, len(indices), size):
            yield indices[start : start + size]


def tuned_whisper(tuning: Mapping[str, Tensor], name: str) -> FrontEnd:
    """The front end of the encoder as `tuning` changes it. The encoder is fetched on first use."""
    tuned = cache(partial(apply_tuning, tuning=tuning))

    def compute(samples: Tensor) -> Tensor:
        model = tuned(encoder.shared_encoder())
        return top_states(model, model.log_mel(samples)).cpu()

    return FrontEnd(compute, f"{encoder.REPOSITORY}, tuning {name}, 12.5 steps a second")


def tuned_acoustic(tuning: Mapping[str, Tensor], name: str) -> FrontEnd:
    """The paper's features, read by the stem whose state is in `tuning`."""
    stem = Stem().eval().requires_grad_(False)
    stem.load_state_dict({part: tuning[part] for part in stem.state_dict()})
    return FrontEnd(
        lambda samples: stem(acoustic.joined_frames(samples)), f"acoustic stem {name}, 12.5 steps a second"
    )


def _whisper(samples: Tensor) -> Tensor:
    """Each tenth of a second's mean states, and how far the middle layers stray from the chunk's mean."""
    model = encoder.shared_encoder()
    states = model.hidden_states(model.log_mel(samples), _WHISPER_LAYERS)
    middle = functional.layer_norm(states[:, :, 1:-1], (encoder.WIDTH,))
    liveliness = (middle - middle.mean(1, keepdim=True)).abs()
    steps = (samples.shape[1] // _GRAIN, -1)
    return (
        torch.cat([part.unflatten(1, steps).mean(2) for part in (states, liveliness)], 2)
        .flatten(2)
        .float()
        .cpu()
    )


def _acoustic(samples: Tensor) -> Tensor:
    return _side_by_side(acoustic.joined_frames(samples))


def _opensmile(samples: Tensor) -> Tensor:
    rows = torch.stack([torch.from_numpy(smile.low_level_descriptors(chunk)) for chunk in samples.numpy()])
    # The descriptors span ten orders of magnitude.
    rows = (100 * rows).asinh()
    functionals = torch.cat([rows.mean(1), rows.std(1), *rows.quantile(torch.tensor([0.1, 0.9]), 1)], dim=1)
    steps = _side_by_side(rows.unflatten(1, (-1, 2)).mean(2))
    return torch.cat([steps, functionals[:, None].expand(-1, steps.shape[1], -1)], dim=2)


def _side_by_side(frames: Tensor) -> Tensor:
    """Four 20 ms frames to a step, as two frames and the change from each to its next."""
    fours = frames[:, : frames.shape[1] // 4 * 4].unflatten(1, (-1, 2, 2))
    first, second = fours.unbind(3)
    return torch.cat([first, second - first], dim=3).flatten(2)


FRONT_ENDS = {
    "whisper": FrontEnd(
        _whisper, f"{encoder.REPOSITORY}, layers {_WHISPER_LAYERS} and liveliness, 10 steps a second"
    ),
    "acoustic": FrontEnd(_acoustic, "mel, MFCC, chroma, ZCR, RMS and spectral shape, 12.5 steps a second"),
    "opensmile": FrontEnd(_opensmile, "ComParE 2016 descriptors and their functionals, 12.5 steps a second"),
}
TUNED_FRONT_ENDS = {"whisper": tuned_whisper, "acoustic": tuned_acoustic}
