"""Fits the models that turn evidence into experts' ratings."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import nnls
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold
from sklearn.utils.extmath import randomized_svd

from intone.plugins.reading.evidence import PhraseEvidence
from intone.plugins.reading.raters import ExpertRater, phrase_rows, word_rows
from intone.plugins.reading.regression import Kernel, Linear, Matrix, nearness

_VOICE_DIMENSIONS = 192
_WORD_CENTRES = 300
_PHRASE_CENTRES = 3000
# Experts forgive a child's slowness more than an adult's, so part of it is left for the voice to explain.
_TIMING_SHARE = 0.75


def fit_expert_rater(
    evidence: Sequence[PhraseEvidence], ratings: Matrix, word_ratings: Matrix, speakers: Sequence[str]
) -> ExpertRater:
    """`ratings` holds each phrase's accuracy and fluency, and `word_ratings` its words' accuracy."""
    timings, sounds, voices = phrase_rows(evidence)
    fluency = fit_timing(timings, ratings[:, 1])
    fluency = replace(fluency, weights=_TIMING_SHARE * fluency.weights)
    accuracy = fit_linear(np.c_[sounds, timings], ratings[:, 0], penalty=50)
    linear = np.c_[accuracy(np.c_[sounds, timings]), fluency(timings)]

    voice = _principal_components(voices)
    rows = np.c_[sounds, voice(voices)]
    scale = np.r_[_even_scale(sounds, 0.05), np.full(voice.weights.shape[1], (0.35 / voices.shape[1]) ** 0.5)]
    kept = np.random.default_rng(0).permutation(len(rows))[:_PHRASE_CENTRES]
    # The word model must see phrase scores with the errors that they will have on new speakers.
    held_out = linear.copy()
    for seen, unseen in GroupKFold(5).split(rows, groups=speakers):
        seen = np.intersect1d(seen, kept)
        held_out[unseen] += _fit_kernel(rows[seen], (ratings - linear)[seen], scale)(rows[unseen])

    words = word_rows(evidence, held_out)
    word = fit_linear(words, word_ratings, penalty=10)
    return ExpertRater(
        fluency,
        accuracy,
        voice,
        _fit_kernel(rows[kept], (ratings - linear)[kept], scale),
        word,
        _fit_sparse_kernel(words, word_ratings - word(words), _even_scale(words, 0.7)),
    )


def fit_timing(timings: Matrix, fluency: Matrix) -> Linear:
    """Every weight is zero or less, so that no hesitation can raise a score."""
    mean, spread = timings.mean(0), timings.std(0) + 1e-3
    penalty = np.sqrt(0.15 * len(timings)) * np.eye(len(mean))
    weights, _ = nnls(
        np.r_[(mean - timings) / spread, penalty], np.r_[fluency - fluency.mean(), np.zeros(len(mean))]
    )
    return Linear(mean, -weights / spread, np.array([fluency.mean()]))


def fit_linear(rows: Matrix, targets: Matrix, *, penalty: float, importance: Matrix | None = None) -> Linear:
    mean, spread = rows.mean(0), rows.std(0) + 1e-2
    ridge = Ridge(penalty).fit((rows - mean) / spread, targets, importance)
    return Linear(mean, ridge.coef_ / spread, np.array([ridge.intercept_]))


def _principal_components(rows: Matrix) -> Linear:
    mean, spread = rows.mean(0), rows.std(0) + 1e-3
    directions = randomized_svd(
        ((rows - mean) / spread).astype(np.float32), _VOICE_DIMENSIONS, random_state=0
    )[2]
    return Linear(mean, directions.T / spread[:, None], np.zeros(1))


def _even_scale(rows: Matrix, total: float) -> Matrix:
    """Gives every column an equal part of a `total` variance."""
    return (total / rows.shape[1]) ** 0.5 / (rows.std(0) + 1e-3)


def _fit_kernel(rows: Matrix, targets: Matrix, scale: Matrix) -> Kernel:
    centres = (rows - rows.mean(0)) * scale
    weights = np.linalg.solve(nearness(centres, centres) + 0.8 * np.eye(len(rows)), targets).astype(float)
    return Kernel(rows.mean(0), scale, centres, weights)


def _fit_sparse_kernel(rows: Matrix, targets: Matrix, scale: Matrix) -> Kernel:
    scaled = (rows - rows.mean(0)) * scale
    centres = scaled[np.random.default_rng(0).permutation(len(scaled))[:_WORD_CENTRES]]
    weights = Ridge(0.5, fit_intercept=False).fit(nearness(scaled, centres), targets).coef_
    return Kernel(rows.mean(0), scale, centres, weights)
