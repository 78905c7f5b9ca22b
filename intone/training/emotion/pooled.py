"""Trains a front end to tell emotions by the mean of its steps, through a linear model."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from intone.training.emotion.examples import Example

Votes = Mapping[Path, Sequence[float]]
"""For the clips that have them, how many listeners chose each label."""

_SMOOTHING = 0.1
_VOTES_WEIGHT = 0.5
# Plain reading starts this far ahead on neutral. With none, a front end learns that a strange voice is calm.
_ASSUMED_HEAD_START = 4.0


class PooledLoss(nn.Module):
    """How badly the mean states tell each example's label and, as a second task, its listeners' votes."""

    def __init__(self, width: int, examples: Sequence[Example], labels: Sequence[str], votes: Votes) -> None:
        super().__init__()
        self.norm = nn.BatchNorm1d(width, affine=False, momentum=0.02)
        self.head = nn.Linear(width, 2 * len(labels))
        nn.init.zeros_(self.head.weight)
        clips = [example.clip for example in examples]
        numbers = torch.tensor([labels.index(clip.label) for clip in clips])
        meant = functional.one_hot(numbers, len(labels)).float()
        assumed = torch.tensor([[clip.assumed] for clip in clips])
        heard = torch.tensor([votes.get(clip.path, [0.0] * len(labels)) for clip in clips])
        self._meant = meant.lerp(torch.tensor(1 / len(labels)), _SMOOTHING * ~assumed)
        self._head_starts = _ASSUMED_HEAD_START * assumed * meant
        self._heard = functional.normalize(heard, p=1)

    def forward(self, states: Tensor, batch: Tensor) -> Tensor:
        """`states` are (batch, steps, width), and `batch` holds their examples' numbers."""
        means = functional.dropout(self.norm(states.mean(1).cpu()), 0.1)
        meant, heard = self.head(means).chunk(2, dim=1)
        loss = functional.cross_entropy(meant + self._head_starts[batch], self._meant[batch])
        return loss + _VOTES_WEIGHT * functional.cross_entropy(heard, self._heard[batch])

    @torch.no_grad()
    def linear_model(self) -> dict[str, Tensor]:
        """The `slopes` and `bias` from mean states to the labels' logits."""
        assert self.norm.running_mean is not None and self.norm.running_var is not None
        slopes = (self.head.weight.chunk(2)[0] / (self.norm.running_var + self.norm.eps).sqrt()).T
        return {"slopes": slopes, "bias": self.head.bias.chunk(2)[0] - self.norm.running_mean @ slopes}
