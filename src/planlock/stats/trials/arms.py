"""The rows of two arms as one set of arrays, and the base class of the statistics that are fitted to them."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any, Self, override

import numpy as np
from numpy.typing import NDArray

from planlock.catalogue.specs import Scale
from planlock.stats.statistic import BoolArray, FloatArray, IndexArray, ResampleCounts, RowMean, Sample, Statistic
from planlock.stats.trials.columns import COVARIATES_COLUMN, EXPOSURE_COLUMN, STRATUM_COLUMN

EMPTY_ARM = "It needs rows in both arms."


@dataclass(frozen=True)
class ArmRows:
    """The first axis of each array runs over the rows of the test arm and then those of the control arm."""

    outcome: FloatArray
    is_test: BoolArray
    unit: IndexArray
    covariates: FloatArray
    stratum: IndexArray
    exposure: FloatArray

    @classmethod
    def from_samples(cls, first: Sample, second: Sample) -> Self:
        row_count = len(first.unit) + len(second.unit)
        defaults: dict[str, NDArray[Any]] = {
            COVARIATES_COLUMN: np.empty((row_count, 0)),
            STRATUM_COLUMN: np.zeros(row_count, np.intp),
            EXPOSURE_COLUMN: np.ones(row_count),
        }
        columns = defaults | {
            name: np.concatenate([first.columns[name], second.columns[name]]) for name in first.columns
        }
        return cls(
            outcome=np.concatenate([first.output, second.output]).astype(np.float64),
            is_test=np.arange(row_count) < len(first.unit),
            unit=np.concatenate([first.unit, second.unit]),
            covariates=columns[COVARIATES_COLUMN],
            stratum=columns[STRATUM_COLUMN],
            exposure=columns[EXPOSURE_COLUMN],
        )

    @property
    def arm_masks(self) -> tuple[BoolArray, BoolArray]:
        return self.is_test, ~self.is_test

    @property
    def has_both_arms(self) -> bool:
        return bool(self.is_test.any() and not self.is_test.all())

    @property
    def is_clustered(self) -> bool:
        return bool(np.bincount(self.unit).max(initial=0) > 1)

    def take_rows(self, indices: IndexArray) -> Self:
        return replace(self, **{name: values[indices] for name, values in vars(self).items()})

    def build_proportions(self) -> tuple[RowMean, RowMean]:
        """Return the unadjusted proportion of each arm, for an outcome of 0 and 1."""
        first, second = (RowMean(self.outcome[mask] == 1, self.unit[mask]) for mask in self.arm_masks)
        return first, second


class ArmComparison(Statistic):
    """A difference or ratio that is one fit on both arms. Nothing is fitted until `estimate` is read."""

    def __init__(self, rows: ArmRows, scale: Scale) -> None:
        self.rows, self.scale, self.unit = rows, scale, rows.unit

    @classmethod
    def from_samples(cls, first: Sample, second: Sample, scale: Scale) -> Self:
        return cls(ArmRows.from_samples(first, second), scale)

    @abstractmethod
    def refit_rows(self, rows: ArmRows) -> Statistic:
        """Return the same comparison on other `rows`."""

    @override
    def __call__(self, weights: ResampleCounts) -> FloatArray:
        indices = np.arange(len(self.unit))
        resamples = (self.rows.take_rows(np.repeat(indices, counts[self.unit])) for counts in weights.T)
        return np.array([self.refit_rows(rows).estimate for rows in resamples], np.float64)
