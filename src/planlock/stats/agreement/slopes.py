"""Order statistics of the slopes between all pairs of points, in O(n) memory, without forming the pairs.

Passing and Bablok rank slopes b cyclically from -1, and drop slopes of -1 and identical points. That is the ordinary
order of the rotated slopes t = (b - 1) / (b + 1) of y - x on y + x, over the pairs that differ in y + x.

Two points exchange their order in v - t u exactly at their slope t. So the slopes between two values of t are the
inversions between two orders, which can be counted and sampled (Matoušek, Inf Process Lett 1991;39:183).
Coordinates are integers and all counts are exact, so ties and slopes of -1 do not depend on rounding.
"""

import math
from bisect import bisect_right, insort
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planlock.stats.statistic import FloatArray, IndexArray

_SIGNIFICANT_DIGIT_COUNT = 15
_MIN_ENUMERATED_PAIR_COUNT = 50_000
_ENUMERATED_PAIRS_PER_ROW = 8
_MAX_FRACTION_TERM = 2**53

type _Int32Array = NDArray[np.int32]
type Pairs = tuple[IndexArray, IndexArray]
type RotatedSlope = Fraction | float
"""A fraction, or an infinite float."""


class _Pivot(NamedTuple):
    """A rotated slope, with the numbers of slopes that are less than it, and less than or equal to it."""

    slope: RotatedSlope
    below_count: int
    cumulative_count: int


def compute_integer_scale(x: FloatArray, y: FloatArray) -> float:
    """Return the power of 10 that gives the largest absolute value in `x` and `y` 15 digits before the point."""
    magnitude = max(np.abs(x).max(initial=0), np.abs(y).max(initial=0)) or 1.0
    return 10.0 ** min(_SIGNIFICANT_DIGIT_COUNT - 1 - math.floor(math.log10(magnitude)), 300)


def scale_to_integers(x: FloatArray, y: FloatArray) -> tuple[IndexArray, IndexArray]:
    """Return `x` and `y` in units of the 15th significant decimal digit of their largest absolute value."""
    scale = compute_integer_scale(x, y)
    return np.rint(x * scale).astype(np.intp), np.rint(y * scale).astype(np.intp)


def _iter_inversion_levels(permutation: IndexArray) -> Iterator[tuple[_Int32Array, _Int32Array, _Int32Array]]:
    """Radix-sort `permutation` from the highest bit, and yield (values, counts, partitioned) for each bit.

    `counts[i]` earlier values first exceed `values[i]` in that bit. They are consecutive in `partitioned`, from the
    index that is `values[i]` with that bit set and the lower bits cleared.
    """
    values, indices = permutation.astype(np.int32), np.arange(len(permutation), dtype=np.int32)
    for bit in reversed(range(max(len(values) - 1, 0).bit_length())):
        prefixes = values >> bit
        is_set = prefixes & 1
        # Every earlier group is complete, so half of its values have the bit set.
        earlier_count = is_set.cumsum(dtype=np.int32) - is_set - ((prefixes >> 1) << bit)
        # Arithmetic on `is_set` is faster than np.where on an unpredictable condition.
        destinations = indices - earlier_count
        destinations += is_set * ((prefixes << bit) + earlier_count - destinations)
        partitioned = np.empty_like(values)
        partitioned[destinations.astype(np.intp)] = values
        yield values, earlier_count * (1 - is_set), partitioned
        values = partitioned


