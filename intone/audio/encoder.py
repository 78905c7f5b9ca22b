"""The Whisper encoder that both halves of the product share.

It runs on a clip's own length, not padded to 30 seconds, and only as deep as the caller asks.
"""

import copy
import threading
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Self

import torch
from safetensors import safe_open
from torch import Tensor
from torch.nn import functional

from intone.audio import SAMPLE_RATE
from intone.audio.convolution import as_matrix, in_threes
from intone.audio.device import Linear, best_device, fastest_dtype
from intone.audio.download import fetch_model_file
from intone.audio.mel import mel_filters

REPOSITORY = "openai/whisper-base"
WIDTH = 512
MEL_HOP = 160
FRAMES_PER_SECOND = SAMPLE_RATE // MEL_HOP // 2

_HEADS = 8
_MEL_BANDS = 80
_FFT_SIZE = 400
_FEW_FRAMES = 150
"""Up to here, plain products in bfloat16 outrun torch's fused attention."""
_PREFIX = "model.encoder."
_gelu = torch.ops.aten.gelu_
_loading = threading.Lock()


class Encoder:
    def __init__(self, weights_file: Path) -> None:
        self.device, self.dtype = best_device(), fastest_dtype()
        with safe_open(weights_file, "pt") as file:
            self._weights = {
                name.removeprefix(_PREFIX): file.get_tensor(name).to(self.device, self.dtype, copy=True)
                for name in file.keys()  # noqa: SIM118 (not a dict)
                if name.startswith(_PREFIX)
            }
        self._mel_filters = mel_filters(_MEL_BANDS, _FFT_SIZE).T.to(self.device)
        self._window = torch.hann_window(_FFT_SIZE, device=self.device)
        for name in ("conv1.weight", "conv2.weight"):
            self._weights[name] = as_matrix(self._weights[name])
        self._stand_ins: Mapping[str, Linear] = {}

    def log_mel(self, samples: Tensor) -> Tensor:
        """Whisper's spectrogram: (..., samples) to (..., 80, samples // MEL_HOP)."""
        samples = samples.to(self.device)
        spectrum = torch.stft(samples, _FFT_SIZE, MEL_HOP, window=self._window, return_complex=True)[..., :-1]
        mel = (self._mel_filters @ (spectrum.real.square() + spectrum.imag.square())).clamp(min=1e-10).log10()
        return (torch.maximum(mel, mel.amax((-2, -1), keepdim=True) - 8) + 4) / 4

    def matrices(self, layers: range) -> dict[str, tuple[Tensor, Tensor | None]]:
        """The weight and bias of each linear map in `layers` (1 to 6)."""
        prefixes = tuple(f"layers.{layer - 1}." for layer in layers)
        names = (key.removesuffix(".weight") for key, weight in self._weights.items() if weight.dim() == 2)
        return {name: self._pair(name) for name in names if name.startswith(prefixes)}

    def with_linears(self, linears: Mapping[str, Linear]) -> Self:
        """A copy in which `linears` stand in for the maps of those names. It shares all else."""
        changed = copy.copy(self)
        changed._stand_ins = {**self._stand_ins, **linears}
        return changed

    def hidden_states(
        self, mel: Tensor, layers: Sequence[int], *, halved_after: Sequence[int] = ()
    ) -> Tensor:
        """The outputs of `layers` (1 to 6) for spectrograms of up to 30 seconds.

        (batch, 80, mel frames) to (batch, ceil(mel frames / 2), len(layers), WIDTH), in `self.dtype`.
        Pairs of frames merge after each layer in `halved_after`, which must come before all of `layers`.
        """
        state = _gelu(self._linear(in_threes(mel.to(self.device, self.dtype).mT, stride=1), "conv1"))
        state = _gelu(self._linear(in_threes(state, stride=2), "conv2"))
        state += self._weights["embed_positions.weight"][: state.shape[1]]
        outputs = {}
        for index in range(max(layers)):
            layer = f"layers.{index}"
            state = self._attend(state, layer).add_(state)
            wide = _gelu(self._linear(self._norm(state, f"{layer}.final_layer_norm"), f"{layer}.fc1"))
            if index + 1 in halved_after:
                # All that is left of the layer is linear, so merging now gives the same for half the work.
                state, wide = _merge_pairs(state), _merge_pairs(wide)
            state = self._linear(wide, f"{layer}.fc2").add_(state)
            if index + 1 in layers:
                outputs[index + 1] = state
        return torch.stack([outputs[layer] for layer in layers], dim=2)

    def _attend(self, state: Tensor, layer: str) -> Tensor:
        normed = self._norm(state, f"{layer}.self_attn_layer_norm")
        query, key, value = (
            self._linear(normed, f"{layer}.self_attn.{part}_proj").unflatten(2, (_HEADS, -1)).transpose(1, 2)
            for part in "qkv"
        )
        if self.dtype == torch.bfloat16 and state.shape[1] <= _FEW_FRAMES:
            attended = (query * query.shape[3] ** -0.5 @ key.mT).softmax(3) @ value
        else:
            attended = functional.scaled_dot_product_attention(query, key, value)
        return self._linear(attended.transpose(1, 2).flatten(2), f"{layer}.self_attn.out_proj")

    def _norm(self, state: Tensor, name: str) -> Tensor:
        return functional.layer_norm(state, (WIDTH,), *self._pair(name))

    def _linear(self, state: Tensor, name: str) -> Tensor:
        stand_in = self._stand_ins.get(name)
        return stand_in(state) if stand_in else functional.linear(state, *self._pair(name))

    def _pair(self, name: str) -> tuple[Tensor, Tensor | None]:
        return self._weights[f"{name}.weight"], self._weights.get(f"{name}.bias")


def _merge_pairs(frames: Tensor) -> Tensor:
    """The mean of each two frames. An odd last one stays as it is."""
    if frames.shape[1] % 2:
        frames = torch.cat([frames, frames[:, -1:]], dim=1)
    return frames[:, ::2].lerp(frames[:, 1::2], 0.5)


def shared_encoder() -> Encoder:
    """The one encoder of this process, downloaded on first use.

    Raises:
        ModelError: it is not cached and cannot be downloaded.
    """
    with _loading:
        return _load()


@cache
def _load() -> Encoder:
    return Encoder(fetch_model_file(REPOSITORY, "model.safetensors"))
