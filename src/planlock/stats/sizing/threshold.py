"""Choosing a threshold on tuning data."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class OperatingPoint(NamedTuple):
    score: float
    true_positives: int
    true_negatives: int


def choose_threshold(
    truth: NDArray[np.bool_], scores: NDArray[np.float64], rule: str, target: float | None
) -> OperatingPoint | None:
    """An observed score, at or above which a row is positive; None where no score reaches the target.

    `specificity` takes the lowest score that reaches the target and `sensitivity` the highest. `youden` maximises
    their sum (Youden, Cancer 1950;3:32), and takes the lowest of equals. It compares counts, not proportions.
    """
    candidates = np.unique(scores)
    positives, negatives = np.sort(scores[truth]), np.sort(scores[~truth])
    true_positives, true_negatives = (
        len(positives) - np.searchsorted(positives, candidates),
        np.searchsorted(negatives, candidates),
    )
    if target is None:
        gain = true_positives * len(negatives) + true_negatives * len(positives)
        eligible = gain == gain.max()
    else:
        correct, rows = (true_positives, positives) if rule == "sensitivity" else (true_negatives, negatives)
        eligible = correct >= math.ceil(Fraction(repr(target)) * len(rows))
    if not eligible.any():
        return None
    best = np.flatnonzero(eligible)[-1 if rule == "sensitivity" else 0]
    return OperatingPoint(float(candidates[best]), int(true_positives[best]), int(true_negatives[best]))
