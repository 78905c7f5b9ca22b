"""Guesses an English word's sounds from its letters, with a small network learned from the dictionary."""

from functools import cache
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from safetensors.numpy import load_file

from intone.text.phones import PHONES

WEIGHTS = Path(__file__).with_suffix(".safetensors")

LETTERS = " 'abcdefghijklmnopqrstuvwxyz"
WINDOW = 13
SOUNDS = ("", *PHONES["en"])
"""The outputs. The first is CTC's blank."""
SOUNDS_PER_LETTER = 2


def letter_windows(word: str) -> NDArray[np.intp]:
    """For each letter, the numbers of the letters around it."""
    margin = " " * (WINDOW // 2)
    return sliding_window_view([LETTERS.index(letter) for letter in margin + word + margin], WINDOW)


def sounded_out(word: str) -> tuple[str, ...]:
    """Empty for a word with letters that English lacks."""
    if not word or not set(word) <= set(LETTERS):
        return ()
    (first, bias), *others = _layers()
    state = first.reshape(WINDOW, len(LETTERS), -1)[np.arange(WINDOW), letter_windows(word)].sum(1) + bias
    for weight, bias in others:
        # Not a matrix product, whose threads would spin on afterwards and starve the encoder's.
        state = np.einsum("li,io->lo", np.maximum(state, 0), weight) + bias
    return tuple(SOUNDS[output] for output, _ in groupby(state.reshape(-1, len(SOUNDS)).argmax(1)) if output)


@cache
def _layers() -> list[tuple[NDArray[np.float32], NDArray[np.float32]]]:
    tensors = {name: tensor.astype(np.float32) for name, tensor in load_file(WEIGHTS).items()}
    layers = sorted({name.partition(".")[0] for name in tensors})
    return [(tensors[f"{layer}.weight"].T.copy(), tensors[f"{layer}.bias"]) for layer in layers]
