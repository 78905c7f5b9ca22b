"""Draws training batches from chunks of many lengths, without padding."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from intone.training.emotion.examples import Example

SORTED_TOGETHER = 5
"""Batches are drawn this many at a time, and dealt out by length."""


def draw_batches(
    weights: Tensor, lengths: Tensor, *, size: int, count: int, grain: int = 1
) -> Iterator[tuple[Tensor, Tensor]]:
    """`count` batches of chunk numbers, each with the (size, length) steps to take from those chunks.

    Chunks of like length are cut or looped to one length, a multiple of `grain`.
    """
    drawn = torch.multinomial(weights, count * size, replacement=True).view(-1, size * SORTED_TOGETHER)
    order = (lengths[drawn] * torch.empty(drawn.shape).uniform_(0.7, 1)).argsort(1)
    for batch in drawn.gather(1, order).view(-1, size)[torch.randperm(count)]:
        own = lengths[batch, None]
        length = max(1, round(float(own.float().quantile(0.25)) / grain)) * grain
        skipped = ((own - length + 1).clamp(min=1) * torch.rand(size, 1)).long()
        yield batch, (skipped + torch.arange(length)) % own


def take_steps(examples: Sequence[Example], batch: Tensor, steps: Tensor) -> Tensor:
    """The features of a drawn batch: (size, length, width)."""
    rows = zip(batch.tolist(), steps, strict=True)
    return torch.stack([examples[index].features[row] for index, row in rows]).float()


def mix_pairs(features: Tensor, targets: Tensor, alpha: float) -> tuple[Tensor, Tensor]:
    """Mixup: blend each chunk and its target with its neighbour's."""
    share = torch.distributions.Beta(alpha, alpha).sample((len(features), 1))
    return features.lerp(features.roll(1, 0), share[..., None]), targets.lerp(targets.roll(1, 0), share)
