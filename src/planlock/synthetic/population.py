"""The population that a plan's assumptions describe: the marginal distribution and the correlations of outputs."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from planlock.protocol.allocation import compute_arm_fractions
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.sizing import Assume
from planlock.protocol.wording import format_list, format_number
from planlock.stats.sizing.distributions import LATENT_GRID
from planlock.stats.sizing.latent import complete_correlation_matrix, solve_latent_correlation
from planlock.stats.statistic import FloatArray, Statistic
from planlock.synthetic.assumptions import (
    AssumedMetricValue,
    CannotPlanError,
    Source,
    get_latent_assumptions,
    list_arm_codes,
    list_assumed_values,
    list_endpoint_sides,
)
from planlock.synthetic.fitting import compute_expected_statistic, fit_distribution, get_positive_cutoff

QuantileTables = Mapping[Source, FloatArray]
"""Each output's quantiles, of shape (arms, classes, len(LATENT_GRID))."""

# Assumptions are written to two or three digits, so those that follow from others agree only this well.
_TOLERANCE = 0.005
_CORRELATION_TOLERANCE = 0.05


@dataclass(frozen=True)
class Population:
    plan: Plan
    tables: QuantileTables
    mixing: FloatArray
    """For each class, the Cholesky factor of the outputs' latent correlations."""
    within: FloatArray
    """Classes by outputs: the latent correlation between two rows of a subject."""

    def compute_true_values(self, name: str) -> list[float]:
        """Return the true value of each side of endpoint `name`."""
        return [statistic.estimate for statistic, _ in self._compute_side_statistics(name)]

    def compute_denominator_fraction(self, name: str) -> float:
        """Return the fraction of the rows that are in the denominator of endpoint `name`."""
        fractions = [len(statistic.unit) / rows for statistic, rows in self._compute_side_statistics(name)]
        test = get_test_arm_fraction(self.plan) if self.plan.endpoints[name].between else 1.0
        return test * fractions[0] + (1 - test) * fractions[-1]

    def _compute_side_statistics(self, name: str) -> list[tuple[Statistic, int]]:
        endpoint = self.plan.endpoints[name]
        assumed_values = (
            AssumedMetricValue(name, *side, endpoint.spec, endpoint.parameters, math.nan)
            for side in list_endpoint_sides(endpoint, self.plan.arms)
        )
        return [_compute_statistic(self.plan, self.tables, assumed) for assumed in assumed_values]


def get_test_arm_fraction(plan: Plan) -> float:
    return plan.sample_size.allocation / (1 + plan.sample_size.allocation) if plan.arms else 1.0


def _compute_statistic(plan: Plan, tables: QuantileTables, assumed: AssumedMetricValue) -> tuple[Statistic, int]:
    fractions = (
        (*compute_arm_fractions(plan), 0.0) if len(assumed.arms) > 1 else (1.0,) * len(list_arm_codes(plan.arms))
    )
    return compute_expected_statistic(
        plan,
        assumed,
        [(tables[assumed.source][arm], fractions[arm]) for arm in assumed.arms if fractions[arm]],
    )


def build_population(plan: Plan, enforced: Mapping[str, Assume], sources: Sequence[Source] = ()) -> Population:
    """Return a population in which the `enforced` assumptions hold, and the plan's others as far as possible.

    Its outputs are those that the enforced endpoints read, and `sources`.
    """
    read_sources = [source for name in enforced for source, _ in list_endpoint_sides(plan.endpoints[name])]
    other_assumptions = {name: assume for name, assume in get_latent_assumptions(plan).items() if name not in enforced}
    required, optional = (list_assumed_values(plan, assumptions) for assumptions in (enforced, other_assumptions))
    tables = {
        source: _fit_quantile_tables(plan, source, required, optional)
        for source in dict.fromkeys([*read_sources, *sources])
    }
    correlations = _build_correlation_matrices(plan, tables, enforced, other_assumptions)
    try:
        mixing = np.array([np.linalg.cholesky(complete_correlation_matrix(matrix)) for matrix in correlations])
    except np.linalg.LinAlgError:
        if enforced:
            raise CannotPlanError("No models can have all the assumed correlations at once.") from None
        mixing = np.array([np.eye(len(tables))] * 2)
    is_binary = {assumed.source for assumed in (*required, *optional) if assumed.metric.input_kind in ("call", "event")}
    within = [
        [_compute_within_correlation(plan, tables, source, class_index, source in is_binary) for source in tables]
        for class_index in range(2)
    ]
    return Population(plan, tables, mixing, np.array(within))


