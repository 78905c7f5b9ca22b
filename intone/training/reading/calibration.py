"""Thresholds and the retroflex probe, fitted to traced readings."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from intone.errors import AudioError
from intone.plugins.reading.following import word_ways
from intone.plugins.reading.matching import match_strength
from intone.plugins.reading.networks import Recogniser
from intone.plugins.reading.phrases import Phrase, split_phrases
from intone.plugins.reading.raters import Calibration
from intone.plugins.reading.retroflex import DENTAL, RETROFLEX, SIBILANTS, RetroflexProbe, frication
from intone.plugins.reading.trace import Trace, trace_reading
from intone.training.reading.clips import Clip
from intone.training.reading.recognisers import hear_clip
from intone.training.reading.regressions import fit_linear

_FALSE_MARKS = 0.02
# How far toward its twin a retroflex, and a dental, may lie. Readers err far more often in the first way.
_SIBILANT_LIMITS = (0.6, 0.8)
_WRONG_TEXTS_REFUSED = 0.96
_BRISK_OVER_FLUENT = 1.2


class Traced(NamedTuple):
    clip: Clip
    trace: Trace
    phrases: Sequence[Phrase]


def trace_clips(recogniser: Recogniser, clips: Iterable[Clip], variant: int = 0) -> Iterator[Traced]:
    for clip in clips:
        try:
            hearing = hear_clip(recogniser, clip, variant)
        except AudioError:
            continue
        trace = trace_reading(hearing, clip.passage, word_ways(clip.passage, hearing))
        yield Traced(clip, trace, split_phrases(trace))


def calibrate(readings: Sequence[Traced]) -> Calibration:
    """From speakers new to the recogniser. A reading with no ratings is taken to be right and fluent."""
    doubts = [
        attempt.doubts.max() / attempt.blur
        for clip, trace, _ in readings
        for index, attempt in trace.attempts.items()
        if attempt.outputs and (index >= len(clip.words) or clip.words[index].accuracy == 100)
    ]
    paces = [
        phrase.sounds / (phrase.speaking + sum(phrase.breaks))
        for clip, _, phrases in readings
        for phrase in phrases
        if clip.ratings.get("fluency", 100) == 100
    ]
    sample = readings[:: max(1, len(readings) // 800)]
    right, wrong = [], []
    for index, (clip, trace, _) in enumerate(sample):
        right.append(match_strength(trace.hearing, word_ways(clip.passage, trace.hearing)))
        wrong.append(match_strength(trace.hearing, word_ways(sample[index - 37].clip.passage, trace.hearing)))
    chance, weakest = np.quantile(wrong, _WRONG_TEXTS_REFUSED), np.quantile(right, 0.004)
    return Calibration(
        doubt_threshold=float(np.quantile(doubts, 1 - _FALSE_MARKS)),
        # Where the two overlap, scoring a weak reader matters more than refusing a wrong sentence.
        match_threshold=float((2 * chance + weakest) / 3 if weakest > chance else max(weakest, chance / 2)),
        brisk_pace=float(_BRISK_OVER_FLUENT * np.median(paces)),
    )


def fit_probe(readings: Iterable[Traced]) -> RetroflexProbe:
    sounds = [
        (SIBILANTS.index(phone), attempt.outputs[-1], frication(trace.hearing, peak))
        for _, trace, _ in readings
        for attempt in trace.attempts.values()
        for output, (peak, _) in zip(attempt.outputs, attempt.peaks, strict=True)
        if (phone := trace.hearing.phones[output]) in SIBILANTS
    ]
    kinds, _, rows = map(np.array, zip(*sounds, strict=True))
    # Each syllable and its twin weigh the same, so that the vowel says nothing about the answer.
    counts = Counter((kind, final) for kind, final, _ in sounds)
    twin_counts = [counts[(kind + len(DENTAL)) % len(SIBILANTS), final] for kind, final, _ in sounds]
    importance = np.sqrt(np.divide(twin_counts, [counts[kind, final] for kind, final, _ in sounds]))
    retroflex = kinds < len(RETROFLEX)
    model = fit_linear(rows, 2.0 * retroflex - 1, penalty=3 * importance.sum(), importance=importance)
    places = (rows - model.mean) @ model.weights
    medians = np.array([np.median(places[kinds == kind]) for kind in range(len(SIBILANTS))])
    toward_twins = np.roll(medians, len(DENTAL)) - medians
    return RetroflexProbe(
        model.mean, model.weights, medians + toward_twins * np.repeat(_SIBILANT_LIMITS, len(DENTAL))
    )
