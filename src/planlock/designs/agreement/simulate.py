"""Simulated method comparisons, for sample sizes and rehearsals."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self, override

import numpy as np

from planlock.catalogue.agreement import CORRELATION_FAMILIES, REGRESSION_FAMILIES
from planlock.designs.agreement import is_method_comparison
from planlock.designs.agreement.population import PairPopulation, fit_pair_population
from planlock.designs.hooks.simulate import OutcomeSimulator
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.sizing import Assume
from planlock.rows.cohort import Cohort
from planlock.rows.rows import OutputKey
from planlock.stats.sizing.latent import RandomStream, complete_correlation_matrix
from planlock.stats.statistic import FloatArray, IndexArray
from planlock.synthetic.assumptions import (
    AssumedMetricValue,
    CannotPlanError,
    Source,
    find_pair_assumption,
    list_assumed_values,
    list_missing_cluster_keys,
    sort_assumptions,
)
from planlock.synthetic.draw import SimulatedRows, allocate_arms, build_simulated_cohort, draw_cluster_sizes
from planlock.synthetic.generator import StudyGenerator
from planlock.synthetic.latent_generator import build_endpoint_plan
from planlock.synthetic.table import SyntheticTable


def _list_plan_values(plan: Plan) -> list[AssumedMetricValue]:
    values = list_assumed_values(plan, sort_assumptions(plan))
    return [assumed for assumed in values if assumed.metric.input_kind == "value"]


def _get_reference_distribution(plan: Plan) -> tuple[float, float]:
    """Return the mean and SD of the reference. The fallback applies only where no simulated result depends on them."""
    if distribution := plan.sample_size.reference_values:
        return distribution.mean, distribution.sd
    scales = [
        assumed.sd or float(str(assumed.parameters.get("tolerance", assumed.value)))
        for assumed in _list_plan_values(plan)
        if assumed.sd or not assumed.metric.assumes_sd
    ]
    sd = 10 * max(map(abs, scales), default=1.0) or 10.0
    return 5 * sd, sd


def _fit_populations(plan: Plan, required: list[AssumedMetricValue]) -> dict[Source, PairPopulation]:
    required_names = {assumed.endpoint for assumed in required}
    optional = [assumed for assumed in _list_plan_values(plan) if assumed.endpoint not in required_names]
    return {
        source: fit_pair_population(
            _get_reference_distribution(plan),
            [assumed for assumed in required if assumed.source == source],
            [assumed for assumed in optional if assumed.source == source],
        )
        for source in (OutputKey(name) for name, model in plan.models.items() if model.value)
    }


@dataclass(frozen=True)
class AgreementGenerator(StudyGenerator):
    plan: Plan
    whole_plan: Plan
    """The plan with all endpoints, whose assumptions determine the parameters that those of `plan` leave free."""
    populations: Mapping[Source, PairPopulation]
    mixing: FloatArray
    """The Cholesky factor of the correlations between the models' residuals given the reference."""

    def draw_rows(self, subject: IndexArray, arm: IndexArray, stream: RandomStream) -> SimulatedRows:
        """Draw the rows of the ascending `subject`. Reference values and residuals have the planned `icc`."""
        count = 1 + len(self.populations)
        scores: FloatArray = stream.draw_normal(count * len(subject)).reshape(count, -1)
        if self.plan.data.is_clustered and (icc := self.plan.sample_size.icc):
            shared = stream.draw_normal(count * (subject[-1] + 1)).reshape(count, -1)
            scores = math.sqrt(icc) * shared[:, subject] + math.sqrt(1 - icc) * scores
        outputs = {
            source: population.compute_values(scores[0], residuals)
            for (source, population), residuals in zip(self.populations.items(), self.mixing @ scores[1:], strict=True)
        }
        mean, sd = _get_reference_distribution(self.whole_plan)
        return SimulatedRows(subject, mean + sd * scores[0], arm, outputs)

    @override
    def draw_cohort(self, subject_count: int, stream: RandomStream) -> Cohort:
        subject = np.repeat(np.arange(subject_count), draw_cluster_sizes(self.plan, subject_count, stream))
        rows = self.draw_rows(subject, allocate_arms(self.plan, subject_count)[subject], stream)
        return build_simulated_cohort(self.plan, rows, stream)

    @override
    def compute_true_values(self, name: str) -> list[float]:
        sides = list_assumed_values(self.plan, {name: Assume(value=0, versus=0)})
        return [self.populations[side.source].compute_metric(side) for side in sides]

    @override
    def with_assumptions(self, assumptions: Mapping[str, Assume]) -> Self:
        required = list_assumed_values(self.plan, assumptions)
        # Two limits at their margins determine the SD, so the planned one cannot be required.
        required = [assumed._replace(sd=None) for assumed in required] if len(assumptions) > 1 else required
        # The other endpoints move with these, as they share the population's parameters.
        populations = {
            source: fit_pair_population(population[:2], values, [], population)
            for source, population in self.populations.items()
            if (values := [assumed for assumed in required if assumed.source == source])
        }
        return replace(self, populations={**self.populations, **populations})

    @override
    def get_rarest_fraction(self, name: str) -> float:
        endpoint = self.plan.endpoints[name]
        if endpoint.assume and endpoint.spec.family == "proportion":
            return min(endpoint.assume.value, 1 - endpoint.assume.value)
        return 0.5


