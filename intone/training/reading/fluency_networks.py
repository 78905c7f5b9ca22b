"""Trains the paper's fluency networks as its section 4.2 says, with early stopping."""

import copy
import random
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional
from tqdm import trange

from intone.audio.device import best_device, fastest_dtype
from intone.plugins.reading.paper import FluencyNetwork

Rated = Sequence[tuple[Tensor, float]]
"""Spectrograms, each with its fluency from 0 to 1."""

_BATCH_SIZE, _RATE = 150, 0.001
_MAX_EPOCHS, _PATIENCE = 10_000, 4


def train_fluency(training: Rated, validation: Rated, *, layers: int, attention: bool) -> FluencyNetwork:
    torch.manual_seed(0)
    shuffler = random.Random(0)
    device = best_device()
    network = FluencyNetwork(layers, attention).to(device)
    optimiser = torch.optim.Adam(network.parameters(), _RATE)
    best_error, best_epoch, best = np.inf, 0, network.state_dict()
    for epoch in (progress := trange(_MAX_EPOCHS, desc="Fluency", bar_format="{desc}: epoch {n}{postfix}")):
        network.train()
        # Clips of like length go together, to waste little on padding.
        ordered = sorted(training, key=lambda item: len(item[0]) * shuffler.uniform(0.8, 1.25))
        batches = [ordered[start : start + _BATCH_SIZE] for start in range(0, len(ordered), _BATCH_SIZE)]
        for batch in shuffler.sample(batches, len(batches)):
            spectrograms, ratings = zip(*batch, strict=True)
            with torch.autocast(device.type, torch.bfloat16, enabled=fastest_dtype() == torch.bfloat16):
                loss = functional.mse_loss(network(spectrograms), torch.tensor(ratings, device=device))
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 0.1)
            optimiser.step()
        predicted = predict_fluency(network, [spectrogram for spectrogram, _ in validation])
        error = float(np.mean((predicted - [rating for _, rating in validation]) ** 2))
        progress.set_postfix(rmse=error**0.5)
        if error < best_error:
            best_error, best_epoch, best = error, epoch, copy.deepcopy(network.state_dict())
        elif epoch - best_epoch >= _PATIENCE:
            break
    network.load_state_dict(best)
    return network.cpu().eval()


@torch.no_grad()
def predict_fluency(network: FluencyNetwork, spectrograms: Sequence[Tensor]) -> NDArray[np.float64]:
    network.eval()
    order = np.argsort([len(spectrogram) for spectrogram in spectrograms])
    predicted = np.zeros(len(order))
    for batch in np.array_split(order, -(-len(order) // 32)):
        predicted[batch] = network([spectrograms[index] for index in batch]).cpu().numpy()
    return predicted
