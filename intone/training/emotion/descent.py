"""Gradient descent as every emotion model is trained by it."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn


class Descent:
    """AdamW on clipped gradients, at a rate that rises for the `rising` share of the steps and then falls."""

    def __init__(
        self, modules: Iterable[nn.Module], *, learning_rate: float, steps: int, rising: float = 0.1
    ) -> None:
        self._parameters = list(nn.ModuleList(modules).parameters())
        self.optimiser = torch.optim.AdamW(self._parameters, weight_decay=0.05, fused=True)
        self.schedule = torch.optim.lr_scheduler.OneCycleLR(
            self.optimiser, learning_rate, total_steps=steps, pct_start=rising
        )

    def step(self, loss: Tensor) -> None:
        self.optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self._parameters, 1.0)
        self.optimiser.step()
        self.schedule.step()
