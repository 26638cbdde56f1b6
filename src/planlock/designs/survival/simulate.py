"""Sample size, simulated studies and synthetic tables for a time-to-event outcome."""

import contextlib
import math
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self, override

import numpy as np
from scipy import special

from planlock.catalogue.survival import SURVIVAL_OUTCOME
from planlock.designs.hooks.simulate import OutcomeSimulator
from planlock.designs.survival import fitting
from planlock.designs.survival.band_generator import BandGenerator, list_used_proportions
from planlock.designs.survival.load import attach_follow_up_times
from planlock.designs.survival.population import SurvivalPopulation
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.nulls import get_null_hypotheses
from planlock.protocol.plan import Plan
from planlock.protocol.sizing import Assume
from planlock.protocol.survival import FollowUpAssumptions
from planlock.results.sizing import SizingBasis
from planlock.rows.cohort import Cohort
from planlock.rows.rows import ColumnValues, OutputKey
from planlock.stats.sizing.latent import RandomStream
from planlock.stats.statistic import FloatArray
from planlock.synthetic.assumptions import (
    CannotPlanError,
    find_pair_assumption,
    list_missing_cluster_keys,
    sort_assumptions,
)
from planlock.synthetic.bands import spread_over_bands
from planlock.synthetic.draw import SimulatedRows, allocate_arms, build_simulated_cohort, draw_cluster_sizes
from planlock.synthetic.generator import StudyGenerator
from planlock.synthetic.latent_generator import build_endpoint_plan
from planlock.synthetic.size_functions import MAX_PLANNED_ROW_COUNT, TOO_MANY_ROWS_MESSAGE, PowerFunction
from planlock.synthetic.table import SyntheticTable

# The relative or absolute distance within which a population's value counts as the assumed one.
_ASSUMPTION_TOLERANCE = 0.01


def _reads_bands(endpoint: Endpoint) -> bool:
    return bool(endpoint.band or endpoint.bands)


def _is_in_joint_population(endpoint: Endpoint) -> bool:
    has_groups_by_model = _reads_bands(endpoint) or (endpoint.between and endpoint.model)
    return endpoint.spec.outcome == SURVIVAL_OUTCOME and not has_groups_by_model


def _complete_assumptions(plan: Plan, assumptions: Mapping[str, Assume]) -> dict[str, Assume]:
    """Return `assumptions`, followed by those of the plan's other endpoints that can be simulated."""
    others = {
        name: assume for name, assume in sort_assumptions(plan).items() if _is_in_joint_population(plan.endpoints[name])
    }
    return {**assumptions, **others, **assumptions}


def _fit_population(plan: Plan, assumptions: Mapping[str, Assume]) -> SurvivalPopulation:
    assert plan.sample_size.follow_up
    return fitting.fit_population(plan, plan.sample_size.follow_up, _complete_assumptions(plan, assumptions))


@dataclass(frozen=True)
class SurvivalGenerator(StudyGenerator):
    """Covariates and strata have no effect on the outcome, so a drawn cohort has none."""

    plan: Plan
    population: SurvivalPopulation

    @override
    def draw_cohort(self, subject_count: int, stream: RandomStream) -> Cohort:
        plan, population = self.plan, self.population
        subject = np.repeat(np.arange(subject_count), draw_cluster_sizes(plan, subject_count, stream))
        latent = population.draw_subject_rows(subject, allocate_arms(plan, subject_count)[subject], stream)
        time, status = population.compute_outcomes(latent)
        names = [name for name, endpoint in plan.endpoints.items() if endpoint.spec.outcome == SURVIVAL_OUTCOME]
        survival_plan = plan.model_copy(update={"endpoints": {name: plan.endpoints[name] for name in names}})
        cohort = build_simulated_cohort(
            survival_plan, SimulatedRows(subject, status.astype(np.float64), latent.arm, {}), stream
        )
        outputs = {}
        for name in {model for endpoint in survival_plan.endpoints.values() for model in endpoint.model_names}:
            horizons: list[float | None] = [*plan.models[name].risk_columns]
            columns = [population.compute_output(latent, name, horizon) for horizon in horizons or [None]]
            probabilities = np.column_stack(columns) if horizons else None
            outputs[OutputKey(name)] = replace(ColumnValues.from_values(columns[0]), probabilities=probabilities)
        rows = attach_follow_up_times(
            plan, replace(cohort.rows, outputs=outputs), ColumnValues.from_values(time), names
        )
        return replace(cohort, rows=rows)

    @override
    def compute_true_values(self, name: str) -> list[float]:
        endpoint = self.plan.endpoints[name]
        side_count = 1 if endpoint.comparison_kind == "single" else 2
        return [fitting.compute_side_value(self.population, endpoint, side) for side in range(side_count)]

    @override
    def with_assumptions(self, assumptions: Mapping[str, Assume]) -> Self:
        population = _fit_population(self.population.plan, assumptions)
        moved = replace(self, population=replace(population, error_correlation=self.population.error_correlation))
        moved.validate_values(assumptions)
        return moved

    def validate_values(self, assumptions: Mapping[str, Assume]) -> None:
        """Raise `CannotPlanError` if an assumption of higher priority gives one of `assumptions` another value."""
        for name, assume in assumptions.items():
            for value, assumed in zip(self.compute_true_values(name), assume.side_values, strict=False):
                if not abs(value - assumed) <= _ASSUMPTION_TOLERANCE * max(abs(assumed), 1):
                    raise CannotPlanError(
                        f"The other assumptions imply {value:.3g} for endpoint `{name}`, which assumes {assumed:g}. "
                        "Make them agree."
                    )

    @override
    def get_rarest_fraction(self, name: str) -> float:
        return fitting.compute_rarest_fraction(self.population, name)


