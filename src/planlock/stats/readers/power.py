"""The precision and power of a planned reader study, from a pilot's variance components.

Hillis, Obuchowski and Berbaum, Acad Radiol 2011;18:129.
"""

import math

import numpy as np
from scipy import special

from planlock.catalogue.specs import ReaderEffects
from planlock.stats.readers.variance import ReaderVarianceComponents, VarianceEstimate

_QUANTILE_LEVELS = (np.arange(200) + 0.5) / 200


def compute_planned_variance(
    pilot: ReaderVarianceComponents,
    pilot_cases: float,
    cases: float,
    readers: int,
    kind: ReaderEffects,
    group_count: int = 1,
) -> VarianceEstimate:
    """Of the difference of two conditions, or of one average where the pilot has no `var_interaction`.

    What comes from cases shrinks by pilot_cases / cases. With e = Var - Cov1 and c = max(Cov2 - Cov3, 0) so scaled,
    V = 2 (σ²_TR + e + (r - 1) c) / r, and the degrees of freedom are (r - 1) (r V / (2 (σ²_TR + e - c)))².
    Fixed readers have no σ²_TR, and a normal test. A negative σ²_TR counts as zero.

    In a split-plot design each of `group_count` groups reads `cases / group_count` cases, and c is multiplied by the
    fraction of reader pairs that are in one group.
    """
    sides, reader_variance = (1, pilot.var_reader) if pilot.var_interaction is None else (2, pilot.var_interaction)
    shrink = pilot_cases * group_count / cases
    group_sizes = [len(range(group, readers, group_count)) for group in range(group_count)]
    pair_fraction = sum(math.comb(size, 2) for size in group_sizes) / math.comb(readers, 2)
    shared_variance = pair_fraction * shrink * max(pilot.cov2 - (pilot.cov3 or 0), 0)
    independent_variance = max(shrink * (pilot.var_error - (pilot.cov1 or 0)) - shared_variance, 0)
    if kind == "fixed":
        return VarianceEstimate(sides * (independent_variance / readers + shared_variance), math.inf)
    independent_variance += max(reader_variance, 0)
    df = (
        (readers - 1) * (1 + readers * shared_variance / independent_variance) ** 2
        if independent_variance
        else math.inf
    )
    return VarianceEstimate(sides * (independent_variance / readers + shared_variance), df)


def compute_reader_power(distance: float, error: VarianceEstimate, alpha: float, reader_count: int) -> float:
    """`compute_power` for a test whose degrees of freedom are estimated, which the noncentral t overstates.

    The fraction a = √((r - 1) / df) of the variance is estimated from r readers, as m = a χ²(r - 1) / (r - 1). The
    power is the mean over m of Φ(distance / SE - t √v), for v = m + 1 - a and (r - 1) (v / m)² degrees of freedom.
    """
    if math.isinf(error.df):
        return compute_power(distance, error, alpha)
    reader_df = reader_count - 1
    fraction = math.sqrt(reader_df / error.df)
    reader_terms = fraction * special.chdtri(reader_df, _QUANTILE_LEVELS) / reader_df
    variances = reader_terms + 1 - fraction
    critical_values = -special.stdtrit(reader_df * (variances / reader_terms) ** 2, alpha) * np.sqrt(variances)
    return float(special.ndtr(distance / math.sqrt(error.variance) - critical_values).mean())


def compute_power(distance: float, error: VarianceEstimate, alpha: float) -> float:
    """The probability that a one-sided test rejects if the truth is `distance` beyond the null: a noncentral t."""
    critical, shift = -float(special.stdtrit(error.df, alpha)), distance / math.sqrt(error.variance)
    normal = float(special.ndtr(shift - critical))
    type_ii_error = float(special.nctdtr(error.df, shift, critical)) if error.df < 1e6 else math.nan
    # SciPy gives NaN far in the tails, where the normal is as good.
    return normal if math.isnan(type_ii_error) else 1 - type_ii_error
