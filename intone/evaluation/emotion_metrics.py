"""The measures of a classifier.

A confusion matrix is (true class, answer). It may have a third axis of resamples, to be measured all at once.
"""

import numpy as np
from numpy.typing import NDArray

from intone.evaluation.scores import Floats

_CALIBRATION_BINS = 10


def confusion_matrix(truth: NDArray[np.int64], called: NDArray[np.int64], classes: int) -> Floats:
    return np.bincount(truth * classes + called, minlength=classes**2).reshape(classes, classes).astype(float)


def accuracy(confusion: Floats) -> Floats:
    return confusion.trace() / confusion.sum((0, 1))


def mean_recall(confusion: Floats) -> Floats:
    """Unweighted accuracy (UA)."""
    return _mean_hit_rate(confusion, confusion.sum(1))


def macro_f1(confusion: Floats) -> Floats:
    return _mean_hit_rate(confusion, (confusion.sum(0) + confusion.sum(1)) / 2)


def calibration_error(confidence: Floats, right: NDArray[np.bool_]) -> float:
    """The expected gap between a verdict's probability and its chance of being right (ECE)."""
    bins = np.minimum(confidence * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(right))


def _mean_hit_rate(confusion: Floats, out_of: Floats) -> Floats:
    """Right answers over `out_of`, averaged over the classes that occur."""
    present = confusion.sum(1) > 0
    return (confusion.diagonal().T / np.where(present, out_of, 1)).sum(0) / present.sum(0)
