"""Compiled passes over a block of weights. `unit` lists the rows' lines of the block in the order of the pass.

In the passes along a curve, step `s` has its negatives from `starts[2 s]` and its positives from `starts[2 s + 1]`.
"""

import functools
from collections.abc import Callable
from typing import Any, cast

import numpy as np

from planlock.stats.resampling.lanes import (
    LANES,
    ROWS_AHEAD,
    allocate_lanes,
    compile_inline,
    compile_kernel,
    get_lane_pointer,
    prefetch_pointer,
)
from planlock.stats.statistic import FloatArray, IndexArray, ResampleCounts

# 16-bit sums are the quickest, and hold this many weights of up to 255.
_SHORT_RUN = 256


def _compile_padded_kernel[Kernel: Callable[..., Any]](function: Kernel) -> Kernel:
    """Compiles a pass that needs whole sets of lanes, and lets it take any number of columns."""
    compiled = compile_kernel(function)

    @functools.wraps(function)
    def call_padded(weights: ResampleCounts, *arguments: Any) -> Any:
        # The kernels accumulate in integers, which would truncate a real-valued weight.
        if weights.dtype != np.uint8:
            raise TypeError(f"Resample counts have dtype {weights.dtype}, expected uint8.")
        columns = weights.shape[1]
        if columns % LANES:
            weights = np.pad(weights, ((0, 0), (0, -columns % LANES)))
        return compiled(np.ascontiguousarray(weights), *arguments)[..., :columns]

    return cast(Kernel, call_padded)


@compile_inline
def _get_row_counts(weights: ResampleCounts, unit: IndexArray, row: int, first: int) -> Any:
    prefetch_pointer(get_lane_pointer(weights, unit[np.uintp(min(row + ROWS_AHEAD, len(unit) - 1))], first))
    return get_lane_pointer(weights, unit[np.uintp(row)], first)


@compile_inline
def _sum_counts(weights: ResampleCounts, unit: IndexArray, start: int, stop: int, first: int) -> Any:
    """The total weight of a run of rows in each lane."""
    total = allocate_lanes(np.int32)
    while start < stop:
        part, end = allocate_lanes(np.uint16), min(start + _SHORT_RUN, stop)
        for row in range(start, end):
            counts = _get_row_counts(weights, unit, row, first)
            for lane in range(LANES):
                part[lane] += counts[lane]
        for lane in range(LANES):
            total[lane] += part[lane]
        start = end
    return total


@compile_inline
def _convert_to_floats(counts: Any) -> Any:
    converted = allocate_lanes(np.float64)
    for lane in range(LANES):
        converted[lane] = np.int32(counts[lane])
    return converted


@_compile_padded_kernel
def compute_group_sums(weights: ResampleCounts, unit: IndexArray, starts: IndexArray, terms: FloatArray) -> FloatArray:
    """Each group's weight, then its weighted sum of each column of `terms`. Rows come group by group."""
    result = np.empty((1 + terms.shape[1], len(starts) - 1, weights.shape[1]))
    sums = np.empty((terms.shape[1], LANES))
    for first in range(0, weights.shape[1], LANES):
        for group in range(len(starts) - 1):
            start, stop = starts[group], starts[group + 1]
            count, sums[:] = allocate_lanes(np.float64), 0.0
            # In short runs, so that the second reading of a run finds it in the cache.
            for run in range(start, stop, _SHORT_RUN):
                end = min(run + _SHORT_RUN, stop)
                part = _sum_counts(weights, unit, run, end, first)
                for lane in range(LANES):
                    count[lane] += part[lane]
                if len(sums):
                    _add_terms(weights, unit, terms, run, end, first, sums)
            for lane in range(LANES):
                result[0, group, first + lane] = count[lane]
            for term in range(len(sums)):
                for lane in range(LANES):
                    result[1 + term, group, first + lane] = sums[term, lane]
    return result


@compile_inline
def _add_terms(
    weights: ResampleCounts, unit: IndexArray, terms: FloatArray, start: int, stop: int, first: int, sums: FloatArray
) -> None:
    """Four rows at a time, which saves three quarters of the traffic to `sums`. Rows past the end count for nothing."""
    for row in range(start, stop, 4):
        b, c, d = min(row + 1, stop - 1), min(row + 2, stop - 1), min(row + 3, stop - 1)
        wa, wb = (
            _convert_to_floats(get_lane_pointer(weights, unit[row], first)),
            _convert_to_floats(get_lane_pointer(weights, unit[b], first)),
        )
        wc, wd = (
            _convert_to_floats(get_lane_pointer(weights, unit[c], first)),
            _convert_to_floats(get_lane_pointer(weights, unit[d], first)),
        )
        for term in range(len(sums)):
            ta, tb = terms[row, term], terms[b, term] if b > row else 0.0
            tc, td = terms[c, term] if c > b else 0.0, terms[d, term] if d > c else 0.0
            destination = get_lane_pointer(sums, term, 0)
            for lane in range(LANES):
                destination[lane] = destination[lane] + ta * wa[lane] + tb * wb[lane] + tc * wc[lane] + td * wd[lane]


