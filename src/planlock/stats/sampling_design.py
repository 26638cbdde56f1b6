"""The design-based variance of any statistic of a weighted sample, by Taylor linearisation.

In a weighted `Sample`, `unit` is the index of each row in its `SamplingDesign`, and `subject` is its cluster. A
statistic's `row_influence` is w u, the sampling weight times the linearised value. Rows outside the statistic's
domain have the influence 0 and remain in the design.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import override

import numpy as np
from numpy.typing import NDArray

type FloatArray = NDArray[np.float64]
type BoolArray = NDArray[np.bool_]
type IndexArray = NDArray[np.intp]


@dataclass(frozen=True, eq=False, kw_only=True)
class SamplingDesign(ABC):
    """Each array has one entry for each row of the cohort."""

    stratum: IndexArray
    cluster: IndexArray
    """The independent sampling unit, numbered from 0 without gaps."""
    weight: FloatArray
    """0 for an unverified row."""

    @cached_property
    def is_clustered(self) -> bool:
        return bool(self.cluster.max(initial=-1) + 1 < len(self.cluster))

    @abstractmethod
    def compute_variance(self, influence: FloatArray) -> float:
        """Return the variance of a statistic whose influence values w u are `influence`, of shape (rows,)."""

    @abstractmethod
    def append_copies(self, row: int, count: int) -> SamplingDesign:
        """Return the design with `count` further clusters, each of one row that is sampled as `row` was."""

    @abstractmethod
    def omit_clusters(self, clusters: IndexArray) -> SamplingDesign | None:
        """Return the design of a study that did not draw `clusters`, or None if a stratum then has no variance.

        Their rows keep their indices, and must have the influence 0.
        """

    def _extend_codes(self, row: int, count: int) -> tuple[IndexArray, IndexArray]:
        """Return `stratum` and `cluster` for `append_copies`."""
        new_clusters = self.cluster.max() + 1 + np.arange(count)
        return np.append(self.stratum, np.full(count, self.stratum[row])), np.append(self.cluster, new_clusters)

    def compute_df(self, domain_rows: IndexArray) -> int:
        """Return the number of clusters minus the number of strata among `domain_rows`, as R's `survey::degf` does."""
        cluster_count, stratum_count = (
            np.count_nonzero(np.bincount(codes[domain_rows])) for codes in (self.cluster, self.stratum)
        )
        return int(cluster_count - stratum_count)


@dataclass(frozen=True, eq=False, kw_only=True)
class StratifiedDesign(SamplingDesign):
    """Clusters drawn with replacement within strata, with known weights (Lumley, Complex Surveys, Wiley 2010)."""

    cluster_counts: FloatArray
    """By stratum: n, the number of clusters drawn, including those that the plan excludes. At least 2."""
    is_by_reference: bool = False
    """Whether the plan declares the reference as the stratum, as in a case-control sample."""

    @cached_property
    def _stratum_by_cluster(self) -> IndexArray:
        strata = np.zeros(self.cluster.max(initial=-1) + 1, np.intp)
        strata[self.cluster] = self.stratum
        return strata

    @override
    def compute_variance(self, influence: FloatArray) -> float:
        """The sum over strata of n / (n - 1) Σ (cluster total - stratum mean)²."""
        strata, counts = self._stratum_by_cluster, self.cluster_counts
        totals = np.bincount(self.cluster, influence)
        means = np.bincount(strata, totals, len(counts)) / counts
        excluded_counts = counts - np.bincount(strata, minlength=len(counts))
        squares = np.bincount(strata, (totals - means[strata]) ** 2, len(counts)) + excluded_counts * means**2
        return float((squares * counts / (counts - 1)).sum())

    @override
    def append_copies(self, row: int, count: int) -> SamplingDesign:
        stratum, cluster = self._extend_codes(row, count)
        weight, cluster_counts = np.append(self.weight, np.full(count, self.weight[row])), self.cluster_counts.copy()
        cluster_counts[self.stratum[row]] += count
        return replace(self, stratum=stratum, cluster=cluster, weight=weight, cluster_counts=cluster_counts)

    @override
    def omit_clusters(self, clusters: IndexArray) -> SamplingDesign | None:
        omitted_strata = self._stratum_by_cluster[np.unique(clusters)]
        counts = self.cluster_counts - np.bincount(omitted_strata, minlength=len(self.cluster_counts))
        return replace(self, cluster_counts=counts) if counts.min() >= 2 else None


@dataclass(frozen=True, eq=False, kw_only=True)
class TwoPhaseDesign(SamplingDesign):
    """A simple random sample of clusters, in which n of the N rows of each stratum are verified, with weight N / n.

    With one row in each cluster, the variance is that of R's `survey::twophase`.
    """

    @override
    def compute_variance(self, influence: FloatArray) -> float:
        """The sum over the K clusters of (Σ φ)², times K / (K - 1) if any cluster has several rows.

        φ is the stratum mean ū for an unverified row, and ū + c (u - ū) for a verified row. With c = w this is the
        influence function under estimated weights (Alonzo and Pepe, Appl Stat 2005;54:173). Here
        c² = w + w (w - 1) n / (n - 1), which removes the bias of the within-stratum variance.
        """
        is_verified = self.weight > 0
        row_counts = np.bincount(self.stratum)[self.stratum]
        means = np.bincount(self.stratum, influence)[self.stratum] / row_counts
        weight = self.weight[is_verified]
        verified_counts = np.bincount(self.stratum, is_verified)[self.stratum[is_verified]]
        # A stratum with one verified row is fully verified, so its second term is 0.
        factors = np.sqrt(weight + weight * (weight - 1) * verified_counts / np.maximum(verified_counts - 1, 1))
        contributions = means.copy()
        contributions[is_verified] += factors * (influence[is_verified] / weight - means[is_verified])
        totals = np.bincount(self.cluster, contributions)
        correction = len(totals) / max(len(totals) - 1, 1) if self.is_clustered else 1.0
        return correction * float((totals**2).sum())

    @override
    def append_copies(self, row: int, count: int) -> SamplingDesign:
        is_verified = np.append(self.weight > 0, np.ones(count, np.bool_))
        return build_two_phase_design(*self._extend_codes(row, count), is_verified)

    @override
    def omit_clusters(self, clusters: IndexArray) -> SamplingDesign | None:
        # A stratum without verified rows has no weight and adds no variance.
        is_omitted, spare_stratum = np.isin(self.cluster, clusters), self.stratum.max() + 1
        is_verified = (self.weight > 0) & ~is_omitted
        if np.bincount(self.stratum, is_verified)[self.stratum[is_omitted]].min() < 2:
            return None
        return build_two_phase_design(np.where(is_omitted, spare_stratum, self.stratum), self.cluster, is_verified)


def build_two_phase_design(stratum: IndexArray, cluster: IndexArray, is_verified: BoolArray) -> TwoPhaseDesign:
    """Return the design whose weights are the inverse of the verified fraction of each `stratum`."""
    row_counts, verified_counts = np.bincount(stratum), np.bincount(stratum, is_verified)
    weight = np.where(is_verified, (row_counts / np.maximum(verified_counts, 1))[stratum], 0.0)
    return TwoPhaseDesign(stratum=stratum, cluster=cluster, weight=weight)
