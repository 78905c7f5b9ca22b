"""Where networks run, and in what precision."""

import os
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from intone.audio.int8 import Int8Linear

Linear = Callable[[Tensor], Tensor]


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def fastest_dtype(device: str | None = None) -> torch.dtype:
    """bfloat16 where the hardware multiplies it natively."""
    if _declined():
        return torch.float32
    if (device or best_device().type) == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if native else torch.float32


def fastest_linear(weight: Tensor, bias: Tensor | None) -> Linear:
    """The linear map, in 8 bits on an x86 processor that lacks bfloat16."""
    slow = weight.is_cpu and weight.dtype == torch.float32
    if slow and torch.cpu.get_capabilities().get("avx2") and not _declined():
        return Int8Linear(weight, bias)
    return partial(torch.nn.functional.linear, weight=weight, bias=bias)


def _declined() -> bool:
    return os.environ.get("INTONE_PRECISION") == "float32"
