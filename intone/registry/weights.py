"""Weights files: half-precision safetensors that carry their own description."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from safetensors import SafetensorError, safe_open

from intone.errors import ModelError

if TYPE_CHECKING:
    from torch import Tensor

SHIPPED_FOLDER = Path(__file__).parent.parent / "weights"


def fingerprint(content: bytes) -> str:
    """A short name for a recording's bytes, by which an evaluation tells what a model has seen."""
    return hashlib.sha256(content).hexdigest()[:12]


@dataclass(frozen=True)
class WeightsFile:
    """Opening one reads only its description, and does not import torch."""

    path: Path
    card: dict[str, Any]
    """Labels or phones, feature settings, corpora, licence and measured quality."""
    hash: str

    @classmethod
    def open(cls, path: Path) -> Self:
        try:
            metadata = _metadata(path)
            return cls(path, json.loads(metadata["card"]), metadata["hash"])
        except (OSError, SafetensorError, KeyError, ValueError) as error:
            raise ModelError(
                f"{path.name} is missing or is not an Intone weights file.",
                f"{path.name} 不存在，或不是 Intone 权重文件。",
            ) from error

    @classmethod
    def save(
        cls, path: Path, tensors: Mapping[str, "Tensor"], card: Mapping[str, Any], trained_on: Iterable[str]
    ) -> Self:
        from safetensors.torch import save

        halved = {name: tensor.detach().cpu().half().contiguous() for name, tensor in tensors.items()}
        metadata = {
            "card": json.dumps(card, ensure_ascii=False),
            "hash": fingerprint(save(halved)),
            "trained_on": " ".join(sorted(set(trained_on))),
        }
        path.parent.mkdir(parents=True, exist_ok=True)
        # A running server may list the folder, and must never meet half a file.
        unfinished = path.with_suffix(".part")
        unfinished.write_bytes(save(halved, metadata))
        unfinished.replace(path)
        return cls.open(path)

    def tensors(self) -> dict[str, "Tensor"]:
        from safetensors.torch import load_file

        return {name: tensor.float() for name, tensor in load_file(self.path).items()}

    def trained_on(self) -> frozenset[str]:
        return frozenset(_metadata(self.path)["trained_on"].split())

    def with_quality(self, quality: Mapping[str, float]) -> Self:
        """Record measured figures in the file. The weights, and so the hash, stay as they are."""
        if quality == self.card.get("quality"):
            return self  # Saving would shuffle the header, and so change a file that says the same.
        return self.save(self.path, self.tensors(), {**self.card, "quality": quality}, self.trained_on())


def _metadata(path: Path) -> dict[str, str]:
    with safe_open(path, "numpy") as file:
        return file.metadata() or {}
