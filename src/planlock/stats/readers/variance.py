"""The variance of a readers' average, or of the difference of two, from the spread of readers and of cases.

Obuchowski and Rockette, Commun Stat Simul Comput 1995;24:285; Hillis, Stat Med 2007;26:596.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from planlock.catalogue.specs import ReaderEffects
from planlock.stats.detection.metrics import DetectionStatistic
from planlock.stats.inference import NoIntervalError
from planlock.stats.metrics.curve import Auc
from planlock.stats.metrics.readers import ReaderAverage
from planlock.stats.statistic import FloatArray, Statistic

_ROUNDING = 1e-12


class VarianceEstimate(NamedTuple):
    variance: float
    df: float


class ReaderVarianceComponents(NamedTuple):
    """As estimated, so a variance may be negative. Those that need two conditions are None for one."""

    var_reader: float
    var_error: float
    cov2: float
    var_interaction: float | None = None
    cov1: float | None = None
    cov3: float | None = None


def _compute_deletion_effects(statistic: Statistic, unit_count: int) -> FloatArray:
    """The estimate minus that without each case: the case's influence times m / (m - 1), for the m of its class.

    This is exact for a mean and for the AUC, each of which is a mean over the cases of one class.
    """
    if isinstance(statistic, DetectionStatistic):
        return statistic.compute_deletion_effects(unit_count)
    classes = statistic.truth.astype(np.intp) if isinstance(statistic, Auc) else np.zeros_like(statistic.unit)
    sizes = np.bincount(classes)[classes]
    if sizes.min() < 2:
        raise NoIntervalError("The jackknife needs at least two cases for each reader, in each class that is used.")
    return np.bincount(statistic.unit, statistic.row_influence * sizes / (sizes - 1), unit_count).astype(np.float64)


def _compute_covariances(first: FloatArray, second: FloatArray) -> FloatArray:
    """Not a matrix product, whose threads cost more than it saves at this size."""
    return np.asarray(np.einsum("ik,jk->ij", first, second))


def _compute_off_diagonal_mean(covariances: FloatArray) -> float:
    """The mean off the diagonal."""
    readers = len(covariances)
    return float(covariances.sum() - covariances.trace()) / (readers * (readers - 1))


@dataclass(frozen=True)
class Jackknife:
    """Each reader's estimate in one condition or in two. A case that a reader lacks has no effect on that estimate."""

    values: FloatArray
    """Conditions by readers."""
    effects: FloatArray
    """Conditions by readers by cases, scaled so that their sums of products are the jackknife's covariances."""

    @classmethod
    def from_averages(cls, *sides: ReaderAverage) -> Self:
        if list(sides[0].by_reader) != list(sides[-1].by_reader):
            raise NoIntervalError("The two sides do not have the same readers, which this method needs.")
        used = np.bincount(np.concatenate([side.unit for side in sides])) > 0
        effects = np.array(
            [[_compute_deletion_effects(part, len(used)) for part in side.by_reader.values()] for side in sides]
        )
        return cls(np.array([side.values for side in sides]), effects[..., used] * math.sqrt(1 - 1 / used.sum()))

    @property
    def case_count(self) -> int:
        return int(self.effects.shape[-1])

    def compute_contrasts(self, slopes: Sequence[float] = (1.0, 1.0)) -> tuple[FloatArray, FloatArray]:
        """Each reader's first value minus any second, and the covariances of these over samples of cases."""
        signed = np.array([slopes[0], -slopes[-1]])[: len(self.values)]
        effects = np.einsum("s,sik->ik", signed, self.effects)
        return signed @ self.values, _compute_covariances(effects, effects)

    def estimate_variance(self, readers: ReaderEffects, slopes: Sequence[float] = (1.0, 1.0)) -> VarianceEstimate:
        """Of the mean of r readers' contrasts, with variance s² among them and mean covariance c between them.

        Random readers: V = s² / r + max(c, 0), with (r - 1) (r V / s²)² degrees of freedom. For two conditions s² is
        2 MS(T×R) and c is 2 (Cov2 - Cov3). Fixed readers: V is the mean of all covariances, and the test is normal.
        """
        values, covariances = self.compute_contrasts(slopes)
        # Equal contrasts for all readers leave only rounding error, which must not count as variance.
        floor = (_ROUNDING * max(slopes) * np.abs(self.values).max()) ** 2 + _ROUNDING * covariances.max()

        def remove_rounding_error(variance: float) -> float:
            return variance if variance > floor else 0.0

        if readers == "fixed":
            return VarianceEstimate(remove_rounding_error(float(covariances.mean())), math.inf)
        if len(values) < 2:
            raise NoIntervalError(f"A variance among readers needs at least two of them; found {len(values)}.")
        reader_variance = remove_rounding_error(float(values.var(ddof=1)) / len(values))
        variance = reader_variance + remove_rounding_error(_compute_off_diagonal_mean(covariances))
        return VarianceEstimate(
            variance, (len(values) - 1) * (variance / reader_variance) ** 2 if reader_variance else math.inf
        )

    def estimate_components(self) -> ReaderVarianceComponents | None:
        """From the expected mean squares (Hillis, Stat Med 2014;33:330). One reader has none."""
        if self.values.shape[1] < 2:
            return None
        within = np.mean([_compute_covariances(effects, effects) for effects in self.effects], axis=0)
        error, cov2 = float(within.diagonal().mean()), _compute_off_diagonal_mean(within)
        if len(self.values) == 1:
            return ReaderVarianceComponents(float(self.values.var(ddof=1)) - error + cov2, error, cov2)
        across = _compute_covariances(*self.effects)
        cov1, cov3 = float(across.diagonal().mean()), _compute_off_diagonal_mean(across)
        interaction = float(self.compute_contrasts()[0].var(ddof=1)) / 2 - error + cov1 + cov2 - cov3
        return ReaderVarianceComponents(
            float(np.cov(self.values)[0, 1]) - cov1 + cov3, error, cov2, interaction, cov1, cov3
        )
