"""The numbers from which words and phrases are rated."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray

from intone.messages import Language
from intone.plugins.reading.networks import BLANK
from intone.plugins.reading.phrases import SHORTEST_PAUSE_SECONDS, Phrase
from intone.plugins.reading.trace import Trace
from intone.plugins.reading.utterances import Utterance
from intone.text.distance import edit_distance
from intone.text.similarity import similarity

Vector = NDArray[np.float64]

TIMING = (
    "slowness",
    "drawl",
    "lost_share",
    "lost_per_word",
    "longest_break",
    "breaks_per_word",
    "asides_per_word",
)
"""Each is zero or more, and grows as a reading becomes less fluent."""

# A word's evidence starts with its most telling columns, and ends with those that depend on its length.
_LEADING_COLUMNS, _SOUND_COLUMNS = 3, 11


def timing(phrase: Phrase, brisk_pace: float) -> Vector:
    """The measures named in `TIMING`. Reading faster than `brisk_pace` sounds a second earns nothing."""
    lost, beats = sum(phrase.breaks), phrase.sounds / 3
    return np.array(
        [
            max(np.log(brisk_pace * (phrase.speaking + lost) / (3 * beats)), 0),
            max(np.log(brisk_pace * phrase.speaking / (3 * beats)), 0),
            lost / (phrase.speaking + lost),
            np.log1p(lost / beats),
            np.log1p(max(phrase.breaks)),
            sum(min(seconds / SHORTEST_PAUSE_SECONDS, 1) for seconds in phrase.breaks) / beats,
            phrase.asides / beats,
        ]
    )


def _word_evidence(trace: Trace, attempt: Utterance) -> Vector:
    """How well the sounds of an attempt at a known word were said."""
    phones, doubts = trace.hearing.phones, attempt.doubts
    likeness = (
        attempt.posteriors * _similarities(phones, trace.passage.language)[list(attempt.outputs)]
    ).sum(1)
    wrong, very_wrong = 1 / (1 + np.exp(-doubts / 2)), 1 / (1 + np.exp(2.5 - doubts / 2))
    count = len(doubts)
    return np.array(
        [
            doubts.mean(),
            very_wrong.mean(),
            min(edit_distance([phones[output] for output in attempt.outputs], attempt.heard) / count, 2),
            doubts.max(),
            doubts.min(),
            wrong.mean(),
            likeness.mean(),
            likeness.min(),
            attempt.posteriors[:, BLANK].mean(),
            -(attempt.posteriors * np.log(attempt.posteriors)).sum(1).mean(),
            np.log((len(attempt.heard) + 1) / (count + 1)),
            wrong.sum(),
            very_wrong.sum(),
            np.log(count),
            np.log((attempt.end - attempt.start) / count),
        ]
    )


@dataclass(frozen=True)
class PhraseEvidence:
    timing: Vector
    sounds: Vector
    """A summary of `words`."""
    voice: Vector
    words: dict[int, Vector]
    """By the word's index, with how its neighbours and its phrase were said."""


def phrase_evidence(trace: Trace, phrase: Phrase, brisk_pace: float) -> PhraseEvidence:
    known = [
        (attempt.word, attempt) for attempt in phrase.attempts if attempt.word is not None and attempt.outputs
    ]
    rows = np.array([_word_evidence(trace, attempt) for _, attempt in known])
    counts = [len(attempt.outputs) for _, attempt in known]
    means = np.average(rows, 0, counts)[:_SOUND_COLUMNS]
    leading = rows[:, :_LEADING_COLUMNS]
    sounds = np.r_[means, leading.max(0), leading.std(0), np.log(sum(counts))]
    padded = np.pad(leading, ((1, 1), (0, 0)), mode="reflect")
    neighbours = (padded[:-2] + padded[2:]) / 2
    words = np.c_[rows, neighbours, np.tile(means[:_LEADING_COLUMNS], (len(rows), 1))]
    indices = [index for index, _ in known]
    return PhraseEvidence(
        timing(phrase, brisk_pace), sounds, _voice(trace, phrase), dict(zip(indices, words, strict=True))
    )


def _voice(trace: Trace, phrase: Phrase) -> Vector:
    """The mean and spread of the encoder's features over the phrase's words, and the mean at their sounds."""
    features = trace.hearing.frames.features
    words = torch.cat([features[attempt.frames] for attempt in phrase.attempts]).float()
    sounds = features[[start for attempt in phrase.attempts for start, _ in attempt.peaks]].float()
    mean = words.mean(0)
    return torch.cat([(words - mean).square().mean(0).sqrt(), mean, sounds.mean(0)]).double().numpy()


@cache
def _similarities(phones: tuple[str, ...], language: Language) -> Vector:
    return np.array([[similarity(a, b, language) if a and b else 0.0 for b in phones] for a in phones])
