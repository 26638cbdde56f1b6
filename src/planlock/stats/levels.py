"""Compare an estimate among subgroup levels, using only each level's inference, so that any metric is supported."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special
from scipy.optimize import fminbound

from planlock.catalogue.specs import Method, Side
from planlock.stats.comparisons.steps import is_tied
from planlock.stats.infer import EstimationResult
from planlock.stats.inference import Inference, NoIntervalError
from planlock.stats.statistic import BoolArray, IndexArray
from planlock.stats.trials.shared_clusters import compute_jackknife_homogeneity_test, has_randomised_clusters

PERMUTATION_COUNT = 19_999
_TOO_FEW_LEVELS = "Fewer than two levels have an interval."
_SHARED_SUBJECTS = "Some subjects have rows in more than one level, and this method needs independent levels."


def has_shared_subjects(levels: Sequence[EstimationResult]) -> bool:
    units = [np.unique(np.concatenate([statistic.unit for statistic in level.statistics])) for level in levels]
    if design := levels[0].statistics[0].design:
        units = [np.unique(design.cluster[rows]) for rows in units]
    return bool(np.bincount(np.concatenate(units)).max(initial=0) > 1)


def _count_row_sets(level: EstimationResult) -> int:
    """Return the number of distinct sets of rows in a comparison: the two sides of a paired one have the same."""
    return 1 if level.estimand.paired else 2


@dataclass(frozen=True, kw_only=True)
class _Interaction(EstimationResult):
    """It has no resamples of its own, but inherits the Monte Carlo error of its levels."""

    levels: tuple[EstimationResult, EstimationResult]

    @property
    def resample_count(self) -> int:
        return 0 if self.estimate is None else max(level.resample_count for level in self.levels)

    def get_row_subjects(self) -> tuple[IndexArray, ...]:
        return tuple(rows for level in self.levels for rows in level.get_row_subjects()[: _count_row_sets(level)])

    def subset_resamples(self, kept: BoolArray) -> EstimationResult:
        first, second = (level.subset_resamples(kept) for level in self.levels)
        return estimate_interaction(first, second, self.estimand.method)


def estimate_interaction(first: EstimationResult, second: EstimationResult, method: Method) -> EstimationResult:
    """A comparison in one level minus the same in another, by MOVER (Zou and Donner, Stat Med 2008;27:1693)."""
    estimand = replace(first.estimand, method=method, scale="difference", paired=False)
    statistics = tuple(
        statistic for level in (first, second) for statistic in level.statistics[: _count_row_sets(level)]
    )
    if first.estimate is None or second.estimate is None:
        return _Interaction(estimand, statistics, None, reason=first.reason or second.reason, levels=(first, second))
    result = _Interaction(estimand, statistics, first.estimate - second.estimate, levels=(first, second))
    if not (first.inference and second.inference):
        return replace(result, reason=first.reason or second.reason)
    if has_shared_subjects([first, second]):
        return replace(result, reason=_SHARED_SUBJECTS)
    # Estimates that move in steps can all be a whole step off at once, so their errors add up.
    correlation = -1.0 if any(map(is_tied, (*first.statistics, *second.statistics))) else 0.0
    estimates, inferences = (first.estimate, second.estimate), (first.inference, second.inference)
    return replace(result, inference=method.function()(estimates, inferences, correlation))


def compute_homogeneity_test(levels: Sequence[EstimationResult]) -> tuple[float, int, float]:
    """Q, the least Σ z_i(θ)² over a common value θ, with its degrees of freedom and chi-squared p-value.

    z_i(θ) is the normal score of level i's own test of θ. With Wald intervals Q is Cochran's (Biometrics
    1954;10:101), and with Wilson intervals it is the minimum Pearson chi-squared.
    """
    usable = [(level.estimate, level.inference) for level in levels if level.estimate is not None and level.inference]
    if len(usable) < 2:
        raise NoIntervalError(_TOO_FEW_LEVELS)
    if has_randomised_clusters(levels[0]) and has_shared_subjects(levels):
        return compute_jackknife_homogeneity_test([level for level in levels if level.inference])
    if has_shared_subjects(levels):
        raise NoIntervalError(_SHARED_SUBJECTS)

    def compute_z(estimate: float, inference: Inference, common: float) -> float:
        p_value = inference.p_value(common, Side.ABOVE if estimate > common else Side.BELOW)
        return float(special.ndtri(min(max(p_value, 1e-300), 0.5)))

    def compute_q(common: float) -> float:
        return sum(compute_z(estimate, inference, common) ** 2 for estimate, inference in usable)

    low, high = min(estimate for estimate, _ in usable), max(estimate for estimate, _ in usable)
    min_q = 0.0
    if low < high:
        # A grid first, because a bootstrap's p-value is flat far from its estimate.
        grid = np.linspace(low, high, 21)
        best = int(np.argmin([compute_q(common) for common in grid[1:-1]]))
        min_q = compute_q(float(fminbound(compute_q, grid[best], grid[best + 2], xtol=1e-10 * (high - low))))
    return min_q, len(usable) - 1, float(special.chdtrc(len(usable) - 1, min_q))


def can_permute_levels(levels: Sequence[EstimationResult]) -> bool:
    """Return whether every level is an unweighted proportion, and no subject has two rows in them."""
    if any(level.event_count is None or level.estimand.samples[0].is_weighted for level in levels):
        return False
    return bool(np.bincount(np.concatenate([level.statistics[0].unit for level in levels])).max(initial=0) <= 1)


def compute_permutation_test(
    levels: Sequence[EstimationResult], seed: int, permutation_count: int = PERMUTATION_COUNT
) -> tuple[float, int, float]:
    """Return Pearson's chi-squared for equal proportions, its degrees of freedom and its permutation p-value.

    Permuting the rows among the levels makes their event counts multivariate hypergeometric, so the test holds at any
    size. It is R's `chisq.test(simulate.p.value = TRUE)`.
    """
    counts = [(len(level.statistics[0].unit), level.event_count or 0) for level in levels if level.inference]
    if len(counts) < 2:
        raise NoIntervalError(_TOO_FEW_LEVELS)
    # Sorted, so that the order of the levels cannot change the draws.
    sizes, event_counts = np.array(sorted(counts)).T
    proportion = event_counts.sum() / sizes.sum()
    if proportion in (0, 1):
        return 0.0, len(sizes) - 1, 1.0
    permuted = np.random.default_rng(seed).multivariate_hypergeometric(sizes, event_counts.sum(), permutation_count)
    deviations = np.vstack([event_counts, permuted]) - sizes * proportion
    statistics = (deviations**2 / sizes).sum(axis=1) / (proportion * (1 - proportion))
    return float(statistics[0]), len(sizes) - 1, float(np.mean(statistics >= statistics[0] * (1 - 1e-12)))
