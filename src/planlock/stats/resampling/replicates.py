"""What a resampling method is called with."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from planlock.catalogue.specs import Scale
from planlock.stats.scales import compute_contrast, compute_contrast_influence
from planlock.stats.statistic import BoolArray, FloatArray, IndexArray, Statistic


@dataclass(frozen=True)
class Replicates:
    """One estimand in every resample."""

    statistics: tuple[Statistic, ...]
    scale: Scale
    sides: tuple[FloatArray, ...]
    """Each statistic's value in each resample."""
    strata: IndexArray
    bounds: tuple[float, float]
    """The range of the estimand."""
    standard_errors: FloatArray | None = None
    """The standard error of the only statistic in each resample, for a method with `is_studentised`."""

    @cached_property
    def estimate(self) -> float:
        return float(compute_contrast([statistic.estimate for statistic in self.statistics], self.scale))

    @cached_property
    def values(self) -> FloatArray:
        """The estimand in each resample: NaN where it is undefined, and possibly infinite."""
        return compute_contrast(self.sides, self.scale)

    def subset(self, mask: BoolArray) -> Self:
        """Return the resamples where `mask` is true."""
        standard_errors = None if self.standard_errors is None else self.standard_errors[mask]
        return replace(self, sides=tuple(values[mask] for values in self.sides), standard_errors=standard_errors)

    @property
    def undefined(self) -> int:
        return int(np.isnan(self.values).sum())

    @cached_property
    def acceleration(self) -> float:
        """sum(L³) / (6 sum(L²)^1.5) for each unit's influence L on the estimand, centred within its stratum."""
        influence = compute_contrast_influence(self.statistics, self.scale, len(self.strata))
        means = np.bincount(self.strata, influence) / np.maximum(np.bincount(self.strata), 1)
        influence = influence - means[self.strata]
        influence /= np.abs(influence).max() or 1
        squares = influence * influence
        return float((squares * influence).sum() / (6 * max(squares.sum(), 1) ** 1.5))