@dataclass
class SchoenfeldPower:
    """Φ(|log(ratio / null)| sqrt(d p (1 - p)) - z) for d events, with the fraction p of the subjects in the test arm.

    Schoenfeld, Biometrics 1983;39:499. Where the events are less balanced than the subjects, that overstates the
    power, so p is then the test arm's expected fraction of the events.
    """

    effect_per_event: float
    """|log(ratio / null)| sqrt(p (1 - p))."""
    event_fraction: float
    level: float
    basis: SizingBasis = "schoenfeld"
    sizes_averaged: int = 16

    def __call__(self, rows: float) -> float:
        noncentrality = self.effect_per_event * math.sqrt(rows * self.event_fraction)
        return float(special.ndtr(noncentrality + special.ndtri(self.level)))

    def find_required_rows(self, target: float) -> int:
        event_count = math.ceil(((special.ndtri(target) - special.ndtri(self.level)) / self.effect_per_event) ** 2)
        if event_count > MAX_PLANNED_ROW_COUNT * self.event_fraction:
            raise CannotPlanError(TOO_MANY_ROWS_MESSAGE)
        return math.ceil(event_count / self.event_fraction)


def _iter_missing_keys(plan: Plan, name: str, assume: Assume) -> Iterator[str]:
    endpoint = plan.endpoints[name]
    yield from list_missing_cluster_keys(plan)
    if endpoint.versus and not find_pair_assumption(plan, endpoint):
        yield "`correlation` in `assume`"
    if _reads_bands(endpoint) or endpoint.metric in ("sensitivity", "specificity"):
        return
    assumptions = _complete_assumptions(plan, {name: assume})
    for model_name in endpoint.model_names:
        if not fitting.has_assumed_discrimination(plan, assumptions, model_name):
            yield f"an assumed AUC or C for `{model_name}`"


