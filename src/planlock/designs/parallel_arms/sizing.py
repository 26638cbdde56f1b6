"""The power of a cluster-randomised comparison of proportions, means or rates, by the design effect."""

import math
from dataclasses import dataclass

from scipy import special

from planlock.protocol.nulls import get_null_hypotheses
from planlock.protocol.plan import Plan
from planlock.protocol.power_targets import compute_assumed_effect
from planlock.protocol.sizing import Assume
from planlock.results.sizing import SizingBasis
from planlock.stats.scales import compute_log_gradient
from planlock.stats.sizing.search import find_first_true
from planlock.synthetic.assumptions import CannotPlanError
from planlock.synthetic.size_functions import MAX_PLANNED_ROW_COUNT, TOO_MANY_ROWS_MESSAGE

MIN_CLUSTER_COUNT = 4


@dataclass
class ClusterPower:
    """The noncentral t power for K clusters of mean size m, whose sizes have the coefficient of variation c.

    The variance under individual randomisation is multiplied by 1 + ((1 + c²) m - 1) ICC (Eldridge et al., Int J
    Epidemiol 2006;35:1292). The degrees of freedom are K / (1 + c²) - 2.
    """

    plan: Plan
    name: str
    assume: Assume
    level: float
    basis: SizingBasis = "design_effect"
    sizes_averaged: int = 16

    def __call__(self, rows: float) -> float:
        endpoint, size, assume = self.plan.endpoints[self.name], self.plan.sample_size, self.assume
        assert size.cluster_size
        assert assume.versus is not None
        size_factor = 1 + (size.cluster_size_sd / size.cluster_size) ** 2
        df = rows / self._analysed_cluster_size / size_factor - 2
        if df < 1:
            return 0.0
        design_effect = 1 + (size_factor * self._analysed_cluster_size - 1) * (size.icc or 0.0)
        means = assume.value, assume.versus
        weights, fractions = compute_log_gradient(*means, endpoint.scale), (size.allocation, 1.0)
        variance = sum(
            weight**2 * self._compute_subject_variance(mean) * (1 + size.allocation) / fraction
            for weight, mean, fraction in zip(weights, means, fractions, strict=True)
        )
        standard_error = math.sqrt(variance * design_effect / rows)
        transform = float if endpoint.scale == "difference" else math.log
        effect, critical = transform(compute_assumed_effect(endpoint, *means)), -special.stdtrit(df, self.level)
        noncentralities = (
            side * (effect - transform(null)) / standard_error for null, side in get_null_hypotheses(endpoint)
        )
        # nctdtr is NaN far in its tail. For equivalence the sum of the two failure probabilities is an upper bound.
        failure = sum(
            float(special.nctdtr(df, value, critical)) for value in noncentralities if value < critical * 9 + 9
        )
        return max(1 - failure, 0.0) if math.isfinite(failure) else 1.0

    def _compute_subject_variance(self, mean: float) -> float:
        """Return the variance of one subject's outcome. For a rate that is the count over the exposure."""
        assume = self.assume
        if assume.exposure:
            return mean / assume.exposure + (assume.dispersion or 0.0) * mean**2
        return assume.sd**2 if assume.sd else mean * (1 - mean)

    @property
    def _analysed_cluster_size(self) -> float:
        """Dropout and `where` remove subjects from each cluster, not whole clusters."""
        size = self.plan.sample_size
        return max((size.cluster_size or 1.0) * (1 - size.dropout) * (self.assume.share or 1.0), 1.0)

    def find_required_rows(self, target: float) -> int:
        cluster_size = self._analysed_cluster_size
        max_count = int(MAX_PLANNED_ROW_COUNT / cluster_size)
        count = find_first_true(lambda count: self(count * cluster_size) >= target, MIN_CLUSTER_COUNT, max_count, 20)
        if count > max_count:
            raise CannotPlanError(TOO_MANY_ROWS_MESSAGE)
        # Equal allocation needs an even number of clusters.
        return math.ceil((count + (count % 2 if self.plan.sample_size.allocation == 1 else 0)) * cluster_size)
