"""Runs the Silero voice-activity model over many frames at once. A test holds it to Silero's own program."""

from functools import cache
from importlib.metadata import distribution

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from intone.audio import Samples
from intone.audio.convolution import as_matrix, in_threes

FRAME = 512

_CONTEXT = 64
_FFT_SIZE = 256
_STRIDES = {"conv1": 1, "conv2": 2, "conv3": 2, "conv4": 1}
_FRAMES_AT_ONCE = 512


@torch.inference_mode()
def speech_probabilities(samples: Samples) -> Samples:
    """The chance of speech in each `FRAME` samples."""
    weights, recurrence = _model()
    step, memory, logits = FRAME * _FRAMES_AT_ONCE, None, []
    for start in range(0, len(samples), step):
        block = torch.from_numpy(samples[max(0, start - _CONTEXT) : start + step])
        block = functional.pad(block, (0 if start else _CONTEXT, -min(step, len(samples) - start) % FRAME))
        states, memory = recurrence(_encode(block.unfold(0, _CONTEXT + FRAME, FRAME), weights), memory)
        logits.append(states.relu() @ weights["final_conv.weight"].ravel() + weights["final_conv.bias"])
    return torch.cat(logits).sigmoid().numpy()


def _encode(frames: Tensor, weights: dict[str, Tensor]) -> Tensor:
    windows = functional.pad(frames, (0, _CONTEXT), "reflect").unfold(1, _FFT_SIZE, _FFT_SIZE // 2)
    # Silero's first filters are a windowed Fourier transform, of which the first row is the window itself.
    spectrum = torch.fft.rfft(windows * weights["stft_conv.weight"][0, 0])
    state = (spectrum.real.square() + spectrum.imag.square()).sqrt_()
    for name, stride in _STRIDES.items():
        state = functional.linear(in_threes(state, stride=stride), weights[name], weights[f"{name}.bias"])
        state.relu_()
    return state[:, 0]


@cache
def _model() -> tuple[dict[str, Tensor], nn.LSTM]:
    # Importing silero_vad would limit torch to one thread, so only its weights are used.
    path = distribution("silero-vad").locate_file("silero_vad/data/silero_vad_16k.safetensors")
    weights = load_file(str(path))
    weights |= {name: as_matrix(weights[f"{name}.weight"]) for name in _STRIDES}
    recurrence = nn.LSTM(128, 128, device="meta")
    names = {name: f"lstm_cell.{name.removesuffix('_l0')}" for name in recurrence.state_dict()}
    recurrence.load_state_dict({name: weights[theirs] for name, theirs in names.items()}, assign=True)
    return weights, recurrence
