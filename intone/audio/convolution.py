"""A convolution over three frames as a linear map, which on short rows is faster than torch's own."""

from torch import Tensor
from torch.nn import functional


def as_matrix(filters: Tensor) -> Tensor:
    """(outputs, width, 3) to the weight of the linear map that reads `in_threes`."""
    return filters.mT.flatten(1)


def in_threes(frames: Tensor, *, stride: int) -> Tensor:
    """Every `stride`-th frame between its two neighbours: (batch, frames, width) to (batch, n, 3 * width)."""
    width = frames.shape[2]
    return functional.pad(frames, (0, 0, 1, 1)).flatten(1).unfold(1, 3 * width, stride * width).contiguous()
