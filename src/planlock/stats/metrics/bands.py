"""Metrics of risk bands. For the metrics of one band, `Sample.output` is true in the rows of that band."""

from collections.abc import Sequence

import numpy as np

from planlock.stats.metrics.confusion import LikelihoodRatio
from planlock.stats.statistic import FloatArray, GroupedWeightedSums, IndexArray, RowMean, Sample, SumsStatistic


def assign_bands(values: FloatArray, cuts: Sequence[float]) -> IndexArray:
    """Return the index of the band of each of `values`. A value that equals a cut is in the band above it."""
    return np.searchsorted(cuts, values, side="right")


def build_band_risk(sample: Sample) -> RowMean:
    """The proportion of the band's rows that are reference-positive."""
    return RowMean(sample.truth[sample.output], sample.unit[sample.output], "There are no rows in the band.")


def build_band_likelihood_ratio(sample: Sample) -> LikelihoodRatio:
    """P(band | reference-positive) / P(band | reference-negative)."""
    ratio = LikelihoodRatio(sample, positive=True)
    if sample.truth.any() and not sample.truth.all():
        ratio.undefined_reason = "No reference-negative row is in the band, so the ratio has no finite value."
    return ratio


def build_trend_slope(sample: Sample) -> SumsStatistic:
    """The least-squares slope of the reference on the band index, which is `sample.output`."""

    def compute_slope(totals: FloatArray) -> FloatArray:
        index, square, outcome, product = totals[1:, 0] / totals[0, 0]
        return np.asarray((product - index * outcome) / (square - index**2))

    index, outcome = sample.output, sample.truth.astype(np.float64)
    sums = GroupedWeightedSums(sample.unit, index, index**2, outcome, index * outcome)
    return SumsStatistic(sums, compute_slope, "Fewer than two bands have rows.")
