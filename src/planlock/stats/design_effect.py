"""The design effect of clustering on any estimate or comparison."""

import math
from dataclasses import replace

import numpy as np

from planlock.stats.infer import EstimationResult, build_statistics
from planlock.stats.scales import compute_log_gradient
from planlock.stats.statistic import Statistic


def compute_design_effect(result: EstimationResult) -> float | None:
    """Return the sandwich variance over units divided by that over rows (Kish, 1965), or None if either is zero.

    Each variance is K / (K - 1) times the sum of the squared influences of its K units or rows. Two models on the same
    row stay paired.
    """
    estimand, statistics = result.estimand, result.statistics
    if result.estimate is None or (estimand.scale != "difference" and result.estimate <= 0):
        return None
    starts = (0, 0 if estimand.paired else len(estimand.samples[0].unit))
    row_samples = tuple(
        replace(sample, unit=start + np.arange(len(sample.unit)))
        for sample, start in zip(estimand.samples, starts, strict=False)
    )
    weights = [1.0]
    if len(statistics) == 2:
        first_weight, second_weight = compute_log_gradient(
            statistics[0].estimate, statistics[1].estimate, estimand.scale
        )
        weights = [first_weight, -second_weight]
    clustered = _compute_variance(statistics, weights)
    independent = _compute_variance(build_statistics(replace(estimand, samples=row_samples), {}), weights)
    return clustered / independent if 0 < clustered < math.inf and 0 < independent < math.inf else None


def _compute_variance(statistics: tuple[Statistic, ...], weights: list[float]) -> float:
    rows_by_unit = np.bincount(np.concatenate([statistic.unit for statistic in statistics]))
    unit_count = int(np.count_nonzero(rows_by_unit))
    if unit_count < 2:
        return 0.0
    influence = np.array(weights) @ [statistic.compute_unit_influence(len(rows_by_unit)) for statistic in statistics]
    return float((influence**2).sum()) * unit_count / (unit_count - 1)