@compile_inline
def _sum_step_counts(weights: ResampleCounts, unit: IndexArray, starts: IndexArray, step: int, first: int) -> Any:
    negatives = _sum_counts(weights, unit, starts[2 * step], starts[2 * step + 1], first)
    return negatives, _sum_counts(weights, unit, starts[2 * step + 1], starts[2 * step + 2], first)


@_compile_padded_kernel
def compute_auc(weights: ResampleCounts, unit: IndexArray, starts: IndexArray) -> FloatArray:
    """Return the AUC of each resample, with ties counted as one half."""
    result = np.empty(weights.shape[1])
    for first in range(0, weights.shape[1], LANES):
        false_positives, true_positives, doubled_concordance = (
            allocate_lanes(np.int32),
            allocate_lanes(np.int32),
            allocate_lanes(np.float64),
        )
        for step in range(len(starts) // 2):
            negatives, positives = _sum_step_counts(weights, unit, starts, step, first)
            for lane in range(LANES):
                doubled_concordance[lane] += float(negatives[lane]) * np.int32(
                    2 * true_positives[lane] + positives[lane]
                )
                false_positives[lane] += negatives[lane]
                true_positives[lane] += positives[lane]
        for lane in range(LANES):
            result[first + lane] = doubled_concordance[lane] / (2.0 * false_positives[lane] * true_positives[lane])
    return result


@_compile_padded_kernel
def compute_average_precision(weights: ResampleCounts, unit: IndexArray, starts: IndexArray) -> FloatArray:
    """Return the average precision of each resample, or NaN where a class is absent."""
    result = np.empty(weights.shape[1])
    for first in range(0, weights.shape[1], LANES):
        called, true_positives, total = allocate_lanes(np.int32), allocate_lanes(np.int32), allocate_lanes(np.float64)
        for step in range(len(starts) // 2):
            negatives, positives = _sum_step_counts(weights, unit, starts, step, first)
            for lane in range(LANES):
                called[lane] += negatives[lane] + positives[lane]
                true_positives[lane] += positives[lane]
                total[lane] += float(positives[lane]) * true_positives[lane] / max(called[lane], np.int32(1))
        for lane in range(LANES):
            result[first + lane] = total[lane] / true_positives[lane] if called[lane] > true_positives[lane] else np.nan
    return result


@_compile_padded_kernel
def integrate_roc(weights: ResampleCounts, unit: IndexArray, starts: IndexArray, allowed: FloatArray) -> FloatArray:
    """In counts, up to the false positives `allowed`: the area under the curve, and the last attainable height."""
    result = np.empty((2, weights.shape[1]))
    for first in range(0, weights.shape[1], LANES):
        remaining, true_positives = allocate_lanes(np.float64), allocate_lanes(np.float64)
        area, hits = allocate_lanes(np.float64), allocate_lanes(np.float64)
        for lane in range(min(LANES, len(allowed) - first)):
            remaining[lane] = allowed[first + lane]
        for step in range(len(starts) // 2):
            negatives, positives = _sum_step_counts(weights, unit, starts, step, first)
            unfinished = False
            for lane in range(LANES):
                run, rise = float(negatives[lane]), float(positives[lane])
                inside = min(max(remaining[lane], 0.0), run)
                area[lane] += inside * (true_positives[lane] + rise * inside / max(2 * run, 1.0))
                true_positives[lane] += rise
                remaining[lane] -= run
                hits[lane] = true_positives[lane] if remaining[lane] >= 0 else hits[lane]
                unfinished |= remaining[lane] >= 0
            if not unfinished:
                break
        for lane in range(LANES):
            result[0, first + lane], result[1, first + lane] = area[lane], hits[lane]
    return result


@_compile_padded_kernel
def find_middle_rows(weights: ResampleCounts, unit: IndexArray, total: FloatArray) -> IndexArray:
    """The indices of the two middle rows, which may be one. Without weight the second is one past the last row."""
    result = np.empty((2, weights.shape[1]), np.intp)
    for first in range(0, weights.shape[1], LANES):
        excess, lower, upper = allocate_lanes(np.int32), allocate_lanes(np.int32), allocate_lanes(np.int32)
        for lane in range(min(LANES, len(total) - first)):
            excess[lane] = -total[first + lane]
        for row in range(len(unit)):
            counts = _get_row_counts(weights, unit, row, first)
            for lane in range(LANES):
                excess[lane] += 2 * counts[lane]
                lower[lane] += excess[lane] < 0
                upper[lane] += excess[lane] <= 0
        for lane in range(LANES):
            result[0, first + lane], result[1, first + lane] = lower[lane], upper[lane]
    return result
