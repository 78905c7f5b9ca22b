"""Trains the acoustic stem on the labels, and to imitate the tuned encoder's states at every step."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from intone.audio.acoustic import MEL_BANDS, joined_frames
from intone.audio.acoustic_stem import FRAMES_PER_STEP, STEM_WIDTH, Stem
from intone.audio.device import best_device
from intone.audio.front_ends import FrontEnd
from intone.training.emotion.batches import draw_batches, take_steps
from intone.training.emotion.descent import Descent
from intone.training.emotion.examples import Example, sample_steps
from intone.training.emotion.pooled import PooledLoss, Votes

FRAMES = FrontEnd(joined_frames, "mel, MFCC, chroma, ZCR, RMS and spectral shape, 50 frames a second")

_BATCH = 32
_LEARNING_RATE = 5e-3
_IMITATION_WEIGHT = 12.0


def train_stem(
    examples: Sequence[Example],
    teacher: Sequence[Example],
    weights: Tensor,
    labels: Sequence[str],
    votes: Votes,
    *,
    steps: int,
) -> dict[str, Tensor]:
    """The state of a `Stem`, and the `slopes` and `bias` from its mean steps to the logits of `labels`.

    Args:
        examples: Made with `FRAMES`.
        teacher: The same chunks, made with a front end that has a step for each of the stem's.
        weights: How often each example is drawn.
        labels: All those of the examples.
        votes: A second task.
        steps: A multiple of five.
    """
    assert [each.clip for each in examples] == [each.clip for each in teacher], "The feature cache is stale."
    torch.manual_seed(0)
    device = best_device()
    stem = _standardising_stem(sample_steps(examples)).to(device)
    spread, centre = torch.std_mean(sample_steps(teacher), 0)
    pooled = PooledLoss(STEM_WIDTH, examples, labels, votes)
    imitate = nn.Linear(STEM_WIDTH, len(centre), device=device)
    lengths = torch.tensor([len(example.features) // FRAMES_PER_STEP for example in examples])
    descent = Descent((stem, pooled, imitate), learning_rate=_LEARNING_RATE, steps=steps)
    for batch, taken in tqdm(
        draw_batches(weights, lengths, size=_BATCH, count=steps, grain=4), "Stem", steps
    ):
        frames = (FRAMES_PER_STEP * taken[..., None] + torch.arange(FRAMES_PER_STEP)).flatten(1)
        states = stem(take_steps(examples, batch, frames).to(device))
        wanted = ((take_steps(teacher, batch, taken) - centre) / spread).to(device)
        gap = functional.mse_loss(imitate(states), wanted).cpu()
        descent.step(pooled(states, batch) + _IMITATION_WEIGHT * gap)
    return stem.cpu().state_dict() | pooled.linear_model()


def _standardising_stem(frames: Tensor) -> Stem:
    stem = Stem()
    stem.scale, stem.centre = torch.std_mean(frames, 0)
    # One scale for all the bands, which keeps the spectrum's shape.
    stem.scale[:MEL_BANDS], stem.centre[:MEL_BANDS] = torch.std_mean(frames[:, :MEL_BANDS])
    return stem