def _fit_quantile_tables(
    plan: Plan, source: Source, required: Sequence[AssumedMetricValue], optional: Sequence[AssumedMetricValue]
) -> FloatArray:
    required, optional = (
        [assumed for assumed in assumed_values if assumed.source == source] for assumed_values in (required, optional)
    )
    rates = [assumed for assumed in optional if assumed.metric.reference_class is not None]
    for assumed_values in ([*required, *optional], [*required, *rates], required):
        first, *others = (
            [assumed for assumed in assumed_values if arm in assumed.arms] for arm in list_arm_codes(plan.arms)
        )
        table = fit_distribution(plan, source, first)
        other_tables = (table if other == first else fit_distribution(plan, source, other) for other in others)
        tables = np.array([table, *other_tables])
        if not (unmet := list(_iter_unmet_assumptions(plan, {source: tables}, required))):
            return tables
    other_assumptions = dict.fromkeys(
        f"`{assumed.endpoint}`" for assumed in required if assumed.endpoint != unmet[0].endpoint
    )
    description = f"`{unmet[0].endpoint}` a {unmet[0].metric.title} of {format_number(unmet[0].value)}"
    if unmet[0].sd:
        description += f" with an SD of {format_number(unmet[0].sd)}"
    if other_assumptions:
        description += f" along with the assumptions of {format_list(other_assumptions)}"
    raise CannotPlanError(f"No distribution that planlock can draw gives {description}. Make the assumptions agree.")


def _iter_unmet_assumptions(
    plan: Plan, tables: QuantileTables, assumed_values: Sequence[AssumedMetricValue]
) -> Iterator[AssumedMetricValue]:
    for assumed in assumed_values:
        value = _compute_statistic(plan, tables, assumed)[0].estimate
        scale = assumed.sd or (
            abs(assumed.value) if assumed.metric.input_kind == "value" else max(abs(assumed.value), 1)
        )
        if assumed.metric.bounds == (0, 1) and not assumed.sd:
            scale = min(1, 20 * assumed.value, 20 * (1 - assumed.value)) + 0.05
        sd = _compute_sd(tables[assumed.source][assumed.arms[0], 0]) if assumed.sd else 0.0
        if not (abs(value - assumed.value) <= _TOLERANCE * scale and math.isclose(sd, assumed.sd or 0, rel_tol=0.03)):
            yield assumed


def _compute_sd(table: FloatArray) -> float:
    return math.sqrt(np.cov(table, aweights=np.exp(-(LATENT_GRID**2) / 2), ddof=0))


def _compute_positive_rate(plan: Plan, tables: QuantileTables, source: Source, class_index: int) -> float:
    """Return the proportion of class `class_index` with a positive result or the event, averaged over the arms."""
    latent = [np.interp(get_positive_cutoff(plan, source), table[class_index], LATENT_GRID) for table in tables[source]]
    return float(np.mean(special.ndtr(-np.array(latent))))


def _compute_within_correlation(
    plan: Plan, tables: QuantileTables, source: Source, class_index: int, is_binary: bool
) -> float:
    """Return the latent correlation within a subject. `icc` is on the observed scale if `is_binary`, else latent."""
    icc = (plan.sample_size.icc or 0.0) if plan.data.is_clustered else 0.0
    if not (icc and is_binary):
        return icc
    rate = _compute_positive_rate(plan, tables, source, class_index)
    return max(solve_latent_correlation(rate, rate, rate**2 + icc * rate * (1 - rate)), 0.0)


def _build_correlation_matrices(
    plan: Plan, tables: QuantileTables, enforced: Mapping[str, Assume], other_assumptions: Mapping[str, Assume]
) -> FloatArray:
    """Return latent correlations of shape (classes, outputs, outputs), with NaN where none is assumed."""
    sources = list(tables)
    matrices = np.array([np.where(np.eye(len(sources)), 1, np.nan)] * 2)
    for name, assume in {**enforced, **other_assumptions}.items():
        endpoint = plan.endpoints[name]
        pair = [sources.index(source) for source, _ in list_endpoint_sides(endpoint) if source in tables]
        if (
            not endpoint.versus
            or len(pair) < 2
            or (value := _get_pair_correlation(plan, tables, endpoint, assume)) is None
        ):
            continue
        reference_class = endpoint.spec.reference_class
        for class_index in range(2) if reference_class is None else [reference_class]:
            if math.isnan(earlier := matrices[class_index, pair[0], pair[1]]):
                matrices[class_index, pair, pair[::-1]] = value
            elif name in enforced and abs(earlier - value) > _CORRELATION_TOLERANCE:
                raise CannotPlanError(
                    f"`{name}` gives its models a correlation of {value:.2f}, and an earlier endpoint one of "
                    f"{earlier:.2f}. State it on one endpoint only."
                )
    return np.where(np.isnan(matrices), matrices[::-1], matrices)


def _get_pair_correlation(plan: Plan, tables: QuantileTables, endpoint: Endpoint, assume: Assume) -> float | None:
    if not assume.discordance:
        return assume.correlation
    first, second = assume.value, assume.versus or assume.value
    return solve_latent_correlation(first, second, (first + second - assume.discordance) / 2)
