"""From the chunks' scores to one verdict, and to a timeline without overlaps."""

from collections.abc import Sequence
from itertools import pairwise
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from intone.audio.speech import Span
from intone.errors import InputError
from intone.registry.emotion_results import ChunkResult, Voting

VOTINGS: tuple[Voting, ...] = get_args(Voting)


def check_voting(voting: str) -> None:
    if voting not in VOTINGS:
        raise InputError(
            f"Voting is “soft” or “hard”, not “{voting}”.", f"投票方式只能是 soft 或 hard，不能是“{voting}”。"
        )


def vote(chunks: NDArray[np.float64], voting: Voting) -> tuple[int, NDArray[np.float64]]:
    """The winning class and the mean probabilities, from (chunks, classes) probabilities."""
    mean = chunks.mean(0)
    if voting == "soft":
        return int(mean.argmax()), mean
    votes = np.bincount(chunks.argmax(1), minlength=len(mean))
    return int(np.where(votes == votes.max(), mean, -1).argmax()), mean


def timeline(chunks: Sequence[ChunkResult]) -> list[tuple[Span, str]]:
    """Stretches of one label each. Two chunks that overlap meet halfway."""
    stretches = [(Span(chunks[0].start, chunks[0].end), chunks[0].label)]
    for before, chunk in pairwise(chunks):
        start = chunk.start
        if start <= before.end:
            earlier, _ = stretches.pop()
            if chunk.label == before.label:
                start = earlier.start
            else:
                start = (start + before.end) / 2
                stretches.append((Span(earlier.start, start), before.label))
        stretches.append((Span(start, chunk.end), chunk.label))
    return stretches


def seconds_per_label(chunks: Sequence[ChunkResult], labels: Sequence[str]) -> dict[str, float]:
    seconds = dict.fromkeys(labels, 0.0)
    for span, label in timeline(chunks):
        seconds[label] = round(seconds[label] + span.end - span.start, 3)
    return seconds
