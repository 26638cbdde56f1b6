"""Power and precision for independent proportions, by applying the planned method to each possible table."""

import math
from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np

from planlock.analysis.evaluation import DirectionalResult, EndpointEvaluation
from planlock.catalogue.metrics import METRICS
from planlock.catalogue.specs import Side
from planlock.protocol.claims import Claim, Target
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.nulls import Null, get_null_hypotheses
from planlock.protocol.plan import Plan
from planlock.protocol.sizing import Assume
from planlock.results.sizing import SizingBasis
from planlock.stats.infer import Estimand, EstimationResult, Resampling, evaluate_estimands
from planlock.stats.sizing.binomial import compute_binomial_tail, list_probable_counts
from planlock.stats.sizing.latent import compute_joint_probability
from planlock.stats.sizing.search import find_first_true
from planlock.stats.statistic import BoolArray, Sample
from planlock.synthetic.assumptions import CannotPlanError, find_pair_assumption, validate_assumptions
from planlock.synthetic.population import build_population, get_test_arm_fraction
from planlock.synthetic.size_functions import MAX_PLANNED_ROW_COUNT, TOO_MANY_ROWS_MESSAGE

_NO_RESAMPLING = Resampling(np.zeros(0, np.intp), 0, 0)
_OUTER_COUNTS = 64
# Power that is summed over two counts oscillates little, so this many consecutive sizes show that it is stable.
_STABLE_RUN_LENGTH = 6


def can_enumerate(plan: Plan, endpoint: Endpoint) -> bool:
    selector = plan.get_method_selector(endpoint)
    if selector.clustered or selector.weighted or plan.get_method(endpoint).uses_resamples:
        return False
    if selector.family == "predictive_value":
        # With the number of positives fixed, the true positives among the positive results are not binomial.
        return endpoint.comparison_kind == "single" and not plan.sample_size.enriched_to
    return selector.family == "proportion" and (endpoint.comparison_kind, endpoint.scale) != ("paired", "ratio")


def _estimate_proportions(plan: Plan, endpoint: Endpoint, *successes: BoolArray) -> EstimationResult:
    paired = endpoint.comparison_kind == "paired"
    starts = (0, 0 if paired else len(successes[0]))
    samples = tuple(
        Sample(truth=values, output=values, unit=start + np.arange(len(values)))
        for values, start in zip(successes, starts, strict=False)
    )
    estimand = Estimand(METRICS["proportion"], plan.get_method(endpoint), samples, {}, endpoint.scale, paired)
    return evaluate_estimands([estimand], _NO_RESAMPLING)[0]


def _build_successes(count: int, rows: int) -> BoolArray:
    return np.arange(rows) < count


def compute_exact_half_width(plan: Plan, endpoint: Endpoint, value: float, rows: float) -> float:
    """Return the half-width of one proportion at `rows` × `value` successes, by cubic interpolation of its square."""
    rows = max(round(rows), 3)
    # Counts nearer to an end of the scale may have clipped limits.
    first = math.floor(rows * value) - 3 if value > 0.5 else math.ceil(rows * value)
    counts = np.arange(4) + min(max(first, 0), rows - 3)
    inferences = [
        _estimate_proportions(plan, endpoint, _build_successes(count, rows)).inference for count in counts.tolist()
    ]
    limits = np.array(
        [
            inference.compute_interval(plan.get_confidence_level(endpoint)) if inference else (0, 0)
            for inference in inferences
        ]
    )
    square = np.polyfit(counts - rows * value, np.diff(limits)[:, 0] ** 2, 3)[-1]
    return math.sqrt(max(square, 0)) / 2


def compute_assumed_discordance(plan: Plan, name: str, assume: Assume) -> float:
    """Return the proportion of rows in which the two models' results differ. Raise if it is impossible."""
    first, second, endpoint = assume.value, assume.versus or 0.0, plan.endpoints[name]
    if assume.discordance:
        low, high = abs(first - second), min(first + second, 2 - first - second)
        if not low - 1e-9 <= assume.discordance <= high + 1e-9:
            raise CannotPlanError(f"With these two values, `discordance` must lie from {low:.3g} to {high:.3g}.")
        return assume.discordance
    if not find_pair_assumption(plan, endpoint):
        raise CannotPlanError("It needs `discordance` or `correlation` in `assume`.")
    correlation = assume.correlation
    if correlation is None:
        validate_assumptions(plan, name, any_prevalence=True)
        factor = build_population(plan, {name: assume}).mixing[endpoint.spec.reference_class or 0]
        correlation = float(factor[1, 0])
    return first + second - 2 * compute_joint_probability(first, second, correlation)


