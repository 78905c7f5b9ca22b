"""Trains a recogniser with CTC, on labels that may each allow several sounds."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import trange

from intone.audio.device import best_device, fastest_dtype
from intone.plugins.reading.networks import BLANK, Heard, Recogniser
from intone.training.reading.cache import read_frames

_ROWS, _ROW_FRAMES = 32, 128


@dataclass(frozen=True)
class Example:
    variants: Sequence[Path]
    """The cached frames of one clip in several voices and rooms."""
    phones: Tensor
    """(sounds, recogniser's outputs): which outputs are right for each sound, in order."""
    tones: Tensor
    """(sounds, tones), likewise."""


def train_recogniser(
    network: Recogniser, examples: Sequence[Example], *, epochs: int, rate: float = 3e-3
) -> None:
    torch.manual_seed(0)
    shuffler = random.Random(0)
    device, dtype = best_device(), fastest_dtype()
    network.to(device).train()
    optimisers = _optimisers(network)
    done = 0
    for _ in (progress := trange(epochs, desc="Recogniser", unit="epoch")):
        losses = []
        for batch in _batches(examples, shuffler):
            done += len(batch)
            share = done / (epochs * len(examples))
            for group in (group for optimiser in optimisers for group in optimiser.param_groups):
                group["lr"] = rate * min(share / 0.03, max(1 - share, 0.01))
            rows = _pack([features for features, _ in batch], shuffler).to(device, dtype)
            with torch.autocast(device.type, torch.bfloat16, enabled=dtype == torch.bfloat16):
                heard = network(rows)
            loss = _loss(heard, batch)
            network.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            for optimiser in optimisers:
                optimiser.step()
            losses.append(loss.item())
        progress.set_postfix(loss=sum(losses) / len(losses))
    network.cpu().eval()


def _optimisers(network: Recogniser) -> list[torch.optim.Optimizer]:
    """Muon for the hidden matrices, which learns in fewer epochs than Adam."""
    named = dict(network.named_parameters())
    hidden = {name for name, weight in named.items() if weight.ndim == 2 and "output" not in name}
    return [
        torch.optim.Muon(
            [named[name] for name in sorted(hidden)], ns_steps=4, adjust_lr_fn="match_rms_adamw"
        ),
        torch.optim.AdamW([weight for name, weight in named.items() if name not in hidden], weight_decay=0),
    ]


def _batches(examples: Sequence[Example], shuffler: random.Random) -> Iterator[list[tuple[Tensor, Example]]]:
    batch: list[tuple[Tensor, Example]] = []
    frames = 0
    for example in shuffler.sample(examples, len(examples)):
        features = read_frames(shuffler.choice(example.variants)).features
        if batch and frames + len(features) > _ROWS * _ROW_FRAMES:
            yield batch
            batch, frames = [], 0
        batch.append((features, example))
        frames += len(features)
    yield batch


def _pack(clips: list[Tensor], shuffler: random.Random) -> Tensor:
    """Lay clips end to end in rows of one size, so that no work goes on padding."""
    frames = torch.cat(clips)
    count = max(_ROWS, -(-len(frames) // _ROW_FRAMES)) * _ROW_FRAMES
    order = torch.arange(count) % len(frames)
    # Repeating a frame over its neighbour teaches the network not to lean on any single one.
    order[shuffler.sample(range(1, count), count // 12)] -= 1
    return frames[order].unflatten(0, (-1, _ROW_FRAMES))


def _loss(heard: Heard, batch: list[tuple[Tensor, Example]]) -> Tensor:
    lengths = [len(features) for features, _ in batch]
    clips = zip(
        heard.phones.flatten(0, 1)[: sum(lengths)].cpu().exp().split(lengths),
        heard.tones.flatten(0, 1)[: sum(lengths)].cpu().exp().split(lengths),
        batch,
        strict=True,
    )
    total = torch.zeros(())
    for phones, tones, (_, example) in clips:
        sounds = (phones @ example.phones.float().T) * (tones @ example.tones.float().T)
        columns = torch.cat([phones[:, BLANK, None], sounds], 1) + 1e-12
        count = len(example.phones)
        loss = functional.ctc_loss(
            columns.log(),
            torch.arange(1, count + 1),
            torch.tensor(len(columns)),
            torch.tensor(count),
            reduction="sum",
            zero_infinity=True,
        )
        # torch's CTC gradient assumes that the columns sum to one. This takes that term back out.
        if loss > 0:
            total = total + loss - columns.sum() + columns.sum().detach()
    return total / sum(len(example.phones) for _, example in batch)
