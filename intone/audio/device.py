"""Where networks run, and in what precision."""

import os

import torch


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def fastest_dtype(device: str | None = None) -> torch.dtype:
    """bfloat16 where the hardware multiplies it natively. `INTONE_PRECISION=float32` declines it."""
    if os.environ.get("INTONE_PRECISION") == "float32":
        return torch.float32
    if (device or best_device().type) == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if native else torch.float32
