"""Which rows of a weighted sample could have had the opposite output or reference, and with what weight."""

import numpy as np

from planlock.stats.design_variance import get_sampling_design
from planlock.stats.metrics.weighted import WeightedStatistic
from planlock.stats.sampling_design import StratifiedDesign, TwoPhaseDesign
from planlock.stats.statistic import BoolArray, FloatArray, IndexArray


def find_reversible_outputs(statistic: WeightedStatistic) -> BoolArray:
    """Return the rows whose stratum does not determine their binary output.

    The few selected rows of a stratum can have one result by chance. It is determined only if the plan says so or, in
    two phases, if every unverified row of the stratum has that result too.
    """
    sample, design = statistic.sample, get_sampling_design(statistic)
    is_confirmed = np.full(len(sample.unit), sample.defines_strata)
    if unverified := sample.unverified:
        stratum, counts = design.stratum[sample.unit], np.bincount(design.stratum, design.weight == 0)
        result_counts = np.bincount(2 * design.stratum[unverified.unit] + unverified.output, minlength=2 * len(counts))
        is_confirmed = result_counts[2 * stratum + sample.output] == counts[stratum]
    return np.asarray(~(_find_output_strata(statistic) & is_confirmed))


def compute_reversed_weight_factors(statistic: WeightedStatistic) -> FloatArray:
    """Return the factor by which each row's weight changes if its reference is reversed.

    Known weights can depend on the reference: without strata, or if no stratum's classes overlap in weight. A reversed
    row then has at most the largest weight of its new class, and exactly that if its stratum has one class. It keeps
    its weight in a stratum that has one result.
    """
    design, sample = get_sampling_design(statistic), statistic.sample
    weight, stratum = design.weight[sample.unit], design.stratum[sample.unit]
    if isinstance(design, TwoPhaseDesign) or sample.truth.all() or not sample.truth.any():
        return np.ones(len(weight))
    if np.ptp(stratum) and _has_overlapping_classes(weight, 2 * stratum + sample.truth):
        return np.ones(len(weight))
    max_weight = np.where(sample.truth, weight[~sample.truth].max(), weight[sample.truth].max())
    factors = max_weight / weight
    factors = np.where(_find_constant_strata(statistic, sample.truth), factors, np.minimum(factors, 1.0))
    return np.where(_find_output_strata(statistic), 1.0, factors)


def _has_overlapping_classes(weight: FloatArray, cell: IndexArray) -> bool:
    """Return whether the two classes' ranges of `weight` overlap in any stratum. `cell` is 2 × stratum + class."""
    lowest, highest = (np.full(cell.max() // 2 * 2 + 2, bound) for bound in (np.inf, -np.inf))
    np.minimum.at(lowest, cell, weight)
    np.maximum.at(highest, cell, weight)
    return bool((lowest.reshape(-1, 2).max(axis=1) <= highest.reshape(-1, 2).min(axis=1)).any())


def _find_output_strata(statistic: WeightedStatistic) -> BoolArray:
    """Return the rows whose stratum may be defined by the binary output: it has one result, and the sample has both.

    No stratum is in a case-control sample: one declared so, or whose strata have one class each and some both results.
    """
    sample, design = statistic.sample, get_sampling_design(statistic)
    is_case_control = isinstance(design, StratifiedDesign) and design.is_by_reference
    if is_case_control or sample.output.dtype != np.bool_ or sample.output.all() or not sample.output.any():
        return np.zeros(len(sample.unit), np.bool_)
    has_one_result = _find_constant_strata(statistic, sample.output)
    if statistic.has_binary_reference and _find_constant_strata(statistic, sample.truth).all():
        return np.full(len(sample.unit), has_one_result.all())
    return has_one_result


def _find_constant_strata(statistic: WeightedStatistic, values: BoolArray) -> BoolArray:
    stratum = get_sampling_design(statistic).stratum[statistic.sample.unit]
    positive_counts = np.bincount(stratum, values)
    return np.asarray((positive_counts == 0) | (positive_counts == np.bincount(stratum)))[stratum]
