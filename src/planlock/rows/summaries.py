"""The mean, standard deviation and quartiles of a numeric column, none of which is one subject's value."""

import math

import numpy as np
from scipy.special import betainc

from planlock.results.descriptives import MIN_SUMMARY_SUBJECT_COUNT, NumericSummary
from planlock.stats.statistic import FloatArray


def summarize_values(values: FloatArray) -> NumericSummary | None:
    """Return None for fewer than `MIN_SUMMARY_SUBJECT_COUNT` values, or if their variance overflows."""
    if len(values) < MIN_SUMMARY_SUBJECT_COUNT:
        return None
    sorted_values = np.sort(values)
    with np.errstate(over="ignore", invalid="ignore"):
        mean, sd = float(sorted_values.mean()), float(sorted_values.std(ddof=1))
    if not math.isfinite(sd):
        return None
    lower, median, upper = (_estimate_quantile(sorted_values, probability) for probability in (0.25, 0.5, 0.75))
    return NumericSummary(mean=mean, sd=sd, quartiles=(lower, median, upper))


def _estimate_quantile(sorted_values: FloatArray, probability: float) -> float:
    """Weight the i-th value by the mass of Beta((n+1)p, (n+1)(1−p)) between (i−1)/n and i/n.

    Harrell and Davis, Biometrika 1982;69:635. SciPy's `hdquantiles` takes seconds for a million rows, because it also
    weights the values that are more than ten standard deviations of that distribution away.
    """
    n = len(sorted_values)
    half_width = 5 * math.sqrt(n)
    start, stop = max(0, int(n * probability - half_width)), min(n, int(n * probability + half_width) + 1)
    cdf = betainc((n + 1) * probability, (n + 1) * (1 - probability), np.arange(start, stop + 1) / n)
    return float(np.sum(np.diff(cdf) * sorted_values[start:stop]))
