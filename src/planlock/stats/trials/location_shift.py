"""The Hodges-Lehmann estimate of a shift between two arms (Ann Math Stat 1963;34:598)."""

import math
from functools import cached_property
from typing import override

import numpy as np
from scipy import special

from planlock.catalogue.specs import Scale, Side
from planlock.stats.inference import Inference, NoIntervalError
from planlock.stats.intervals.variance import compute_mean_components
from planlock.stats.statistic import FloatArray, IndexArray
from planlock.stats.trials.arms import EMPTY_ARM, ArmComparison, ArmRows

_MAX_STORED_DIFFERENCE_COUNT = 250_000


class LocationShift(ArmComparison):
    """The median of the differences between every row of the test arm and every row of the control arm."""

    undefined_reason = EMPTY_ARM

    def __init__(self, rows: ArmRows, scale: Scale) -> None:
        super().__init__(rows, scale)
        self.test, self.control = (np.sort(rows.outcome[mask]) for mask in rows.arm_masks)
        self.pair_count = len(self.test) * len(self.control)
        # Decimal values that tie, as 1.1 - 1.0 and 0.1 do, differ by less than this in floating point.
        self.tolerance = 1e-14 * float(np.abs(rows.outcome).max(initial=0))

    @override
    def refit_rows(self, rows: ArmRows) -> LocationShift:
        return LocationShift(rows, self.scale)

    @cached_property
    def _sorted_differences(self) -> FloatArray:
        return np.sort(np.subtract.outer(self.test, self.control), axis=None)

    def _find_first_controls(self, shift: float) -> IndexArray:
        """Return, for each sorted test value, the index of the first control value with a difference <= `shift`."""
        return np.searchsorted(self.control, self.test - shift)

    def count_differences(self, shift: float) -> int:
        """Return the number of differences that are at most `shift`."""
        return self.pair_count - int(self._find_first_controls(shift).sum())

    def select_difference(self, rank: int) -> float:
        """Return the difference of `rank`, from 1. A large sample is bisected, so that memory stays linear."""
        if not 1 <= rank <= self.pair_count:
            return math.copysign(math.inf, rank - 1)
        if self.pair_count <= _MAX_STORED_DIFFERENCE_COUNT:
            return float(self._sorted_differences[rank - 1])
        low, high = self.test[0] - self.control[-1] - self.tolerance, self.test[-1] - self.control[0] + self.tolerance
        while high - low > self.tolerance / 8:
            middle = (low + high) / 2
            low, high = (low, middle) if self.count_differences(middle) >= rank else (middle, high)
        indices = self._find_first_controls(high)
        has_pair = indices < len(self.control)
        return float((self.test[has_pair] - self.control[indices[has_pair]]).max())

    @cached_property
    def estimate(self) -> float:
        if not self.pair_count:
            return math.nan
        return sum(self.select_difference((self.pair_count + offset) // 2) for offset in (1, 2)) / 2

    @cached_property
    def placements(self) -> tuple[FloatArray, FloatArray]:
        """For the rows of each arm: the fraction of their differences above the estimate, with ties as one half."""
        test, control = (self.rows.outcome[mask] for mask in self.rows.arm_masks)
        offsets = (-self.tolerance, self.tolerance)
        below = np.mean([np.searchsorted(self.control, test - self.estimate + offset) for offset in offsets], axis=0)
        above = np.mean([np.searchsorted(self.test, control + self.estimate + offset) for offset in offsets], axis=0)
        return below / len(control), 1 - above / len(test)

    @property
    def null_rank_sd(self) -> float:
        """The standard deviation of the Mann-Whitney count if the arms differ only by a shift, without ties."""
        return math.sqrt(self.pair_count * (len(self.unit) + 1) / 12)

    @cached_property
    def row_influence(self) -> FloatArray:
        half_span = min(2 * self.null_rank_sd, (self.pair_count - 1) / 2)
        low, high = (self.select_difference(round((self.pair_count + 1) / 2 + side * half_span)) for side in (-1, 1))
        inverse_density = (high - low) * self.pair_count / max(2 * half_span, 1)
        return inverse_density * np.concatenate([(values - values.mean()) / len(values) for values in self.placements])


def _invert_rank_test(shift: LocationShift, rank_sd: float, df: float) -> Inference:
    """The limits are the k-th smallest and largest differences, for k = floor(pairs / 2 - t × `rank_sd`)."""
    if shift.test[0] == shift.test[-1] and shift.control[0] == shift.control[-1]:
        raise NoIntervalError("The values are constant within each arm, so this method gives no interval.")
    pair_count = shift.pair_count

    def compute_limit(alpha: float, side: Side) -> float:
        rank = math.floor(pair_count / 2 + float(special.stdtrit(df, alpha)) * rank_sd)
        return shift.select_difference(rank if side is Side.ABOVE else pair_count + 1 - rank)

    def compute_p_value(null: float, side: Side) -> float:
        # A difference that ties with the null value counts against the claim.
        count = shift.count_differences(null + side * shift.tolerance)
        adverse_count = count if side is Side.ABOVE else pair_count - count
        return float(special.stdtr(df, (adverse_count + 1 - pair_count / 2) / rank_sd))

    return Inference(compute_limit, compute_p_value)


def infer_moses(shift: LocationShift, scale: Scale) -> Inference:
    """The distribution-free interval of Moses, which assumes that the arms differ only by a shift."""
    return _invert_rank_test(shift, shift.null_rank_sd, math.inf)


def infer_robust_moses(shift: LocationShift, scale: Scale) -> Inference:
    """Moses' interval with the variance of the aligned placements, summed by unit, where that is larger.

    That variance and its degrees of freedom are those of Brunner and Munzel (Biom J 2000;42:17).
    """
    units = (shift.unit[mask] for mask in shift.rows.arm_masks)
    components = compute_mean_components(*zip(shift.placements, units, strict=True))
    rank_sd = max(shift.null_rank_sd, shift.pair_count * math.sqrt(components.variance))
    return _invert_rank_test(shift, rank_sd, components.df)