def _build_generator(plan: Plan, assumptions: Mapping[str, Assume]) -> AgreementGenerator:
    populations = _fit_populations(plan, list_assumed_values(plan, assumptions))
    sources = list(populations)
    correlations = np.where(np.eye(len(sources)), 1, np.nan)
    for name, assume in reversed({**assumptions, **sort_assumptions(plan)}.items()):
        keys = list(map(OutputKey, plan.endpoints[name].model_names))
        if assume.correlation is not None and all(key in populations for key in keys):
            pair = list(map(sources.index, keys))
            correlations[pair, pair[::-1]] = assume.correlation
    try:
        mixing = np.linalg.cholesky(complete_correlation_matrix(correlations))
    except np.linalg.LinAlgError:
        if assumptions:
            raise CannotPlanError("No models can have all the assumed correlations at once.") from None
        mixing = np.eye(len(sources))
    return AgreementGenerator(plan, plan, populations, np.asarray(mixing, np.float64))


def _needs_reference_values(endpoint: Endpoint, plan: Plan) -> bool:
    """Return whether the population of `endpoint` is undetermined without the distribution of the reference."""
    values = _list_plan_values(plan)
    if endpoint.spec.family in CORRELATION_FAMILIES:
        # Correlations alone have no unit.
        return any(assumed.metric.family not in CORRELATION_FAMILIES for assumed in values)
    return endpoint.spec.family in REGRESSION_FAMILIES or bool(endpoint.relative)


class AgreementSimulator(OutcomeSimulator):
    @override
    def validate_assumptions(self, plan: Plan, name: str) -> None:
        endpoint, size = plan.endpoints[name], plan.sample_size
        if not endpoint.assume:
            raise CannotPlanError("It has no `assume`.")
        if endpoint.between or plan.data.is_weighted:
            raise CannotPlanError("planlock cannot simulate a method comparison between arms or with sampling weights.")
        pair = find_pair_assumption(plan, endpoint)
        is_missing_by_key = {
            "`sd` in `assume`": endpoint.spec.assumes_sd and not endpoint.assume.sd,
            "`sample_size.reference_values`": _needs_reference_values(endpoint, plan) and not size.reference_values,
            **dict.fromkeys(list_missing_cluster_keys(plan), True),
            "`correlation` in `assume`": endpoint.versus
            and not (pair and pair.assume and pair.assume.correlation is not None),
        }
        if keys := [key for key, is_missing in is_missing_by_key.items() if is_missing]:
            raise CannotPlanError(f"It needs {', and '.join(keys)}.")

    @override
    def create_generator(self, plan: Plan, assumptions: Mapping[str, Assume]) -> StudyGenerator:
        return _build_generator(plan, assumptions)

    @override
    def create_endpoint_generator(self, plan: Plan, name: str, assume: Assume) -> StudyGenerator:
        self.validate_assumptions(plan, name)
        return replace(_build_generator(plan, {name: assume}), plan=build_endpoint_plan(plan, name))

    @override
    def write_reference(self, table: SyntheticTable) -> None:
        """Write the reference and the value of every model, which are drawn together."""
        plan, reference = table.plan, table.plan.reference
        if not (is_method_comparison(plan) and reference and reference.value):
            return
        rows = _build_generator(plan, {}).draw_rows(table.subject, table.rows.arm, table.stream)
        cells, uniforms = table.format_numbers(reference.value, rows.truth), table.draw_subject_uniforms()
        table.set_column(
            reference.value, table.add_indeterminate(reference.value, cells, reference.indeterminate, uniforms)
        )
        for name, model in plan.models.items():
            if model.value:
                cells = table.format_numbers(model.value, rows.outputs[OutputKey(name)])
                table.write_output(model.value, cells, model.indeterminate)
