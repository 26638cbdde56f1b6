"""A test of homogeneity for subgroup levels that share the clusters of a cluster-randomised trial."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import special

from planlock.stats.infer import EstimationResult, build_statistics
from planlock.stats.inference import NoIntervalError
from planlock.stats.scales import compute_contrast
from planlock.stats.statistic import IndexArray

# The jackknife refits every level once for each cluster.
_MAX_REFITTED_ROW_COUNT = 50_000_000


def has_randomised_clusters(result: EstimationResult) -> bool:
    """Return whether the independent units of `result` are clusters of subjects, without sampling weights."""
    sample = result.estimand.samples[0]
    return sample.subject is not None and not sample.is_weighted


def _estimate_without(level: EstimationResult, cluster: int) -> float:
    samples = tuple(sample.subset(sample.unit != cluster) for sample in level.estimand.samples)
    statistics = build_statistics(replace(level.estimand, samples=samples), {})
    return float(compute_contrast([statistic.estimate for statistic in statistics], level.estimand.scale))


def compute_jackknife_homogeneity_test(levels: Sequence[EstimationResult]) -> tuple[float, int, float]:
    """Return a chi-squared statistic, its degrees of freedom q and the p-value of the test that all levels are equal.

    The Wald statistic T² of the q differences, on the log scale for a ratio, uses their leave-one-cluster-out
    covariance. With d = clusters - groups compared, T² (d - q + 1) / (d q) is referred to F(q, d - q + 1), as for
    Hotelling's test. The returned statistic is the chi-squared quantile with the same p-value.
    """
    estimand = levels[0].estimand
    units: IndexArray = np.concatenate([sample.unit for level in levels for sample in level.estimand.samples])
    clusters, contrast_count = np.unique(units), len(levels) - 1
    df = len(clusters) - (2 if estimand.comparison_kind == "unpaired" else 1)
    if df <= contrast_count or len(clusters) * len(units) > _MAX_REFITTED_ROW_COUNT:
        raise NoIntervalError(f"The cluster jackknife is not computed for {len(clusters):,} clusters of this size.")
    # The first row omits no cluster.
    values = np.array([[_estimate_without(level, cluster) for level in levels] for cluster in (-1, *clusters)])
    with np.errstate(divide="ignore", invalid="ignore"):
        differences = np.diff(values if estimand.scale == "difference" else np.log(values))
    if not np.isfinite(differences).all():
        raise NoIntervalError("A level has no finite estimate when one cluster is left out.")
    deviations = differences[1:] - differences[1:].mean(axis=0)
    covariance = np.einsum("gi,gj->ij", deviations, deviations) * (len(clusters) - 1) / len(clusters)
    if np.linalg.eigvalsh(covariance)[0] <= 1e-20 * np.abs(values).max() ** 2:
        raise NoIntervalError("The differences between the levels do not vary between clusters.")
    statistic = float(differences[0] @ np.linalg.solve(covariance, differences[0]))
    residual_df = df - contrast_count + 1
    p_value = float(special.fdtrc(contrast_count, residual_df, statistic * residual_df / (df * contrast_count)))
    return float(special.chdtri(contrast_count, max(p_value, 1e-300))), contrast_count, p_value
