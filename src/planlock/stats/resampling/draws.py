"""Bootstrap draws as counts: how often each unit is drawn, for many resamples side by side.

Drawing n units one by one writes to n random addresses. Instead each unit of a stratum first gets an independent
Poisson count with a mean just under one, in order. Given their total, such counts are exactly multinomial, so drawing
the few missing units one by one completes an ordinary bootstrap sample. A total above n, which is rare, starts again
from nothing.

Each resample has its own xoshiro128++ generator (Blackman and Vigna, ACM Trans Math Softw 2021;47:36), seeded by
SplitMix64 from the seed and the resample's number. Only integers are involved, so the draws are the same everywhere.
Locked plans depend on them: nothing here may change what is drawn.
"""

import math
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from typing import Any

import numpy as np
from numpy import uint8, uint32, uint64
from numpy.typing import NDArray

from planlock.stats.resampling.lanes import (
    LANES,
    ROWS_AHEAD,
    allocate_lanes,
    compile_inline,
    compile_kernel,
    get_lane_pointer,
    prefetch_pointer,
)
from planlock.stats.statistic import IndexArray, ResampleCounts

# A Poisson count is the number of these cuts that 31 random bits exceed. P(a larger count) is under 2^-30.
_CUTS = 12
_COMMON_CUTS = 6
_GOLDEN = 0x9E3779B97F4A7C15


class Draws:
    """Within each stratum, as many units as it has are drawn with replacement."""

    def __init__(self, strata: IndexArray, seed: int) -> None:
        self.members = np.argsort(strata, kind="stable")
        sizes = np.bincount(strata)
        sizes = sizes[sizes > 0]
        self.starts = np.append(0, sizes.cumsum())
        self.cuts = np.array([_compute_poisson_cuts(int(size)) for size in sizes], np.int32)
        self.seed = uint64(seed % 2**64)

    def fill_counts(self, weights: ResampleCounts, first_resample: int) -> None:
        """Overwrites a block whose columns, a multiple of `LANES`, are the resamples from that one on."""
        _fill_counts(weights, first_resample, self.seed, self.members, self.starts, self.cuts)


@lru_cache(maxsize=4096)
def _compute_poisson_cuts(size: int) -> tuple[int, ...]:
    """The distribution function, at a mean that leaves the total a few standard deviations under `size`.

    The margin grows with the size, as does the cost of starting again.
    """
    mean = Fraction(max(size - math.isqrt(max(size.bit_length() - 4, 4) * size), 0), size)
    masses = list(accumulate(range(1, 20), lambda mass, count: mass * mean / count, initial=Fraction(1)))
    scale = 2**31 / sum(masses)
    return tuple(round(below * scale) - 1 for below in accumulate(masses[:_CUTS]))


@compile_inline
def _apply_split_mix(state: Any) -> Any:
    state = (state ^ (state >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> uint64(27))) * uint64(0x94D049BB133111EB)
    return state ^ (state >> uint64(31))


@compile_inline
def _rotate_left(bits: Any, by: int) -> Any:
    return uint32(uint32(uint32(bits) << uint32(by)) | uint32(uint32(bits) >> uint32(32 - by)))


@compile_inline
def _draw_bits(state: Any, lane: int) -> Any:
    a, b, c, d = state[0][lane], state[1][lane], state[2][lane], state[3][lane]
    bits = uint32(_rotate_left(a + d, 7) + a)
    c, d = uint32(c ^ a), uint32(d ^ b)
    state[0][lane], state[1][lane] = a ^ d, b ^ c
    state[2][lane], state[3][lane] = c ^ uint32(b << uint32(9)), _rotate_left(d, 11)
    return bits


@compile_inline
def _draw_index(size: Any, state: Any, lane: int) -> int:
    """A uniform whole number, without bias (Lemire, ACM Trans Model Comput Simul 2019;29:3)."""
    product = uint64(_draw_bits(state, lane)) * uint64(size)
    while uint32(product) < size and uint32(product) < 2**32 % size:
        product = uint64(_draw_bits(state, lane)) * uint64(size)
    return np.intp(product >> uint64(32))  # type: ignore[return-value]


@compile_inline
def _draw_poisson_counts(
    weights: ResampleCounts, first: int, members: IndexArray, cuts: NDArray[np.int32], state: Any
) -> Any:
    """Writes a count for each member in each lane, and returns the lanes' totals."""
    totals, bits, counts, cut = (
        allocate_lanes(np.int32),
        allocate_lanes(np.int32),
        allocate_lanes(np.int32),
        allocate_lanes(np.int32),
    )
    for index in range(_CUTS):
        cut[index] = cuts[index]
    for member in range(len(members)):
        prefetch_pointer(get_lane_pointer(weights, members[min(member + ROWS_AHEAD, len(members) - 1)], first))
        headroom = np.int32(0)
        for lane in range(LANES):
            bits[lane] = _draw_bits(state, lane) >> uint32(1)
            count = np.int32(0)
            for index in range(_COMMON_CUTS):
                count = np.int32(count + (bits[lane] > cut[index]))
            counts[lane] = count
            headroom = np.int32(headroom | np.int32(cut[_COMMON_CUTS] - bits[lane]))
        # Negative if any lane is past the common cuts, as one unit in two hundred is.
        if headroom < 0:
            for lane in range(LANES):
                for index in range(_COMMON_CUTS, _CUTS):
                    counts[lane] += bits[lane] > cut[index]
        row = get_lane_pointer(weights, members[member], first)
        for lane in range(LANES):
            row[lane] = counts[lane]
            totals[lane] += counts[lane]
    return totals


@compile_kernel
def _fill_counts(
    weights: ResampleCounts,
    first_resample: int,
    seed: Any,
    members: IndexArray,
    starts: IndexArray,
    cuts: NDArray[np.int32],
) -> None:
    state = (allocate_lanes(uint32), allocate_lanes(uint32), allocate_lanes(uint32), allocate_lanes(uint32))
    origin = _apply_split_mix(seed + uint64(_GOLDEN))
    for first in range(0, weights.shape[1], LANES):
        for lane in range(LANES):
            for half in range(2):
                word = _apply_split_mix(
                    origin + uint64(2 * (first_resample + first + lane) + half + 1) * uint64(_GOLDEN)
                )
                state[2 * half][lane], state[2 * half + 1][lane] = uint32(word), uint32(word >> uint64(32))
        for stratum in range(len(cuts)):
            units = members[starts[stratum] : starts[stratum + 1]]
            totals = _draw_poisson_counts(weights, first, units, cuts[stratum], state)
            for lane in range(LANES):
                if totals[lane] > len(units):
                    totals[lane] = 0
                    for unit in units:
                        get_lane_pointer(weights, unit, first)[lane] = 0
                for _ in range(len(units) - totals[lane]):
                    get_lane_pointer(weights, units[_draw_index(len(units), state, lane)], first)[lane] += uint8(1)
