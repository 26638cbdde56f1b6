"""Disclosure control for curves, histograms and scatter plots: every step, bin and point covers several subjects.

A `min_subject_count` of 1 disables the control, and gives the full-resolution summaries that release 0.1.0 stored.
"""

import math
from bisect import bisect_left
from collections import Counter

import numpy as np

from planlock.stats.intervals.effective_size import count_subjects
from planlock.stats.statistic import BoolArray, FloatArray, IndexArray

# Distinct subjects are first counted in this many rows for each required subject, which nearly always suffices.
_PROBE_ROWS_PER_SUBJECT = 64


class SubjectPartition:
    """A division of rows, ordered by `values`, into intervals of at least `min_subject_count` distinct subjects.

    A cut at threshold t separates the values below t from the rest. Take the cuts of all curves on the same values
    from one partition: two curves with different cuts could be subtracted to isolate one subject.

    Args:
        values: The score, time or measurement of each row.
        unit: The subject of each row.
        labels: The binary outcome of each row. If given, a cut is also rejected where it would create an interval of
            one class only, which discloses the outcome of all its subjects.
    """

    def __init__(
        self, values: FloatArray, unit: IndexArray, min_subject_count: int, labels: BoolArray | None = None
    ) -> None:
        self.min_subject_count = min_subject_count
        self.thresholds: list[float] = []
        """One ascending threshold for each cut that has rows on both sides."""
        self._sorted_values = np.sort(values)
        self._sorted_positives = None if labels is None else np.sort(values[labels])
        self._sorted_unit = unit[np.argsort(values, kind="stable")] if count_subjects(unit) < len(unit) else None
        # The number of rows, and of positive rows, below each boundary. The two ends are boundaries too.
        self._row_counts = [0, len(values)]
        self._positive_counts = [0, 0 if labels is None else int(np.count_nonzero(labels))]

    def add_cuts(self, thresholds: FloatArray, *, allow_single_class: bool = False) -> BoolArray:
        """Try each of `thresholds` in the order given, and return whether each one is now a boundary."""
        is_accepted = [self._add_cut(threshold, allow_single_class) for threshold in thresholds.tolist()]
        return np.array(is_accepted, np.bool_)

    def add_published_cut(self, threshold: float) -> None:
        """Add a cut whose counts are published in any case, so that later cuts keep their distance from it."""
        row_count, positive_count = self._count_below(threshold)
        if row_count not in self._row_counts:
            self._insert_cut(threshold, row_count, positive_count)

    def average_within_intervals(self, values: FloatArray, outcomes: FloatArray) -> FloatArray:
        """Return `outcomes` with each entry replaced by the mean of the interval that its entry of `values` is in."""
        if self.min_subject_count == 1:
            return outcomes
        interval = np.searchsorted(self.thresholds, values, side="right")
        return np.asarray(np.bincount(interval, outcomes)[interval] / np.bincount(interval)[interval])

    def _count_below(self, threshold: float) -> tuple[int, int]:
        positive_count = 0 if self._sorted_positives is None else self._sorted_positives.searchsorted(threshold)
        return int(self._sorted_values.searchsorted(threshold)), int(positive_count)

    def _add_cut(self, threshold: float, allow_single_class: bool) -> bool:
        row_count, positive_count = self._count_below(threshold)
        index = bisect_left(self._row_counts, row_count)
        if self._row_counts[index] == row_count:
            return True
        start, stop = self._row_counts[index - 1 : index + 1]
        if not (self._has_enough_subjects(start, row_count) and self._has_enough_subjects(row_count, stop)):
            return False
        if self.min_subject_count > 1 and not allow_single_class:
            lower_positives = positive_count - self._positive_counts[index - 1]
            upper_positives = self._positive_counts[index] - positive_count
            is_mixed = 0 < lower_positives + upper_positives < stop - start
            stays_mixed = 0 < lower_positives < row_count - start and 0 < upper_positives < stop - row_count
            if is_mixed and not stays_mixed:
                return False
        self._insert_cut(threshold, row_count, positive_count)
        return True

    def _insert_cut(self, threshold: float, row_count: int, positive_count: int) -> None:
        index = bisect_left(self._row_counts, row_count)
        self._row_counts.insert(index, row_count)
        self._positive_counts.insert(index, positive_count)
        self.thresholds.insert(index - 1, threshold)

    def _has_enough_subjects(self, start: int, stop: int) -> bool:
        required = self.min_subject_count
        if self._sorted_unit is None:
            return stop - start >= required
        unit = self._sorted_unit[start:stop]
        return (
            len(np.unique(unit[: required * _PROBE_ROWS_PER_SUBJECT])) >= required or count_subjects(unit) >= required
        )


def pool_sparse_cells(
    x_bin: IndexArray, y_bin: IndexArray, unit: IndexArray, min_subject_count: int
) -> list[tuple[int, int, int]]:
    """Return the sorted (x bin, y bin, row count) of points that each cover `min_subject_count` subjects.

    The arrays have one entry for each row, and `unit` holds at least `min_subject_count` subjects. Rows in sparser
    cells are grouped with their neighbours, and each group is counted in the cell of its centroid.
    """
    height = int(y_bin.max()) + 1
    cell = x_bin * height + y_bin
    row_counts = np.bincount(cell)
    subject_counts = row_counts
    if count_subjects(unit) < len(unit):
        subject_counts = np.bincount(np.unique(unit * len(row_counts) + cell) % len(row_counts))
    is_sparse = subject_counts[cell] < min_subject_count
    if is_sparse.any() and count_subjects(unit[is_sparse]) < min_subject_count:
        distance = np.hypot(x_bin - x_bin[is_sparse].mean(), y_bin - y_bin[is_sparse].mean())
        dense_rows = np.flatnonzero(~is_sparse)
        nearest_row = dense_rows[np.lexsort([cell[dense_rows], distance[dense_rows]])[0]]
        is_sparse |= cell == cell[nearest_row]
    dense_counts = np.bincount(cell[~is_sparse])
    counts = Counter(
        {divmod(index, height): int(dense_counts[index]) for index in np.flatnonzero(dense_counts).tolist()}
    )
    sparse_rows = np.flatnonzero(is_sparse)
    strip_size = max(min_subject_count, math.isqrt(min_subject_count * count_subjects(unit[sparse_rows])))
    for strip in _group_rows(sparse_rows, x_bin, unit, strip_size):
        for group in _group_rows(strip, y_bin, unit, min_subject_count):
            counts[round(x_bin[group].mean()), round(y_bin[group].mean())] += len(group)
    return sorted((x, y, row_count) for (x, y), row_count in counts.items())


def _group_rows(rows: IndexArray, bins: IndexArray, unit: IndexArray, min_subject_count: int) -> list[IndexArray]:
    """Split the indices `rows` into groups of adjacent `bins` with at least `min_subject_count` subjects each."""
    values = bins[rows].astype(np.float64)
    partition = SubjectPartition(values, unit[rows], min_subject_count)
    partition.add_cuts(np.unique(values))
    group = np.searchsorted(partition.thresholds, values, side="right")
    return [rows[group == index] for index in np.unique(group)]
