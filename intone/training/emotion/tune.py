"""Tunes the encoder for emotion by low-rank changes to its weights (LoRA: Hu et al., arXiv:2106.09685)."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from intone.audio.encoder import WIDTH, shared_encoder
from intone.audio.front_ends import FrontEnd
from intone.audio.tuned_encoder import DEPTH, top_states
from intone.training.emotion.batches import draw_batches
from intone.training.emotion.examples import Example

SPECTROGRAM = FrontEnd(lambda samples: shared_encoder().log_mel(samples).mT, "Whisper's spectrogram")

_TUNED_LAYERS = range(2, DEPTH + 1)
_RANK = 32
_BATCH = 24
_LEARNING_RATE = 6e-4
_SMOOTHING = 0.1
_VOTES_WEIGHT = 0.5
# Plain reading starts this far ahead on neutral. With none, the encoder learns that a strange voice is calm.
_ASSUMED_HEAD_START = 4.0


def tune_encoder(
    examples: Sequence[Example],
    weights: Tensor,
    labels: Sequence[str],
    votes: Mapping[Path, Sequence[float]],
    *,
    steps: int,
    seed: int,
) -> dict[str, Tensor]:
    """The changes for `apply_tuning`, and the `slopes` and `bias` from mean states to the logits of `labels`.

    Args:
        examples: Made with `SPECTROGRAM`.
        weights: How often each example is drawn.
        labels: All those of the examples.
        votes: For the clips that have them, how many listeners chose each label. They are a second task.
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
    norm, head = nn.BatchNorm1d(2 * WIDTH, affine=False, momentum=0.02), nn.Linear(2 * WIDTH, 2 * len(labels))
    nn.init.zeros_(head.weight)
    parameters = [*head.parameters(), *nn.ModuleList(changes.values()).parameters()]
    optimiser = torch.optim.AdamW(parameters, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, _LEARNING_RATE, total_steps=steps, pct_start=0.1
    )
    targets, head_starts, heard = _targets(examples, labels, votes)
    for batch, mel in tqdm(_batches(examples, weights, steps), "Tuning", steps):
        means = top_states(encoder, mel.mT).mean(1).cpu()
        meant, perceived = head(functional.dropout(norm(means), 0.1)).chunk(2, dim=1)
        loss = functional.cross_entropy(meant + head_starts[batch], targets[batch])
        optimiser.zero_grad()
        (loss + _VOTES_WEIGHT * functional.cross_entropy(perceived, heard[batch])).backward()
        nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        schedule.step()
    assert norm.running_mean is not None and norm.running_var is not None
    slopes = (head.weight[: len(labels)] / norm.running_var.sqrt()).T
    tuning = {"slopes": slopes, "bias": head.bias[: len(labels)] - norm.running_mean @ slopes}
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


def _targets(
    examples: Sequence[Example], labels: Sequence[str], votes: Mapping[Path, Sequence[float]]
) -> tuple[Tensor, Tensor, Tensor]:
    """For each example: its smoothed label, what is added to its logits, and the shares of its votes."""
    clips = [example.clip for example in examples]
    meant = functional.one_hot(
        torch.tensor([labels.index(clip.label) for clip in clips]), len(labels)
    ).float()
    assumed = torch.tensor([[clip.assumed] for clip in clips])
    heard = torch.tensor([votes.get(clip.path, [0.0] * len(labels)) for clip in clips])
    smoothed = meant.lerp(torch.tensor(1 / len(labels)), _SMOOTHING * ~assumed)
    return smoothed, _ASSUMED_HEAD_START * assumed * meant, functional.normalize(heard, p=1)


def _batches(examples: Sequence[Example], weights: Tensor, count: int) -> Iterator[tuple[Tensor, Tensor]]:
    """Examples' numbers, and their spectrograms: each coloured a little, and some with a part hidden."""
    lengths = torch.tensor([len(example.features) for example in examples])
    for batch, frames in draw_batches(weights, lengths, size=_BATCH, count=count, grain=20):
        mel = torch.stack([examples[index].features[row] for index, row in zip(batch, frames, strict=True)])
        colours = functional.interpolate(0.03 * torch.randn(_BATCH, 1, 8), mel.shape[2], mode="linear")
        mel = mel + colours
        mel = torch.where(_stripes(mel.shape[2], 12)[:, None], mel.mean((1, 2), keepdim=True), mel)
        yield batch, torch.where(_stripes(mel.shape[1], 20)[..., None], mel.mean(1, keepdim=True), mel)


def _stripes(length: int, widest: int) -> Tensor:
    """(batch, length), true along one random stripe in about half of the rows."""
    widths = widest * torch.empty(_BATCH, 1).uniform_(-1, 1)
    places = torch.arange(length) - (length - widths) * torch.rand(_BATCH, 1)
    return (places >= 0) & (places < widths)
