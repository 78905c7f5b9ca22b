"""Runs one trained network, or the mean of several, on features computed once."""

from collections.abc import Sequence
from functools import cache

import torch
from torch import Tensor

from intone.audio import Samples
from intone.audio.front_ends import FRONT_ENDS, TUNED_FRONT_ENDS, FrontEnd, equal_length_batches
from intone.plugins.emotion import TUNING_FILES
from intone.plugins.emotion.network import EmotionNetwork
from intone.registry.contracts import ChunkScore
from intone.registry.weights import WeightsFile

_BATCH = 64


class RecurrentBackend:
    def __init__(self, files: Sequence[WeightsFile]) -> None:
        card = files[0].card
        features = card["features"]
        self.front_end = tuned_front_end(features) if card.get("tuned") else FRONT_ENDS[features]
        if any(file.card["feature_settings"] != self.front_end.settings for file in files):
            raise ValueError("It was trained on other feature settings. Train it again.")
        self._networks = [_load(file) for file in files]

    def predict(self, chunks: Sequence[Samples]) -> list[ChunkScore]:
        return self.score_features(self.front_end(chunks))

    @torch.inference_mode()
    def score_features(self, features: Sequence[Tensor]) -> list[ChunkScore]:
        scores: dict[int, ChunkScore] = {}
        for batch in equal_length_batches(features, _BATCH):
            stacked = torch.stack([features[index] for index in batch])
            outputs = [network(stacked) for network in self._networks]
            probabilities = torch.stack([logits.softmax(1) for logits, _ in outputs]).mean(0).tolist()
            attention = torch.stack([weights for _, weights in outputs]).mean(0).tolist()
            scores.update(zip(batch, map(ChunkScore, probabilities, attention), strict=True))
        return [scores[index] for index in range(len(features))]


@cache
def tuned_front_end(features: str) -> FrontEnd:
    """One for all the networks that read it, so that they share its features and its memory."""
    file = WeightsFile.open(TUNING_FILES[features])
    return TUNED_FRONT_ENDS[features](file.tensors(), file.hash)


def _load(file: WeightsFile) -> EmotionNetwork:
    tensors = file.tensors()
    network = EmotionNetwork(file.card["cell"], len(tensors["centre"]), len(file.card["labels"]))
    network.load_state_dict(tensors)
    return network.eval()
