"""The design-based standard error of one weighted statistic, or of the difference or ratio of two."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from planlock.catalogue.specs import Scale
from planlock.stats.inference import NoIntervalError
from planlock.stats.sampling_design import SamplingDesign
from planlock.stats.scales import compute_contrast_influence
from planlock.stats.statistic import FloatArray, IndexArray, Statistic

NEGLIGIBLE_VARIANCE = 1e-20
"""For a quantity in the range 0 to 1, a smaller variance is rounding error."""
_MAX_WEIGHT_FRACTION = 0.9


class DesignVariance(NamedTuple):
    standard_error: float
    df: int


def get_sampling_design(statistic: Statistic) -> SamplingDesign:
    if statistic.design is None:
        raise ValueError("The statistic has design=None, expected one built from a Sample with a SamplingDesign.")
    return statistic.design


def compute_design_variance(statistics: Sequence[Statistic], scale: Scale = "difference") -> DesignVariance:
    """Return the standard error of one of `statistics`, or of the contrast of two on `scale`, which may share rows.

    The error of a ratio is that of the ratio itself, not of its logarithm.
    """
    design = get_sampling_design(statistics[0])
    df = design.compute_df(np.concatenate([statistic.unit for statistic in statistics]))
    if df < 1:
        raise NoIntervalError("A design-based variance needs more subjects than strata among the rows of the estimate.")
    for statistic in statistics:
        _validate_weight_fraction(design, statistic.unit)
    influence = compute_contrast_influence(statistics, scale, len(design.weight))
    variance = design.compute_variance(influence)
    # Influence values that cancel within every cluster or stratum leave only rounding error.
    is_negligible = variance <= 1e-18 * float((influence**2).sum())
    return DesignVariance(0.0 if is_negligible else math.sqrt(variance), df)


def compute_design_correlation(design: SamplingDesign, first: FloatArray, second: FloatArray) -> float:
    """Return the correlation of two statistics with these influence values, or 0 if either has no variance."""
    variances = design.compute_variance(first), design.compute_variance(second)
    if min(variances) < NEGLIGIBLE_VARIANCE:
        return 0.0
    covariance = (design.compute_variance(first + second) - sum(variances)) / 2
    return min(covariance / math.sqrt(math.prod(variances)), 1.0)


def _validate_weight_fraction(design: SamplingDesign, rows: IndexArray) -> None:
    """Raise if one cluster has nearly all the weight of `rows`: its residual and the variance then tend to 0."""
    totals = np.bincount(design.cluster[rows], design.weight[rows])
    if totals.max(initial=0) > _MAX_WEIGHT_FRACTION * totals.sum():
        raise NoIntervalError(
            f"One subject has {totals.max() / totals.sum():.1%} of the sampling weight among the rows of the estimate. "
            f"Above {_MAX_WEIGHT_FRACTION:.0%}, the design-based variance is too small and the interval is withheld."
        )
