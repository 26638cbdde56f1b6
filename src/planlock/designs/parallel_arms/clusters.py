"""The randomised cluster of each row."""

from dataclasses import dataclass, replace

import numpy as np

from planlock.rows.rows import Rows
from planlock.stats.statistic import FloatArray, IndexArray

CLUSTERS_KEY = "randomised_cluster"
"""The key of `RandomisedClusters` in `Rows.design_data`, and its column in the line listing."""


@dataclass(frozen=True)
class RandomisedClusters:
    codes: IndexArray
    allocated_counts: tuple[int, ...]
    """By arm code, the clusters in the whole file, including those whose rows are all excluded."""

    @property
    def sort_keys(self) -> list[FloatArray]:
        return [self.codes.astype(np.float64)]

    def take_rows(self, indices: IndexArray) -> RandomisedClusters:
        return replace(self, codes=self.codes[indices])


def get_clusters(rows: Rows) -> RandomisedClusters | None:
    clusters = rows.design_data.get(CLUSTERS_KEY)
    return clusters if isinstance(clusters, RandomisedClusters) else None
