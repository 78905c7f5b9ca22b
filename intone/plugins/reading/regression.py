"""Small fitted models, as arrays that a weights file holds."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

Matrix = NDArray[np.float64]


@dataclass(frozen=True)
class Stored:
    """A model whose fields are all arrays."""

    @classmethod
    def from_tensors(cls, tensors: Mapping[str, Tensor], prefix: str) -> Self:
        return cls(*(tensors[f"{prefix}.{field.name}"].double().numpy() for field in fields(cls)))

    def to_tensors(self, prefix: str) -> dict[str, Tensor]:
        return {f"{prefix}.{name}": torch.as_tensor(array) for name, array in vars(self).items()}


@dataclass(frozen=True)
class Linear(Stored):
    mean: Matrix
    weights: Matrix
    offset: Matrix

    def __call__(self, rows: Matrix) -> Matrix:
        return _product(rows - self.mean, self.weights) + self.offset


@dataclass(frozen=True)
class Kernel(Stored):
    """A correction to a linear model, which fades for input unlike any that it learned from."""

    mean: Matrix
    scale: Matrix
    centres: Matrix
    weights: Matrix

    def __call__(self, rows: Matrix) -> Matrix:
        return _product(nearness((rows - self.mean) * self.scale, self.centres), self.weights)


def nearness(rows: Matrix, centres: Matrix) -> Matrix:
    """The Gaussian kernel."""
    return np.exp(2 * _product(rows, centres.T) - (rows**2).sum(1)[:, None] - (centres**2).sum(1))


def _product(left: Matrix, right: Matrix) -> Matrix:
    """In torch, because numpy's own threads would spin on afterwards and starve the encoder's."""
    return (torch.as_tensor(left).double() @ torch.as_tensor(right).double()).numpy()
