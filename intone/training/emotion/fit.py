"""Trains one network, an epoch at a time, with a checkpoint after each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import trange

from intone.audio.device import best_device
from intone.plugins.emotion.network import EmotionNetwork
from intone.training.emotion.batches import SORTED_TOGETHER, draw_batches, mix_pairs
from intone.training.emotion.descent import Descent
from intone.training.emotion.examples import Example, save_whole
from intone.training.emotion.probe import Probe

_BATCH = 64


@dataclass(frozen=True)
class Recipe:
    disguises: int
    """Variants of each training clip, beside the clip itself."""
    epochs: int
    learning_rate: float
    mixed: float
    """How much pairs of chunks and their targets are blended: mixup's alpha."""
    shrunk: bool = False
    """Whether the network sees the features as the probe does. That drowns raw frames in their own noise."""
    distilled: float = 0.0
    """The share of each target that is the probe's opinion. An assumed label has no share of its own."""
    shortcut: float = 0.0
    """The share of the finished model's logits that come straight from the probe."""
    swapped: float = 0.0
    """The share of chunks that are moved to another speaker's voice, keeping their emotion."""


class Lesson:
    """The examples as the networks of one run all meet them."""

    def __init__(
        self, examples: Sequence[Example], targets: Tensor, weights: Tensor, probe: Probe, recipe: Recipe
    ) -> None:
        self.probe, self.recipe = probe, recipe
        self._weights = weights
        blocks = (examples[start : start + _BATCH] for start in range(0, len(examples), _BATCH))
        self._steps = torch.cat(
            [probe.reduce(torch.cat([example.features for example in block])).half() for block in blocks]
        )
        self._lengths = torch.tensor([len(example.features) for example in examples])
        self._starts = self._lengths.cumsum(0) - self._lengths
        distilled = torch.tensor([[1.0 if each.clip.assumed else recipe.distilled] for each in examples])
        self._targets = functional.one_hot(targets).float().lerp(probe.probabilities, distilled)
        # An epoch meets each chunk about once, in one of its variants.
        groups = len(examples) / (1 + recipe.disguises) / _BATCH / SORTED_TOGETHER
        self.batches_per_epoch = max(2, round(groups)) * SORTED_TOGETHER

    def batches(self) -> Iterator[tuple[Tensor, Tensor]]:
        """An epoch of (features, soft targets)."""
        for batch, steps in draw_batches(
            self._weights, self._lengths, size=_BATCH, count=self.batches_per_epoch
        ):
            features = self._steps[self._starts[batch, None] + steps].float()
            yield mix_pairs(self._swap_voices(features, batch), self._targets[batch], self.recipe.mixed)

    def _swap_voices(self, features: Tensor, batch: Tensor) -> Tensor:
        voices = self.probe.voices
        others = voices[torch.randint(len(voices), (_BATCH,))]
        return features + ((others - voices[batch]) * (torch.rand(_BATCH, 1) < self.recipe.swapped))[:, None]


def fit_network(lesson: Lesson, cell: str, *, seed: int, checkpoint: Path) -> EmotionNetwork:
    """Train from `checkpoint` if it is there. A resumed run ends with the same weights as an unbroken one."""
    recipe, probe, device = lesson.recipe, lesson.probe, best_device()
    torch.manual_seed(seed)
    network = EmotionNetwork(cell, probe.basis.shape[1], probe.probabilities.shape[1]).to(device)
    steps = recipe.epochs * lesson.batches_per_epoch
    descent = Descent([network], learning_rate=recipe.learning_rate, steps=steps, rising=0.15)
    parts: tuple[Any, ...] = (network, descent.optimiser, descent.schedule)
    if checkpoint.exists():
        for part, state in zip(parts, torch.load(checkpoint, map_location=device), strict=True):
            part.load_state_dict(state)
    done = descent.schedule.last_epoch // lesson.batches_per_epoch
    for epoch in trange(done, recipe.epochs, initial=done, total=recipe.epochs, desc=cell, unit="epoch"):
        torch.manual_seed(seed * 100_000 + epoch)
        for features, targets in lesson.batches():
            logits, _ = network(features.to(device))
            descent.step(functional.cross_entropy(logits, targets.to(device), label_smoothing=0.03))
        save_whole([part.state_dict() for part in parts], checkpoint)
    return _with_probe(network.cpu().eval(), probe, recipe.shortcut)


@torch.no_grad()
def _with_probe(network: EmotionNetwork, probe: Probe, share: float) -> EmotionNetwork:
    """Fold in the probe's basis and `share` of its logits, so that the network stands alone."""
    network.centre, network.scale = probe.centre, probe.scale
    network.project.weight = nn.Parameter(network.project.weight @ probe.basis.T)
    network.shortcut = share * probe.basis @ probe.slopes
    network.classify.weight.mul_(1 - share)
    network.classify.bias.lerp_(probe.bias, share)
    return network