class ExactPower:
    """Given one count, if there are two, the other is binomial and the test rejects beyond a critical value.

    The given count is the control arm's events, or the number of discordant pairs.
    """

    basis: SizingBasis = "exact"

    def __init__(self, plan: Plan, name: str, assume: Assume, level: float) -> None:
        self._plan, self._endpoint, self._assume, self._level = plan, plan.endpoints[name], assume, level
        self._name, self._single = name, self._endpoint.comparison_kind == "single"
        self._discordance = compute_assumed_discordance(plan, name, assume) if self._endpoint.versus else 0.0
        self._last_critical_fraction = dict.fromkeys(Side, assume.value)
        self._power = cache(self._sum_rejection_probability)
        self.sizes_averaged = 48 if self._single else 1

    def __call__(self, rows: float) -> float:
        return self._power(round(rows), 0)

    def find_required_rows(self, target: float) -> int:
        """Return the row count from which the power stays at or above `target`."""
        step = 2 if self._endpoint.between and self._plan.sample_size.allocation == 1 else 1
        # One proportion's power never falls below what a critical value one count stricter gives.
        slack, max_size = int(self._single), MAX_PLANNED_ROW_COUNT // step
        size = find_first_true(lambda size: self._power(size * step, slack) >= target, 2, max_size, 64)
        if size > max_size:
            raise CannotPlanError(TOO_MANY_ROWS_MESSAGE)
        if self._single:
            stride = 1 + size // 20_000
            while size > stride and self(size - stride) >= target:
                size -= stride
            return size
        while underpowered_sizes := [
            later for later in range(size, size + _STABLE_RUN_LENGTH) if self(later * step) < target
        ]:
            size = underpowered_sizes[-1] + 1
        return size * step

    def _sum_rejection_probability(self, rows: int, slack: int) -> float:
        total = 0.0
        for weight, trials, probability, build_table in self._iter_conditional_tables(rows):
            critical_counts = {
                null.side: self._find_critical_count(null, trials, build_table)
                for null in get_null_hypotheses(self._endpoint)
            }
            low = critical_counts[Side.ABOVE] + slack if Side.ABOVE in critical_counts else 0
            beyond = critical_counts[Side.BELOW] - slack if Side.BELOW in critical_counts else trials + 1
            total += weight * max(
                compute_binomial_tail(low, trials, probability) - compute_binomial_tail(beyond, trials, probability), 0
            )
        return total

    def _iter_conditional_tables(
        self, rows: int
    ) -> Iterator[tuple[float, int, float, Callable[[int], tuple[BoolArray, ...]]]]:
        """Yield each fixed count’s probability, (n, p) of the other count, and a function that builds the table."""
        first, second = self._assume.value, self._assume.versus or 0.0
        if self._single:
            yield 1.0, rows, first, lambda count: (_build_successes(count, rows),)
        elif self._endpoint.between:
            test = math.ceil(rows * get_test_arm_fraction(self._plan))
            for fixed_count, weight in zip(*list_probable_counts(rows - test, second, _OUTER_COUNTS), strict=True):
                yield weight, test, first, partial(_build_arm_table, test, _build_successes(fixed_count, rows - test))
        else:
            discordance = self._discordance
            first_only = min(max((discordance + first - second) / 2 / discordance, 0), 1)
            agreeing = (first + second - discordance) / 2 / (1 - discordance)
            for fixed_count, weight in zip(*list_probable_counts(rows, discordance, _OUTER_COUNTS), strict=True):
                yield (
                    weight,
                    int(fixed_count),
                    first_only,
                    partial(_build_paired_table, rows, round((rows - fixed_count) * agreeing), fixed_count),
                )

    def _find_critical_count(self, null: Null, trials: int, build_table: Callable[[int], tuple[BoolArray, ...]]) -> int:
        """Return the first count that rejects `null` from above, or the first that no longer rejects it from below."""
        assert self._endpoint.hypothesis
        claim = Claim(Target(self._name), self._endpoint.hypothesis, (null,))

        def is_past_critical_count(count: int) -> bool:
            evaluation = EndpointEvaluation(
                claim,
                {
                    null.side: DirectionalResult(
                        _estimate_proportions(self._plan, self._endpoint, *build_table(count)), ()
                    )
                },
            )
            met = (
                evaluation.p_value is not None
                and evaluation.p_value <= self._level
                and evaluation.meets_estimate_requirement
            )
            return met == (null.side is Side.ABOVE)

        critical_count = find_first_true(
            is_past_critical_count, 0, trials, round(self._last_critical_fraction[null.side] * trials)
        )
        if 0 < critical_count <= trials:
            self._last_critical_fraction[null.side] = critical_count / trials
        return critical_count


def _build_arm_table(rows: int, control: BoolArray, count: int) -> tuple[BoolArray, BoolArray]:
    return _build_successes(count, rows), control


def _build_paired_table(rows: int, both: int, discordant: int, first_only: int) -> tuple[BoolArray, BoolArray]:
    first = _build_successes(both + first_only, rows)
    return first, _build_successes(both, rows) | (_build_successes(both + discordant, rows) & ~first)
