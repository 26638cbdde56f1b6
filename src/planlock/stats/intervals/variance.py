"""Variances as sums over independent units, so that one formula serves plain, clustered and paired data."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from planlock.stats.inference import NoIntervalError
from planlock.stats.metrics.curve import Auc
from planlock.stats.statistic import FloatArray, IndexArray, Statistic


def validate_cluster_sizes(unit: IndexArray) -> None:
    """Raise if one unit has over max(1/4, 4/K) of the rows of K units: its residual then understates its error."""
    rows = np.bincount(unit)
    max_fraction = max(1, 16 / np.count_nonzero(rows)) / 4
    if rows.max() > len(unit) * max_fraction:
        raise NoIntervalError(
            f"The sandwich variance is not computed: the largest cluster has {rows.max():,} of {len(unit):,} rows "
            f"({rows.max() / len(unit):.0%}), and the maximum is {max_fraction:.0%}."
        )


@dataclass(frozen=True)
class Components:
    """What each unit adds to an estimate's error, split by outcome class."""

    by_class: FloatArray
    """Classes by units: each unit's sum of (value - mean) / rows, which is 0 where it has no row in the class."""
    present: tuple[int, ...]
    """How many units have a row in each class."""
    units: int
    """How many units have any row."""

    @property
    def variance(self) -> float:
        """Each class's sum of squares times K / (K - 1) for its K units, and likewise the terms across classes."""
        factors = np.full((len(self.present),) * 2, self.units / (self.units - 1))
        np.fill_diagonal(factors, [units / (units - 1) for units in self.present])
        return max(float((factors * (self.by_class @ self.by_class.T)).sum()), 0.0)

    @property
    def df(self) -> float:
        """Welch and Satterthwaite's degrees of freedom, at most one less than the number of units."""
        parts = (self.by_class**2).sum(axis=1)
        if not parts.any():
            return min(self.present) - 1
        class_df = np.array(self.present) - 1
        parts = parts / parts.max() * (class_df + 1) / class_df
        return float(min(parts.sum() ** 2 / (parts**2 / class_df).sum(), self.units - 1))


def compute_mean_components(*classes: tuple[FloatArray, IndexArray]) -> Components:
    """Of a sum of means, each given as its rows' values and units (Rao and Scott, Biometrics 1992;48:577)."""
    size = 1 + max(int(unit.max(initial=0)) for _, unit in classes)
    rows = np.array([np.bincount(unit, minlength=size) for _, unit in classes])
    present = tuple(np.count_nonzero(rows, axis=1).tolist())
    if min(present) < 2:
        where = " in each class" if len(classes) > 1 else ""
        raise NoIntervalError(f"A variance needs at least two subjects{where}; found {min(present)}.")
    sums = np.array([_compute_centred_sums(values, unit, size) for values, unit in classes])
    return Components(sums, present, int(rows.any(axis=0).sum()))


def _compute_centred_sums(values: FloatArray, unit: IndexArray, size: int) -> FloatArray:
    mean = values.mean()
    sums = np.bincount(unit, values - mean, size).astype(np.float64)
    # Units that all have the same mean leave only rounding error, which must not count as variance.
    if np.abs(sums).max() <= 1e-12 * abs(mean):
        return np.zeros(size)
    return sums / len(values)


def compute_auc_components(auc: Auc) -> Components:
    """Their variance is Obuchowski's (Biometrics 1997;53:567), and with one row for each unit it is DeLong's."""
    positive_placements, negative_placements = auc.placements
    return compute_mean_components(
        (positive_placements, auc.unit[auc.truth]), (negative_placements, auc.unit[~auc.truth])
    )


@dataclass(frozen=True)
class Sandwich:
    """A statistic's linearisation: the influence of each unit that has a row in it."""

    influence: FloatArray

    @classmethod
    def from_statistic(cls, statistic: Statistic) -> Self:
        present = np.bincount(statistic.unit) > 0
        if present.sum() < 2:
            raise NoIntervalError(f"A variance needs at least two subjects; found {present.sum()}.")
        validate_cluster_sizes(statistic.unit)
        influence = statistic.compute_unit_influence()[present]
        # Rows that cancel within every unit leave only rounding error.
        cancelled = np.abs(influence).max() <= 1e-9 * np.abs(statistic.row_influence).max()
        return cls(np.zeros_like(influence) if cancelled else influence)

    @property
    def df(self) -> int:
        return len(self.influence) - 1

    @property
    def variance(self) -> float:
        """The sum of squares times K / (K - 1), which for a mean of single rows is s² / n."""
        return float((self.influence**2).sum()) * (self.df + 1) / self.df