def _count_tied_pairs(*sorted_keys: IndexArray) -> int:
    """Return the number of pairs of entries that are equal in all of the lexicographically sorted keys."""
    is_boundary = np.any([key[1:] != key[:-1] for key in sorted_keys], axis=0)
    run_lengths = np.diff(np.flatnonzero(is_boundary), prepend=-1, append=len(sorted_keys[0]) - 1)
    return int((run_lengths * (run_lengths - 1) // 2).sum())


class PairwiseSlopes:
    """The slopes of `y` on `x` in Passing and Bablok's order. Ranks start at 0."""

    def __init__(self, x: FloatArray, y: FloatArray) -> None:
        integer_x, integer_y = scale_to_integers(x, y)
        sums, differences = integer_y + integer_x, integer_y - integer_x
        self._rows = np.lexsort([differences, sums])
        self._u, self._v = sums[self._rows], differences[self._rows]
        self.count = math.comb(len(x), 2) - _count_tied_pairs(self._u)
        self._max_enumerated_count = max(_MIN_ENUMERATED_PAIR_COUNT, _ENUMERATED_PAIRS_PER_ROW * len(x))
        self._pivots = [_Pivot(-math.inf, 0, 0), _Pivot(math.inf, self.count, self.count)]
        self._identical_pair_count = _count_tied_pairs(self._u, self._v)
        self._pairs_by_first_rank: dict[int, Pairs] = {}

    def select_slope(self, rank: int) -> float:
        """Return the slope of `rank`: -inf before the first, and inf for vertical slopes and all that follow them."""
        if not 0 <= rank < self.count:
            return math.copysign(math.inf, rank)
        slope = self._select_rotated_slope(rank)
        return float((1 + slope) / (1 - slope)) if slope < 1 else math.inf

    def count_slopes(self, slope: float) -> tuple[int, int]:
        """Return the numbers of slopes that precede the finite decimal number `slope`, without and with its ties."""
        if slope <= -1:
            return 0, 0
        decimal = Fraction(repr(float(slope)))
        rotated = (decimal - 1) / (decimal + 1)
        pivot = self._build_pivot(rotated.limit_denominator(max(_MAX_FRACTION_TERM // math.ceil(abs(rotated) + 1), 1)))
        return pivot.below_count, pivot.cumulative_count

    def compute_median_scores(self) -> IndexArray:
        """Return, for each row, its number of slopes above the median minus its number below. `count` is positive."""
        scores = np.zeros(len(self._rows), np.intp)
        partner_counts = len(scores) - self._u.searchsorted(self._u, "right") + self._u.searchsorted(self._u, "left")
        median = self._select_rotated_slope((self.count - 1) // 2)
        # If the two middle slopes differ, the median lies just after the first, and no slope equals it.
        has_ties = self.count % 2 == 1 or self._select_rotated_slope(self.count // 2) == median
        for is_after, weight in ((False, 1), (True, 1)) if has_ties else ((True, 2),):
            order = self._sort_points(median, is_after=is_after)
            # A point has g inversions with earlier points, and g + its value - its index with later ones.
            scores[order] -= weight * (order - np.arange(len(order)))
            for values, counts, _ in _iter_inversion_levels(order):
                scores[values] -= 2 * weight * counts
        row_scores = np.empty_like(scores)
        row_scores[self._rows] = scores + partner_counts
        return row_scores

    @cached_property
    def sorted_pairs(self) -> tuple[IndexArray, IndexArray, FloatArray]:
        """The two rows and the slope of every pair, by rank. It takes O(n²) memory."""
        pairs = self._select_pairs(-math.inf, math.inf, np.arange(self.count))
        return self._rows[pairs[0]], self._rows[pairs[1]], self._compute_slopes(pairs)

    def _select_rotated_slope(self, rank: int) -> Fraction:
        while True:
            index = bisect_right(self._pivots, rank, key=lambda pivot: pivot.below_count)
            lower, upper = self._pivots[index - 1 : index + 1]
            if rank < lower.cumulative_count:
                return Fraction(lower.slope)
            first_rank, candidate_count = lower.cumulative_count, upper.below_count - lower.cumulative_count
            if candidate_count <= self._max_enumerated_count:
                if first_rank not in self._pairs_by_first_rank:
                    pairs = self._select_pairs(lower.slope, upper.slope, np.arange(candidate_count))
                    self._pairs_by_first_rank[first_rank] = pairs
                return self._get_rotated_slope(self._pairs_by_first_rank[first_rank], rank - first_rank)
            self._insert_pivots(lower, upper, (rank - first_rank) / candidate_count)

    def _get_rotated_slope(self, pairs: Pairs, index: int) -> Fraction:
        first, second = pairs[0][index], pairs[1][index]
        return Fraction(int(self._v[second] - self._v[first]), int(self._u[second] - self._u[first]))

    def _compute_slopes(self, pairs: Pairs) -> FloatArray:
        du, dv = (coordinate[pairs[1]] - coordinate[pairs[0]] for coordinate in (self._u, self._v))
        return np.asarray(np.divide(du + dv, du - dv, out=np.full(len(du), math.inf), where=dv < du))

    def _insert_pivots(self, lower: _Pivot, upper: _Pivot, quantile: float) -> None:
        """Add two pivots that are likely to enclose `quantile` of the slopes between `lower` and `upper`."""
        candidate_count, sample_size = upper.below_count - lower.cumulative_count, self._max_enumerated_count // 4
        # The sample affects only the running time.
        indices = np.sort(np.random.default_rng(candidate_count).integers(candidate_count, size=sample_size))
        pairs = self._select_pairs(lower.slope, upper.slope, indices)
        positions = quantile * sample_size + 1.5 * math.sqrt(sample_size) * np.array([-1, 1])
        for slope in {self._get_rotated_slope(pairs, int(index)) for index in positions.clip(0, sample_size - 1)}:
            insort(self._pivots, self._build_pivot(slope))

    def _compute_keys(self, slope: Fraction) -> tuple[IndexArray, IndexArray]:
        """Return the signed low and high 64 bits of q v - p u, for `slope` = p / q."""
        low = slope.denominator * self._v - slope.numerator * self._u
        approximation = float(slope.denominator) * self._v - float(slope.numerator) * self._u
        return low, np.rint((approximation - low) / 2.0**64).astype(np.intp)

    def _sort_points(self, slope: RotatedSlope, *, is_after: bool) -> IndexArray:
        """Return the order of v - t u for t just before, or just after, `slope`."""
        if not isinstance(slope, Fraction):
            return np.argsort(self._u if slope < 0 else -self._u, kind="stable")
        keys = self._compute_keys(slope)
        return np.lexsort([-self._u, *keys] if is_after else keys)

    def _build_pivot(self, slope: Fraction) -> _Pivot:
        keys = self._compute_keys(slope)
        order = np.lexsort(keys)
        below_count = sum(int(counts.sum()) for _, counts, _ in _iter_inversion_levels(order))
        tie_count = _count_tied_pairs(*(key[order] for key in keys)) - self._identical_pair_count
        return _Pivot(slope, below_count, below_count + tie_count)

    def _select_pairs(self, lower: RotatedSlope, upper: RotatedSlope, indices: IndexArray) -> Pairs:
        """Return the pairs with ascending `indices` among those strictly between two slopes, sorted by slope.

        The first point of each pair has the smaller u.
        """
        start_order = self._sort_points(lower, is_after=True)
        start_index = np.argsort(start_order)
        levels = _iter_inversion_levels(start_index[self._sort_points(upper, is_after=False)])
        selected, offset = [np.empty((2, 0), np.intp)], 0
        for bit, (values, counts, partitioned) in zip(
            reversed(range(max(len(start_order) - 1, 0).bit_length())), levels, strict=True
        ):
            ends = offset + counts.cumsum()
            level_indices = indices[indices.searchsorted(offset) : indices.searchsorted(ends[-1])]
            entries = ends.searchsorted(level_indices, side="right")
            partners = (((values[entries] >> bit) | 1) << bit) + ends[entries] - 1 - level_indices
            selected.append(np.array([values[entries], partitioned[partners]]))
            offset = int(ends[-1])
        first, second = start_order[np.concatenate(selected, axis=1)]
        order = np.argsort((self._v[second] - self._v[first]) / (self._u[second] - self._u[first]))
        return first[order], second[order]
