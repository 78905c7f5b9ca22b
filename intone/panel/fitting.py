"""Fits a correction of a scorer's fluency to a panel, and tests it on readers that it has not met."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from intone.evaluation.scores import Floats, bootstrap_interval
from intone.plugins.panel_fluency import Correction

FOLDS = 5
_PENALTIES = np.logspace(5, -1, 13)
_LEAST_GAIN = 0.02


@dataclass(frozen=True)
class Fit:
    correction: Correction
    """Fitted on every recording."""
    held_out: Floats
    """Each recording's fluency by a correction that was fitted without its reader."""
    gains: bool
    """Whether the error fell by more than the luck of the readers drawn would explain."""


def fit_correction(
    inputs: Sequence[Mapping[str, float]], targets: Sequence[float], readers: Sequence[str]
) -> Fit:
    """From each recording's `correction_inputs`, the panel's fluency (0 to 100) and its reader."""
    names = sorted(set(inputs[0]).intersection(*inputs))
    table = np.array([[row[name] for name in names] for row in inputs])
    misses = np.array(targets) - table[:, names.index("fluency")]
    reader = np.unique(readers, return_inverse=True)[1]
    held_out = np.zeros(len(inputs))
    for test in _folds(reader):
        correction = _fit(names, table[~test], misses[~test], reader[~test])
        held_out[test] = [correction.fluency(inputs[index]) for index in np.flatnonzero(test).tolist()]
    squares = np.stack([np.bincount(reader, errors**2) for errors in (misses, held_out - targets)])
    saved = bootstrap_interval(squares, lambda totals: totals[0] - totals[1])
    before, after = np.sqrt(squares.sum(axis=1))
    gains = saved is not None and saved[0] > 0 and after < (1 - _LEAST_GAIN) * before
    return Fit(_fit(names, table, misses, reader), held_out, bool(gains))


def _folds(reader: NDArray[np.intp]) -> Iterator[NDArray[np.bool_]]:
    fold = np.unique(reader, return_inverse=True)[1] % FOLDS
    return (fold == index for index in np.unique(fold))


def _fit(names: Sequence[str], table: Floats, misses: Floats, reader: NDArray[np.intp]) -> Correction:
    """Ridge regression on the base's misses, so that with little to learn only their mean is corrected."""
    # Percentiles, so that one odd recording does not set a measure's scale.
    lows, highs = np.nan_to_num(np.percentile(table, [1, 99], axis=0))
    varies = (highs - lows > 1e-6) & np.isfinite(table).all(axis=0)
    lows, highs = lows[varies], highs[varies]
    scaled = np.clip((table[:, varies] - lows) / (highs - lows), 0, 1)

    def error(penalty: float) -> float:
        total = 0.0
        for test in _folds(reader):
            weights, offset = _ridge(scaled[~test], misses[~test], penalty)
            total += float(np.sum((scaled[test] @ weights + offset - misses[test]) ** 2))
        return total

    weights, offset = _ridge(scaled, misses, min(_PENALTIES, key=error))
    kept = [name for name, keep in zip(names, varies, strict=True) if keep]
    return Correction(kept, lows.tolist(), highs.tolist(), weights.tolist(), offset)


def _ridge(table: Floats, targets: Floats, penalty: float) -> tuple[Floats, float]:
    means = table.mean(axis=0)
    centred = table - means
    shrinkage = penalty * np.diag(table.var(axis=0) + 1e-6)
    weights = np.linalg.solve(centred.T @ centred + shrinkage, centred.T @ targets)
    return weights, float(targets.mean() - means @ weights)
