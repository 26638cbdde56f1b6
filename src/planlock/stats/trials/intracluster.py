"""The intracluster correlation coefficient of a cluster-randomised trial."""

import numpy as np

from planlock.stats.statistic import FloatArray, IndexArray


def compute_intracluster_correlation(arms: list[tuple[FloatArray, IndexArray]]) -> float | None:
    """Return the analysis-of-variance estimate within arms, or None if it is undefined. It may be negative.

    ICC = (MSB - MSW) / (MSB + (m0 - 1) MSW), with m0 = (N - Σ over arms of Σm² / N of the arm) / (clusters - arms).

    Args:
        arms: For each arm, the rows' values and their clusters.
    """
    between = within = weighted_size = 0.0
    cluster_count, row_count = 0, sum(len(values) for values, _ in arms)
    if not all(len(values) for values, _ in arms):
        return None
    for values, cluster in arms:
        _, index, sizes = np.unique(cluster, return_inverse=True, return_counts=True)
        means = np.bincount(index, values) / sizes
        between += float((sizes * (means - values.mean()) ** 2).sum())
        within += float(((values - means[index]) ** 2).sum())
        weighted_size += float((sizes**2).sum()) / len(values)
        cluster_count += len(sizes)
    between_df, within_df = cluster_count - len(arms), row_count - cluster_count
    if not (between_df and within_df) or not any(np.ptp(values) for values, _ in arms):
        return None
    between, within = between / between_df, within / within_df
    return (between - within) / (between + ((row_count - weighted_size) / between_df - 1) * within)
