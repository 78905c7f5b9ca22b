"""How well experts agree, whether or not each rated every recording."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import fdtri

from intone.evaluation.scores import Floats, Interval, bootstrap_interval

Rater = TypeVar("Rater", bound=Hashable)
Indices = NDArray[np.intp]

_NEGLIGIBLE = 1e-9


@dataclass(frozen=True)
class Estimate:
    value: float | None = None
    """None where the statistic is undefined."""
    interval: Interval | None = None
    """95%."""


@dataclass(frozen=True)
class Agreement(Generic[Rater]):
    recordings: int
    """Those with two ratings or more. The rest say nothing about agreement, and are left out."""
    ratings: int
    k: float | None
    """The harmonic mean of the number of ratings that a recording has."""
    icc_single: Estimate
    icc_average: Estimate
    alpha: Estimate
    severity: dict[Rater, float]
    """How many points lower than the panel each expert rates the same recordings."""


@dataclass(frozen=True)
class _Effect:
    squares: float
    freedom: int

    @property
    def mean_square(self) -> float:
        return max(self.squares, 0) / self.freedom


def measure_agreement(ratings: Iterable[tuple[Hashable, Rater, float]]) -> Agreement[Rater]:
    """From (recording, expert, score), with at most one score for each pair."""
    by_recording: dict[Hashable, list[tuple[Rater, float]]] = {}
    for name, rater, score in ratings:
        by_recording.setdefault(name, []).append((rater, score))
    shared = [given for given in by_recording.values() if len(given) > 1]
    if not shared:
        return Agreement(0, 0, None, Estimate(), Estimate(), Estimate(), {})
    raters: dict[Rater, int] = {}
    expert = np.array([raters.setdefault(rater, len(raters)) for given in shared for rater, _ in given])
    recording = np.repeat(np.arange(len(shared)), [len(given) for given in shared])
    scores = np.array([score for given in shared for _, score in given], float)
    scores -= scores.mean()

    leniency, effects = _fit_two_way(recording, expert, scores)
    k = float(1 / np.mean(1 / np.bincount(recording)))
    single = _icc_single(*effects)
    return Agreement(
        recordings=len(shared),
        ratings=len(scores),
        k=k,
        icc_single=single,
        icc_average=_averaged(single, k),
        alpha=_alpha(recording, scores),
        severity={rater: -float(leniency[index]) for rater, index in raters.items()},
    )


def _fit_two_way(
    recording: Indices, expert: Indices, scores: Floats
) -> tuple[Floats, tuple[_Effect, _Effect, _Effect]]:
    """Each expert's offset, and the effects of recordings, experts and error.

    This is Henderson's method III: each effect is measured after the other has been fitted. On a full
    table it is the ordinary analysis of variance.
    """
    per_recording, per_expert = np.bincount(recording), np.bincount(expert)
    within_recording, within_expert = _deviations(recording, scores), _deviations(expert, scores)
    # With the recordings' means taken out, only an experts x experts system is left to solve.
    rated = sparse.csr_array((per_recording[recording] ** -0.5, (recording, expert)))
    normal = np.diag(per_expert) - (rated.T @ rated).toarray()
    totals = np.bincount(expert, within_recording)
    offsets, _, rank, _ = np.linalg.lstsq(normal, totals, rcond=_NEGLIGIBLE)
    experts = _Effect(float(offsets @ totals), int(rank))
    error = _Effect(
        float(within_recording @ within_recording) - experts.squares,
        len(scores) - len(per_recording) - experts.freedom,
    )
    recordings = _Effect(
        float(within_expert @ within_expert) - error.squares, len(scores) - len(per_expert) - error.freedom
    )
    return offsets, (recordings, experts, error)


def _deviations(group: Indices, scores: Floats) -> Floats:
    return scores - (np.bincount(group, scores) / np.bincount(group))[group]


def _icc_single(recordings: _Effect, experts: _Effect, error: _Effect) -> Estimate:
    """Shrout and Fleiss's ICC(2,1), with their interval."""
    if min(recordings.freedom, experts.freedom, error.freedom) < 1:
        return Estimate()
    # The effective size of the table, which for a full one is its numbers of experts and recordings.
    k, n = 1 + error.freedom / recordings.freedom, 1 + error.freedom / experts.freedom
    between, bias, noise = recordings.mean_square, experts.mean_square, error.mean_square
    rest = (k * bias + (k * n - k - n) * noise) / n
    if between + rest < _NEGLIGIBLE:
        return Estimate()
    icc = (between - noise) / (between + rest)
    if icc > 1 - _NEGLIGIBLE:
        return Estimate(1.0, (1.0, 1.0))
    if between < _NEGLIGIBLE:
        return Estimate(icc)
    # Satterthwaite's degrees of freedom.
    weight = k * icc / (n * (1 - icc))
    parts = weight * bias, (1 + weight * (n - 1)) * noise
    freedom = sum(parts) ** 2 / (parts[0] ** 2 / experts.freedom + parts[1] ** 2 / error.freedom)
    low, high = (
        (scaled - noise) / (scaled + rest)
        for scaled in (between / float(fdtri(recordings.freedom, freedom, tail)) for tail in (0.975, 0.025))
    )
    return Estimate(icc, (low, high) if low <= icc <= high else None)


def _averaged(single: Estimate, k: float) -> Estimate:
    """ICC(2,k) by the Spearman-Brown formula, which has no meaning at or below -1 / (k - 1)."""

    def step_up(icc: float) -> float | None:
        return k * icc / (1 + (k - 1) * icc) if 1 + (k - 1) * icc > _NEGLIGIBLE else None

    if single.value is None:
        return Estimate()
    low, high = map(step_up, single.interval) if single.interval else (None, None)
    return Estimate(step_up(single.value), None if low is None or high is None else (low, high))


def _alpha(recording: Indices, scores: Floats) -> Estimate:
    """Krippendorff's alpha for interval data, with an interval from resampling recordings."""
    counts = np.bincount(recording)
    if len(counts) < 2 or np.ptp(scores) < _NEGLIGIBLE:
        return Estimate()
    disagreement = np.bincount(recording, _deviations(recording, scores) ** 2) * counts / (counts - 1)
    sums = np.stack([disagreement, counts, np.bincount(recording, scores), np.bincount(recording, scores**2)])

    def alpha(totals: Floats) -> Floats:
        observed, count, total, squares = totals
        spread = squares - total**2 / count
        return 1 - observed / count * (count - 1) / np.where(spread > _NEGLIGIBLE, spread, np.nan)

    return Estimate(float(alpha(sums.sum(axis=1))), bootstrap_interval(sums, alpha))