class SurvivalSimulator(OutcomeSimulator):
    @override
    def validate_assumptions(self, plan: Plan, name: str) -> None:
        endpoint, size = plan.endpoints[name], plan.sample_size
        if not (_reads_bands(endpoint) or _is_in_joint_population(endpoint)):
            raise CannotPlanError(
                f"planlock cannot simulate a model’s `{endpoint.metric}` between arms, because no key of `assume` "
                "gives each arm’s outputs. Justify the size in `sample_size.rationale`."
            )
        if not endpoint.assume:
            raise CannotPlanError("It has no `assume`.")
        if not size.follow_up:
            raise CannotPlanError("It needs `sample_size.follow_up: {time, risk, shortest, longest}`.")
        shortest, longest, horizon = size.follow_up.shortest, size.follow_up.longest, endpoint.horizon or 0
        if horizon >= longest and horizon > shortest:
            raise CannotPlanError(f"Its horizon is {horizon:g}, and `sample_size.follow_up` ends at {longest:g}.")
        if missing_keys := list(_iter_missing_keys(plan, name, endpoint.assume)):
            raise CannotPlanError(f"It needs {', and '.join(missing_keys)}.")
        if _reads_bands(endpoint):
            list_used_proportions(plan, endpoint)

    @override
    def get_population_key(self, plan: Plan, name: str) -> Hashable:
        return name if _reads_bands(plan.endpoints[name]) else super().get_population_key(plan, name)

    @override
    def create_generator(self, plan: Plan, assumptions: Mapping[str, Assume]) -> StudyGenerator:
        name = next(iter(assumptions))
        if _reads_bands(plan.endpoints[name]):
            return BandGenerator.from_assumption(plan, name, assumptions[name])
        generator = SurvivalGenerator(plan, _fit_population(plan, assumptions))
        generator.validate_values(assumptions)
        return generator

    @override
    def create_endpoint_generator(self, plan: Plan, name: str, assume: Assume) -> SurvivalGenerator | BandGenerator:
        self.validate_assumptions(plan, name)
        if _reads_bands(plan.endpoints[name]):
            return BandGenerator.from_assumption(build_endpoint_plan(plan, name), name, assume)
        return SurvivalGenerator(build_endpoint_plan(plan, name), _fit_population(plan, {name: assume}))

    @override
    def get_class_fraction(self, plan: Plan, endpoint: Endpoint, assume: Assume) -> float | None:
        return float(list_used_proportions(plan, endpoint).sum()) if _reads_bands(endpoint) else None

    @override
    def compute_event_fraction(self, plan: Plan, name: str, assume: Assume) -> float:
        population = self.create_endpoint_generator(plan, name, assume).population
        return float(fitting.compute_event_fractions(population, population.plan.endpoints[name]).sum())

    @override
    def create_power_function(self, plan: Plan, name: str, assume: Assume, level: float) -> PowerFunction | None:
        endpoint = plan.endpoints[name]
        nulls, hypothesis = get_null_hypotheses(endpoint), endpoint.hypothesis
        has_one_criterion = len(nulls) == 1 and hypothesis and hypothesis.estimate_must_reach is None
        if not (endpoint.spec.joint_fit and has_one_criterion) or plan.get_method_selector(endpoint).clustered:
            return None
        population = self.create_endpoint_generator(plan, name, assume).population
        allocation = population.plan.sample_size.allocation
        fractions = fitting.compute_event_fractions(population, population.plan.endpoints[name])
        if not fractions.all():
            raise CannotPlanError(TOO_MANY_ROWS_MESSAGE)
        information = min(allocation / (1 + allocation) ** 2, float(fractions.prod() / fractions.sum() ** 2))
        effect_per_event = abs(math.log(assume.value / nulls[0].value)) * math.sqrt(information)
        return SchoenfeldPower(effect_per_event, float(fractions.sum()), level)

    def _create_rehearsal_band_generator(self, plan: Plan) -> BandGenerator | None:
        """Return the generator of the assumption with the highest priority, if it is of bands and can be met."""
        for name, assume in list(sort_assumptions(plan).items())[:1]:
            if _reads_bands(plan.endpoints[name]):
                with contextlib.suppress(CannotPlanError):
                    self.validate_assumptions(plan, name)
                    return BandGenerator.from_assumption(plan, name, assume)
        return None

    @override
    def write_reference(self, table: SyntheticTable) -> None:
        """Write the models' columns too, since they depend on the latent event times."""
        plan, reference = table.plan, table.plan.reference
        if not (reference and reference.time and reference.column):
            return
        population = _create_rehearsal_population(plan)
        latent = population.draw_subject_rows(table.subject, table.rows.arm, table.stream)
        time, status = population.compute_outcomes(latent)
        band_outputs = {}
        if generator := self._create_rehearsal_band_generator(plan):
            outputs, time, status = generator.draw_outcomes(table.subject, latent, table.stream)
            band_outputs[plan.endpoints[generator.name].model] = outputs

        def compute_output(name: str, horizon: float | None) -> FloatArray:
            if name in band_outputs:
                return band_outputs[name]
            return spread_over_bands(plan, name, population.compute_output(latent, name, horizon))

        table.write_reference_labels(
            status, [reference.censored, reference.event, reference.competing or reference.censored]
        )
        table.set_column(reference.time, table.format_numbers(reference.time, time))
        for name, model in plan.models.items():
            if model.label:
                results = population.compute_output(latent, name, None).astype(np.intp)
                cells = table.draw_labels(model.label, results, [model.negative, model.positive])
                table.write_output(model.label, cells, model.indeterminate)
            elif model.risk_columns:
                for horizon, column in model.risk_columns.items():
                    table.set_column(column, table.format_numbers(column, compute_output(name, horizon)))
            elif model.column and model.provides_input("score"):
                cells = table.format_numbers(model.column, compute_output(name, None))
                table.write_output(model.column, cells, model.indeterminate)


def _create_rehearsal_population(plan: Plan) -> SurvivalPopulation:
    """Return the population of the plan's assumptions, with defaults where they are absent or cannot be met."""
    time = max(endpoint.horizon or 0 for endpoint in plan.endpoints.values()) or 1000.0
    competing_risk = 0.15 if plan.reference and plan.reference.competing else 0.0
    follow_up = plan.sample_size.follow_up or FollowUpAssumptions(
        time=time, risk=0.3, competing_risk=competing_risk, shortest=time / 2, longest=2 * time
    )
    with contextlib.suppress(CannotPlanError):
        return fitting.fit_population(plan, follow_up, _complete_assumptions(plan, {}))
    return SurvivalPopulation(plan, follow_up)
