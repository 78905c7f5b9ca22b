"""How far a model's scores lie from people's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Interval = tuple[float, float]

_RESAMPLES = 1000
_DRAWS_AT_ONCE = 100_000


@dataclass(frozen=True)
class ScoreErrors:
    count: int
    rmse: float
    """The root of the summed squared errors over n - 1, as in the reading paper."""
    rmse_interval: Interval | None
    """95%. None when there is a single speaker to resample."""
    mae: float
    bias: float
    """Above zero when the model scores higher than people do."""
    r: float | None
    """Pearson's. None when either side does not vary."""


def score_errors(
    predicted: ArrayLike, true: ArrayLike, *, speakers: Sequence[str] | None = None
) -> ScoreErrors | None:
    """Compare two scores of each recording, or return None for fewer than two recordings.

    One speaker's errors go together, so the interval resamples whole `speakers` when they are given.
    """
    predicted, true = np.asarray(predicted, float), np.asarray(true, float)
    errors = predicted - true
    if len(errors) < 2:
        return None
    group = np.arange(len(errors)) if speakers is None else np.unique(speakers, return_inverse=True)[1]
    sums = np.stack([np.bincount(group, errors**2), np.bincount(group)])
    varied = min(np.ptp(predicted), np.ptp(true)) > 1e-9
    return ScoreErrors(
        count=len(errors),
        rmse=float(_rmse(sums.sum(axis=1))),
        rmse_interval=bootstrap_interval(sums, _rmse),
        mae=float(np.abs(errors).mean()),
        bias=float(errors.mean()),
        r=float(np.corrcoef(predicted, true)[0, 1]) if varied else None,
    )


def bootstrap_interval(sums: NDArray[np.number], statistic: Callable[[Floats], Floats]) -> Interval | None:
    """The 95% percentile interval of a statistic of totals. Seeded, so it is the same every time.

    Args:
        sums: Quantities x units. Units are drawn with replacement, and each quantity is totalled.
        statistic: From quantities x resamples to one value for each resample.
    """
    units = sums.shape[1]
    if units < 2:
        return None
    random = np.random.default_rng(0)
    at_once = min(max(_DRAWS_AT_ONCE // units, 1), _RESAMPLES)
    draws = (random.integers(units, size=(at_once, units)) for _ in range(0, _RESAMPLES, at_once))
    totals = np.hstack([sums.take(draw, axis=1).sum(axis=2) for draw in draws])
    with np.errstate(divide="ignore", invalid="ignore"):
        values = statistic(totals)
    low, high = np.percentile(values[np.isfinite(values)], [2.5, 97.5])
    return float(low), float(high)


def _rmse(totals: Floats) -> Floats:
    squared, count = totals
    return np.sqrt(squared / (count - 1))
