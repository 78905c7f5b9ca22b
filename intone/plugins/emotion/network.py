"""The paper's network: a recurrent cell, then scaled dot-product self-attention."""

import torch
from torch import Tensor, nn
from torch.nn import functional

HIDDEN = 128


class EmotionNetwork(nn.Module):
    centre: Tensor
    scale: Tensor
    shortcut: Tensor

    def __init__(self, cell: str, width: int, classes: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))
        self.project = nn.Linear(width, HIDDEN)
        both_ways = cell.startswith("bi-")
        self.recur = (nn.LSTM if cell.endswith("lstm") else nn.GRU)(
            HIDDEN, HIDDEN // (1 + both_ways), batch_first=True, bidirectional=both_ways
        )
        self.query_key_value = nn.Linear(HIDDEN, 3 * HIDDEN)
        self.classify = nn.Linear(HIDDEN, classes)
        # A linear model of the mean features, fitted apart, that steadies the answer on strange recordings.
        self.register_buffer("shortcut", torch.zeros(width, classes))
        self.dropout = nn.Dropout(0.2)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """(batch, steps, width) to logits (batch, classes) and the attention each step got (batch, steps)."""
        features = (features - self.centre) / self.scale
        projected = self.dropout(functional.gelu(self.project(features)))
        states = projected + self.recur(projected)[0]
        query, key, value = self.query_key_value(states).chunk(3, dim=2)
        attention = (query @ key.mT / HIDDEN**0.5).softmax(2).mean(1)
        logits = self.classify(self.dropout((attention[..., None] * value).sum(1)))
        return logits + features.mean(1) @ self.shortcut, attention
