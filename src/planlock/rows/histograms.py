"""Histograms on round edges, in which no bin and no edge discloses the value of one subject."""

import math
from decimal import Decimal

import numpy as np

from planlock.results.descriptives import MIN_SUBJECT_COUNT, Histogram
from planlock.rows.disclosure import SubjectPartition
from planlock.stats.statistic import FloatArray, IndexArray

MAX_BIN_COUNT = 30

_TAIL_PROPORTION = 0.001


def compute_round_edges(values: FloatArray, max_bin_count: int = MAX_BIN_COUNT) -> FloatArray:
    """Return multiples of 1, 2 or 5 times a power of ten that span the finite `values` but for 0.1% on each side."""
    finite_values = values[np.isfinite(values)]
    if not len(finite_values):
        return np.array([0.0, 1.0])
    quantiles = np.quantile(finite_values, [_TAIL_PROPORTION, 1 - _TAIL_PROPORTION], method="nearest")
    low, high = (Decimal(repr(quantile)) for quantile in quantiles.tolist())
    if len(finite_values) >= MIN_SUBJECT_COUNT and high > low:
        min_width = (high - low) / min(max_bin_count, 2 * math.isqrt(len(finite_values)))
    else:
        min_width = max(abs(low), abs(high)) or Decimal(1)
    round_widths = (Decimal(factor).scaleb(min_width.adjusted()) for factor in (1, 2, 5, 10))
    width = next(width for width in round_widths if width >= min_width)
    first_index = math.floor(low / width)
    last_index = max(math.ceil(high / width), first_index + 1)
    return np.array([float(index * width) for index in range(first_index, last_index + 1)])


def find_bins(values: FloatArray, edges: FloatArray) -> IndexArray:
    """Return the bin of each value. Bins are closed on the left, and the end bins extend to infinity."""
    return np.searchsorted(edges[1:-1], values, side="right")


def merge_bins(values: FloatArray, edges: FloatArray, partition: SubjectPartition, sign: int = 1) -> FloatArray:
    """Return the `edges` that `partition` accepts as cuts. The partition is one of `sign * values`.

    The outer edges move inwards past the most extreme values, so that they do not locate the minimum or the maximum.
    """
    inner_edges = edges[1:-1]
    is_accepted = partition.add_cuts(inner_edges if sign > 0 else np.nextafter(-inner_edges, np.inf))
    if partition.min_subject_count == 1:
        return edges
    hidden_count = min(partition.min_subject_count // 2, (len(values) - 1) // 2)
    cumulative_counts = np.bincount(find_bins(values, edges)).cumsum()
    first_bin, last_bin = cumulative_counts.searchsorted([hidden_count + 1, len(values) - hidden_count])
    low, high = edges[first_bin], edges[last_bin + 1]
    return np.concatenate([[low], inner_edges[is_accepted & (inner_edges > low) & (inner_edges < high)], [high]])


def build_histogram(values: FloatArray, edges: FloatArray) -> Histogram:
    counts = np.bincount(find_bins(values, edges), minlength=len(edges) - 1)
    return Histogram(edges=edges.tolist(), counts=counts.tolist())
