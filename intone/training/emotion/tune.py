"""Tunes the encoder for emotion by low-rank changes to its weights (LoRA: Hu et al., arXiv:2106.09685)."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from intone.audio.encoder import WIDTH, shared_encoder
from intone.audio.front_ends import FrontEnd
from intone.audio.tuned_encoder import DEPTH, top_states
from intone.training.emotion.batches import draw_batches, take_steps
from intone.training.emotion.descent import Descent
from intone.training.emotion.examples import Example
from intone.training.emotion.pooled import PooledLoss, Votes

SPECTROGRAM = FrontEnd(lambda samples: shared_encoder().log_mel(samples).mT.cpu(), "Whisper's spectrogram")

_TUNED_LAYERS = range(2, DEPTH + 1)
_RANK = 32
_BATCH = 24
_LEARNING_RATE = 6e-4


def tune_encoder(
    examples: Sequence[Example],
    weights: Tensor,
    labels: Sequence[str],
    votes: Votes,
    *,
    steps: int,
    seed: int,
) -> dict[str, Tensor]:
    """The changes for `apply_tuning`, and the `slopes` and `bias` from mean states to the logits of `labels`.

    Args:
        examples: Made with `SPECTROGRAM`.
        weights: How often each example is drawn.
        labels: All those of the examples.
        votes: A second task.
        steps: A multiple of five.
        seed: Fixes the starting point and the batches.
    """
    torch.manual_seed(seed)
    frozen = shared_encoder()
    matrices = frozen.matrices(_TUNED_LAYERS)
    changes = {name: _Change(*weight.shape).to(frozen.device) for name, (weight, _) in matrices.items()}
    encoder = frozen.with_linears(
        {name: partial(change, *matrices[name]) for name, change in changes.items()}
    )
    pooled = PooledLoss(2 * WIDTH, examples, labels, votes)
    descent = Descent((pooled, *changes.values()), learning_rate=_LEARNING_RATE, steps=steps)
    for batch, mel in tqdm(_batches(examples, weights, steps), "Tuning", steps):
        descent.step(pooled(top_states(encoder, mel.mT), batch))
    tuning = pooled.linear_model()
    for name, change in changes.items():
        tuning |= {f"{name}.up": change.up, f"{name}.down": change.down}
    return {name: tensor.detach().cpu() for name, tensor in tuning.items()}


def mean_tuning(runs: Sequence[Mapping[str, Tensor]]) -> dict[str, Tensor]:
    """One tuning that makes the mean of several runs' changes, and so keeps less of any one's accidents."""
    mean = {name: torch.stack([run[name] for run in runs]).mean(0) for name in ("slopes", "bias")}
    for name in runs[0].keys() - mean.keys():
        parts = [run[name] for run in runs]
        mean[name] = torch.cat(parts, dim=1) / len(runs) if name.endswith(".up") else torch.cat(parts)
    return mean


class _Change(nn.Module):
    def __init__(self, outputs: int, inputs: int) -> None:
        super().__init__()
        self.up = nn.Parameter(torch.zeros(outputs, _RANK))
        self.down = nn.Parameter(torch.randn(_RANK, inputs) / (3 * inputs) ** 0.5)

    def forward(self, weight: Tensor, bias: Tensor | None, state: Tensor) -> Tensor:
        """Kept apart from `weight`, whose own gradient would add half to the work."""
        rows = state.flatten(0, 1)
        changed = functional.linear(rows, weight, bias).addmm_(
            rows @ self.down.T.to(rows), self.up.T.to(rows)
        )
        return changed.unflatten(0, state.shape[:2])


def _batches(examples: Sequence[Example], weights: Tensor, count: int) -> Iterator[tuple[Tensor, Tensor]]:
    """Examples' numbers, and their spectrograms: each coloured a little, and some with a part hidden."""
    lengths = torch.tensor([len(example.features) for example in examples])
    for batch, frames in draw_batches(weights, lengths, size=_BATCH, count=count, grain=20):
        mel = take_steps(examples, batch, frames)
        colours = functional.interpolate(0.03 * torch.randn(_BATCH, 1, 8), mel.shape[2], mode="linear")
        mel = mel + colours
        mel = torch.where(_stripes(mel.shape[2], 12)[:, None], mel.mean((1, 2), keepdim=True), mel)
        yield batch, torch.where(_stripes(mel.shape[1], 20)[..., None], mel.mean(1, keepdim=True), mel)


def _stripes(length: int, widest: int) -> Tensor:
    """(batch, length), true along one random stripe in about half of the rows."""
    widths = widest * torch.empty(_BATCH, 1).uniform_(-1, 1)
    places = torch.arange(length) - (length - widths) * torch.rand(_BATCH, 1)
    return (places >= 0) & (places < widths)
