"""Trains the network that guesses English sounds from letters, on the pronouncing dictionary."""

import random
from collections.abc import Sequence
from itertools import groupby

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from intone.text.english_lexicon import headwords, listed
from intone.text.english_spelling import LETTERS, SOUNDS, SOUNDS_PER_LETTER, WEIGHTS, WINDOW, letter_windows

_WIDTH, _EPOCHS, _BATCH_WORDS, _RATE = 256, 10, 128, 4e-3


def spelling_split() -> tuple[list[str], list[str]]:
    """The words to learn from, and one in fifty to measure by."""
    words = [word for word in headwords() if set(word) <= set(LETTERS)]
    random.Random(0).shuffle(words)
    return words[len(words) // 50 :], words[: len(words) // 50]


def train_spelling() -> None:
    torch.manual_seed(0)
    batches = []
    for _, group in groupby(sorted(spelling_split()[0], key=len), len):
        alike = list(group)
        batches += [_batch(alike[at : at + _BATCH_WORDS]) for at in range(0, len(alike), _BATCH_WORDS)]
    network = nn.Sequential(
        nn.Linear(WINDOW * len(LETTERS), _WIDTH),
        nn.ReLU(),
        nn.Linear(_WIDTH, _WIDTH),
        nn.ReLU(),
        nn.Linear(_WIDTH, SOUNDS_PER_LETTER * len(SOUNDS)),
    )
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, _EPOCHS * len(batches), pct_start=0.1)
    order = torch.cat([torch.randperm(len(batches)) for _ in range(_EPOCHS)]).tolist()
    for index in tqdm(order, desc="Spelling", mininterval=5):
        windows, sounds, counts = batches[index]
        outputs = network(torch.eye(len(LETTERS))[windows].flatten(2)).reshape(len(windows), -1, len(SOUNDS))
        lengths = torch.full_like(counts, outputs.shape[1])
        loss = functional.ctc_loss(
            outputs.log_softmax(2).transpose(0, 1), sounds, lengths, counts, zero_infinity=True
        )
        optimiser.zero_grad()
        (loss * len(windows) / _BATCH_WORDS).backward()
        optimiser.step()
        schedule.step()
    save_file({name: weight.half() for name, weight in network.state_dict().items()}, WEIGHTS)


def _batch(words: Sequence[str]) -> tuple[Tensor, Tensor, Tensor]:
    """Words of one length: their letters, all their sounds in a row, and how many each has."""
    said = [listed(word)[0] for word in words]
    return (
        torch.from_numpy(np.stack([letter_windows(word) for word in words])),
        torch.tensor([SOUNDS.index(sound) for sounds in said for sound in sounds]),
        torch.tensor([len(sounds) for sounds in said]),
    )
