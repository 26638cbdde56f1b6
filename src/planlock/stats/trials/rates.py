"""Events for each unit of exposure in one group of rows."""

import math

import numpy as np

from planlock.stats.inference import LOG, Inference, NoIntervalError, build_wald_inference
from planlock.stats.statistic import GroupedWeightedSums, Sample, SumsStatistic
from planlock.stats.trials.columns import EXPOSURE_COLUMN
from planlock.stats.trials.sandwich import compute_sandwich_variance


class Rate(SumsStatistic):
    """Σ count / Σ exposure. A sample without exposures has 1 in each row."""

    def __init__(self, sample: Sample) -> None:
        self.counts = sample.output.astype(np.float64)
        self.exposure = sample.columns.get(EXPOSURE_COLUMN, np.ones(len(sample.unit)))
        sums = GroupedWeightedSums(sample.unit, self.counts, self.exposure)
        super().__init__(sums, lambda totals: totals[1, 0] / totals[2, 0], "There is no exposure.")


def infer_rate(rate: Rate) -> Inference:
    """The log rate ± t times the CR2 standard error of a Poisson model with an intercept alone."""
    at_risk = rate.exposure > 0
    if rate.estimate <= 0 or len(np.unique(rate.unit[at_risk])) < 2:
        raise NoIntervalError("A robust variance of a rate needs an event, and two independent units with exposure.")
    expected = rate.estimate * rate.exposure[at_risk]
    residuals = np.where(np.isclose(rate.counts[at_risk], expected, 1e-12, 0), 0, rate.counts[at_risk] - expected)
    roots = np.sqrt(expected)
    variance, df = compute_sandwich_variance(roots[:, None], residuals / roots, rate.unit[at_risk], np.ones(1), 0.5)
    return build_wald_inference(rate.estimate, math.sqrt(variance), df=df, link=LOG)
