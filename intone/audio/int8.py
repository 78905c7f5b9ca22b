"""Linear layers in 8-bit integers, which a processor without bfloat16 multiplies twice as fast as floats."""

import torch
from torch import Tensor

# With weights of seven bits, no pair of products overflows the 16 bits in which AVX2 adds them.
_LARGEST_WEIGHT, _LARGEST_INPUT, _INPUT_ZERO = 63, 127, 128


class Int8Linear:
    """Each frame is scaled on its own, so that no answer depends on what else is in the batch."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        self._scales = weight.abs().amax(1) / _LARGEST_WEIGHT
        whole = (weight / self._scales[:, None]).round().to(torch.int8)
        self._weight = torch.ops.onednn.qlinear_prepack(whole, None)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self._bias = torch.zeros(len(weight)) if bias is None else bias

    def __call__(self, state: Tensor) -> Tensor:
        steps = torch.maximum(state.amax(-1, True), -state.amin(-1, True)).clamp(min=1e-8) / _LARGEST_INPUT
        whole = torch.addcmul(torch.tensor(_INPUT_ZERO + 0.5), state, 1 / steps).to(torch.uint8)
        weights = (self._weight, self._scales, self._zeros, None)
        products = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, _INPUT_ZERO, *weights, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self._bias, products, steps, out=products)
