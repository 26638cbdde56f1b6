"""Draw blocks of resamples once, and evaluate every statistic on each."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from planlock.progress import track_progress
from planlock.stats.resampling.draws import Draws
from planlock.stats.resampling.lanes import LANES, THREADS
from planlock.stats.statistic import FloatArray, IndexArray, ResampleCounts, Statistic

_BLOCK_BYTES = 2**20
_MAX_TOTAL_BLOCK_BYTES = 2**29
# Work is counted in rows times resamples, of which a core does a few thousand million a second.
_THREADING_MIN_WORK = 4 * 10**6
_PROGRESS_MIN_WORK = 2 * 10**9


def compute_replicates(statistics: Sequence[Statistic], strata: IndexArray, resamples: int, seed: int) -> FloatArray:
    """Return an array of statistics × `resamples`. No value depends on other statistics or on the thread count."""
    unit_count = len(strata)
    # The compiled passes do not check their indices.
    if any(statistic.unit.max(initial=0) >= unit_count for statistic in statistics):
        raise ValueError(f"`strata` has {unit_count} entries, expected one for every unit of every statistic.")
    draws = Draws(strata, seed)
    # An odd number of cache lines to a unit spreads the lines of one set of lanes over the whole cache.
    width = LANES * ((min(_BLOCK_BYTES // unit_count, resamples + LANES - 1) // LANES) | 1)
    work = resamples * (unit_count + sum(len(statistic.unit) for statistic in statistics))
    values = np.empty((len(statistics), resamples))
    thread_state = threading.local()

    def evaluate_block(start: int) -> int:
        count = min(width, resamples - start)
        if not hasattr(thread_state, "memory"):
            thread_state.memory = np.empty(unit_count * width + LANES, np.uint8)
        weights = _get_aligned_block(thread_state.memory, unit_count, count + -count % LANES)
        draws.fill_counts(weights, start)
        for row, statistic in zip(values, statistics, strict=True):
            row[start : start + count] = statistic(weights)[:count]
        return count

    starts = range(0, resamples, width)
    threads = min(THREADS, len(starts), _MAX_TOTAL_BLOCK_BYTES // (unit_count * width))
    bar = track_progress("Resampling", resamples, enabled=work >= _PROGRESS_MIN_WORK)
    with bar as advance, ThreadPoolExecutor(max(threads, 1)) as pool:
        # A block of no resamples has each statistic prepare its rows once, and not once in every thread.
        for statistic in statistics:
            statistic(np.empty((unit_count, 0), np.uint8))
        for count in (pool.map if threads > 1 and work >= _THREADING_MIN_WORK else map)(evaluate_block, starts):
            advance(count)
    return values


def _get_aligned_block(memory: ResampleCounts, unit_count: int, columns: int) -> ResampleCounts:
    start = -memory.ctypes.data % LANES
    return memory[start : start + unit_count * columns].reshape(unit_count, columns)
