"""Passing-Bablok regression of the model's value on the reference (J Clin Chem Clin Biochem 1983;21:709)."""

import math
from functools import cached_property, lru_cache

import numpy as np
from scipy import special

from planlock.catalogue.specs import Side
from planlock.stats.agreement.slopes import PairwiseSlopes
from planlock.stats.metrics.values import Median
from planlock.stats.statistic import FloatArray, IndexArray, ResampleCounts, Sample, Statistic

# The number of pairs times resamples that is held in memory at once.
_MAX_BLOCK_SIZE = 2_000_000
REFERENCE_ALPHA = 0.025


def _compute_median_slope(slopes: PairwiseSlopes) -> float:
    if not slopes.count:
        return math.nan
    median = (slopes.select_slope((slopes.count - 1) // 2) + slopes.select_slope(slopes.count // 2)) / 2
    return median if math.isfinite(median) else math.nan


@lru_cache(maxsize=4)
def _build_slopes(sample: Sample) -> PairwiseSlopes:
    """Return the slopes of `sample`, which its slope and its intercept share."""
    return PairwiseSlopes(sample.truth, sample.output)


class PassingBablokSlope(Statistic):
    """The median of the pairwise slopes, with its rank shifted by the number of slopes below -1."""

    undefined_reason = "It needs reference values that differ, and a model’s value that rises with them."

    def __init__(self, sample: Sample, copy_count: int = 1) -> None:
        """`sample` has `copy_count` points for each observed pair."""
        self.sample, self.unit = sample, sample.unit
        self.slopes = _build_slopes(sample)
        row_count = len(self.unit) // copy_count
        self.score_sd = copy_count**2 * math.sqrt(row_count * (row_count - 1) * (2 * row_count + 5) / 18)
        """The standard deviation of Kendall's score under independence."""

    @cached_property
    def estimate(self) -> float:
        return _compute_median_slope(self.slopes)

    def __call__(self, weights: ResampleCounts) -> FloatArray:
        row_counts = weights[self.unit].T
        if not (self.slopes.count and len(row_counts)):
            return np.full(len(row_counts), math.nan)
        if self.slopes.count > _MAX_BLOCK_SIZE:
            x, y = self.sample.truth, self.sample.output
            resamples = (PairwiseSlopes(x.repeat(counts), y.repeat(counts)) for counts in row_counts)
            return np.array([_compute_median_slope(slopes) for slopes in resamples])
        block_count = math.ceil(len(row_counts) / (_MAX_BLOCK_SIZE // self.slopes.count))
        return np.concatenate([self._resample_block(block) for block in np.array_split(row_counts, block_count)])

    def _resample_block(self, row_counts: ResampleCounts) -> FloatArray:
        """Return the median slope for each row of `row_counts` (resamples × rows)."""
        first, second, slopes = self.slopes.sorted_pairs
        pair_counts = np.multiply(row_counts.take(first, axis=1), row_counts.take(second, axis=1), dtype=np.int32)
        medians = np.array([slopes[indices].mean() for indices in map(_find_middle_indices, pair_counts)])
        return np.where(pair_counts.any(axis=1) & np.isfinite(medians), medians, math.nan)

    def get_limit_rank(self, alpha: float, side: Side) -> int:
        """Return the rank, from 0, of the one-sided limit at `alpha`."""
        tail_count = math.floor((self.slopes.count + float(special.ndtri(alpha)) * self.score_sd) / 2 + 0.5)
        return tail_count - 1 if side is Side.ABOVE else self.slopes.count - tail_count

    @cached_property
    def reference_limits(self) -> tuple[float, float]:
        """The 95% rank limits, whose spacing estimates the density of the slopes."""
        lower, upper = (self.slopes.select_slope(self.get_limit_rank(REFERENCE_ALPHA, side)) for side in Side)
        return lower, upper

    @cached_property
    def row_influence(self) -> FloatArray:
        """Each row's Kendall score at the estimate, over the derivative of the total score. 0 if that is undefined."""
        lower, upper = self.reference_limits
        if not 0 < upper - lower < math.inf:
            return np.zeros(len(self.unit))
        lower_rank, upper_rank = (self.get_limit_rank(REFERENCE_ALPHA, side) for side in Side)
        scores = self.slopes.compute_median_scores()
        return np.asarray((scores - scores.mean()) * (upper - lower) / (2 * (upper_rank - lower_rank)))


def _find_middle_indices(counts: IndexArray) -> IndexArray:
    """Return the indices of the two middle entries of a sequence that repeats entry i `counts[i]` times."""
    cumulative_counts = counts.cumsum()
    total = cumulative_counts[-1]
    return np.asarray(cumulative_counts.searchsorted([(total + 1) // 2, min(total // 2 + 1, total)]))


class PassingBablokIntercept(Statistic):
    """The median of y - b x, for the Passing-Bablok slope b."""

    undefined_reason = PassingBablokSlope.undefined_reason

    def __init__(self, sample: Sample, copy_count: int = 1) -> None:
        self.sample, self.unit = sample, sample.unit
        self.slope = PassingBablokSlope(sample, copy_count)

    def compute_intercept(self, slope: float) -> float:
        return float(np.median(self.sample.output - slope * self.sample.truth))

    @cached_property
    def estimate(self) -> float:
        return self.compute_intercept(self.slope.estimate) if math.isfinite(self.slope.estimate) else math.nan

    def __call__(self, weights: ResampleCounts) -> FloatArray:
        intercepts = self.slope(weights)
        for index in np.flatnonzero(np.isfinite(intercepts)):
            residuals = self.sample.output - intercepts[index] * self.sample.truth
            order = residuals.argsort()
            intercepts[index] = residuals[
                order[_find_middle_indices(weights[self.unit[order], index].astype(int))]
            ].mean()
        return intercepts

    @cached_property
    def influence_parts(self) -> tuple[FloatArray, FloatArray]:
        """Each row's influence through the median residual, and through the slope. 0 if that is undefined."""
        lower, upper = self.slope.reference_limits
        if not 0 < upper - lower < math.inf:
            return np.zeros(len(self.unit)), np.zeros(len(self.unit))
        residuals = self.sample.output - self.slope.estimate * self.sample.truth
        # Residuals that are equal in decimal arithmetic must have the same sign about their median.
        is_median = np.abs(residuals - self.estimate) <= 1e-12 * np.abs(self.sample.output).max()
        median = Median(Sample(truth=residuals, output=np.where(is_median, self.estimate, residuals), unit=self.unit))
        derivative = (self.compute_intercept(upper) - self.compute_intercept(lower)) / (upper - lower)
        return median.row_influence, derivative * self.slope.row_influence

    @cached_property
    def row_influence(self) -> FloatArray:
        return np.asarray(np.add(*self.influence_parts))
