"""Slope selection against the enumeration of all pairs in exact arithmetic."""

import math
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

from planlock.catalogue.specs import Side
from planlock.stats.agreement import passing_bablok, rank_intervals, slopes
from planlock.stats.statistic import Sample


def enumerate_slopes(x, y):
    """Return (slope, i, j) in Passing and Bablok's order. Vertical slopes and those below -1 are infinite."""
    points = [(Fraction(repr(a)), Fraction(repr(b))) for a, b in zip(x.tolist(), y.tolist(), strict=True)]
    entries = []
    for (i, (x1, y1)), (j, (x2, y2)) in combinations(enumerate(points), 2):
        if y2 - y1 != x1 - x2:
            slope = math.inf if x1 == x2 else (y2 - y1) / (x2 - x1)
            entries.append((math.inf if slope < -1 else slope, i, j))
    return sorted(entries)


def draw_pairs(seed, row_count, decimal_count):
    rng = np.random.default_rng(seed)
    x = rng.normal(3, 1, row_count)
    return x.round(decimal_count), (x + rng.normal(0, 0.6, row_count)).round(decimal_count)


@pytest.mark.parametrize("decimal_count", [0, 1, 2, 13])
@pytest.mark.parametrize("row_count", [2, 3, 17, 64, 65])
def test_selection_and_counts_equal_enumeration(row_count, decimal_count, monkeypatch):
    # A low limit forces the randomised search at a size that can be enumerated.
    monkeypatch.setattr(slopes, "_MIN_ENUMERATED_PAIR_COUNT", 40)
    monkeypatch.setattr(slopes, "_ENUMERATED_PAIRS_PER_ROW", 1)
    x, y = draw_pairs(row_count, row_count, decimal_count)
    expected = [slope for slope, _, _ in enumerate_slopes(x, y)]
    selector = slopes.PairwiseSlopes(x, y)
    assert selector.count == len(expected)
    ranks = np.random.default_rng(0).permutation(len(expected))[:60].tolist()
    assert [selector.select_slope(rank) for rank in ranks] == [float(expected[rank]) for rank in ranks]
    for text in ("0", "1", "1.1", "0.75"):
        value = Fraction(text)
        counts = sum(slope < value for slope in expected), sum(slope <= value for slope in expected)
        assert selector.count_slopes(float(text)) == counts


def test_slope_of_minus_one_is_dropped_despite_rounding():
    x, y = np.array([1.1, 1.0]), np.array([0.2, 0.3])
    assert np.diff(y) / np.diff(x) != -1
    assert slopes.PairwiseSlopes(x, y).count == 0


@pytest.mark.parametrize("decimal_count", [1, 9])
def test_median_scores_equal_enumeration(decimal_count):
    x, y = draw_pairs(1, 40, decimal_count)
    entries = enumerate_slopes(x, y)
    median = (entries[(len(entries) - 1) // 2][0] + entries[len(entries) // 2][0]) / 2
    expected = np.zeros(len(x), int)
    for slope, first, second in entries:
        expected[[first, second]] += (slope > median) - (slope < median)
    assert slopes.PairwiseSlopes(x, y).compute_median_scores().tolist() == expected.tolist()


@pytest.mark.parametrize("statistic_type", [passing_bablok.PassingBablokSlope, passing_bablok.PassingBablokIntercept])
@pytest.mark.parametrize("block_size", [10, 2_000])
def test_resample_equals_repeated_rows(statistic_type, block_size, monkeypatch):
    monkeypatch.setattr(passing_bablok, "_MAX_BLOCK_SIZE", block_size)
    x, y = draw_pairs(2, 30, 1)
    sample = Sample(truth=x, output=y, unit=np.arange(30) // 2)
    counts = np.random.default_rng(3).poisson(1, (15, 9)).astype(np.uint8)
    repeated = (sample.subset(np.arange(30).repeat(column[sample.unit])) for column in counts.T)
    assert statistic_type(sample)(counts) == pytest.approx([statistic_type(rows).estimate for rows in repeated])


@pytest.mark.parametrize("decimal_count", [1, 6])
@pytest.mark.parametrize("infer", [rank_intervals.infer_slope_ranks, rank_intervals.infer_corrected_ranks])
def test_rank_p_value_agrees_with_limits(decimal_count, infer):
    x, y = draw_pairs(4, 80, decimal_count)
    slope = passing_bablok.PassingBablokSlope(Sample(truth=x, output=y, unit=np.arange(80)))
    inference = infer(slope)
    for side in Side:
        for alpha in (0.001, 0.025, 0.2):
            limit = inference.limit(alpha, side)
            for null in (limit - 1e-9, limit + 1e-9, 1.0, 1.25):
                assert (inference.p_value(null, side) <= alpha) == (side * (limit - null) > 0)
