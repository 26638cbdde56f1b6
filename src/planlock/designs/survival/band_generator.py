"""Simulated studies of the risk bands of one endpoint. Each band has constant hazards, as an arm of a trial has."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self, override

import numpy as np
from scipy.optimize import brentq

from planlock.designs.survival import fitting
from planlock.designs.survival.load import attach_follow_up_times
from planlock.designs.survival.population import LatentRows, SurvivalPopulation
from planlock.protocol.arms import Arms
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.sizing import Assume
from planlock.rows.cohort import Cohort
from planlock.rows.rows import CONTROL_ARM, TEST_ARM, ColumnValues, OutputKey
from planlock.stats.metrics.bands import assign_bands
from planlock.stats.sizing.latent import RandomStream
from planlock.stats.statistic import FloatArray, IndexArray
from planlock.synthetic.assumptions import CannotPlanError
from planlock.synthetic.bands import convert_to_band_outputs, get_band_proportions, get_bands
from planlock.synthetic.draw import SimulatedRows, allocate_arms, build_simulated_cohort, draw_cluster_sizes
from planlock.synthetic.generator import StudyGenerator

_MAX_LOG_HAZARD_FACTOR = 200.0


def _list_band_indices(plan: Plan, endpoint: Endpoint) -> list[int]:
    return [get_bands(plan, str(endpoint.model)).get_index(name) for name in endpoint.bands or (str(endpoint.band),)]


def list_used_proportions(plan: Plan, endpoint: Endpoint) -> FloatArray:
    """Return the proportion of the rows in the band of `endpoint`, or in each of the two that it compares."""
    return get_band_proportions(plan, str(endpoint.model))[_list_band_indices(plan, endpoint)]


def _build_group_plan(plan: Plan, name: str) -> Plan:
    """Return the plan of the rows that endpoint `name` reads, without a model. Compared bands become its arms."""
    endpoint, size = plan.endpoints[name], plan.sample_size
    arms = plan.arms if endpoint.between else None
    if endpoint.bands:
        first, second = list_used_proportions(plan, endpoint).tolist()
        arms = Arms(column="band", test="first", control="second")
        size = size.model_copy(update={"allocation": first / second})
    update = {"model": None, "band": None, "bands": None, "between": "arms" if arms else None}
    endpoints = {name: endpoint.model_copy(update=update)}
    return plan.model_copy(update={"models": {}, "arms": arms, "endpoints": endpoints, "sample_size": size})


def _solve_baseline_factor(plan: Plan, endpoint: Endpoint, hazard_ratio: float) -> float:
    """Return the hazard factor of the second of `endpoint.bands`, at which all rows have the risk in `follow_up`.

    The log hazard is linear in the index of the band, which determines it in the bands that are not compared.
    """
    follow_up = plan.sample_size.follow_up
    assert follow_up
    proportions, (first, second) = get_band_proportions(plan, str(endpoint.model)), _list_band_indices(plan, endpoint)
    relative_hazards = hazard_ratio ** ((np.arange(len(proportions)) - second) / (first - second))
    event_hazard, competing_hazard = follow_up.hazards

    def compute_excess_risk(log_factor: float) -> float:
        hazards = event_hazard * math.exp(log_factor) * relative_hazards
        totals = hazards + competing_hazard
        return float(proportions @ (hazards / totals * -np.expm1(-totals * follow_up.time))) - follow_up.risk

    return math.exp(brentq(compute_excess_risk, -_MAX_LOG_HAZARD_FACTOR, _MAX_LOG_HAZARD_FACTOR))


@dataclass(frozen=True)
class BandGenerator(StudyGenerator):
    plan: Plan
    name: str
    values: tuple[float, ...]
    population: SurvivalPopulation
    """That of `_build_group_plan`."""

    @classmethod
    def from_assumption(cls, plan: Plan, name: str, assume: Assume) -> Self:
        endpoint, follow_up = plan.endpoints[name], plan.sample_size.follow_up
        assert follow_up
        values = assume.side_values
        hazard_factors = {}
        if endpoint.spec.joint_fit:
            assume = assume.model_copy(update={"value": values[0] / values[1], "versus": 1.0})
            if not assume.value > 0:
                raise CannotPlanError(f"The hazard ratio is {assume.value:g}, expected a value above 0.")
            if endpoint.bands:
                hazard_factors[CONTROL_ARM] = _solve_baseline_factor(plan, endpoint, assume.value)
        population = fitting.fit_population(_build_group_plan(plan, name), follow_up, {name: assume}, hazard_factors)
        return cls(plan, name, values, population)

    def draw_outcomes(
        self, subject: IndexArray, latent: LatentRows, stream: RandomStream
    ) -> tuple[FloatArray, FloatArray, IndexArray]:
        """Return each row's output, time and status. A subject's rows have one output."""
        plan, endpoint = self.plan, self.plan.endpoints[self.name]
        model_name = str(endpoint.model)
        quantiles = stream.draw_uniform(int(subject[-1]) + 1)[subject]
        outputs = convert_to_band_outputs(plan.models[model_name], quantiles, get_band_proportions(plan, model_name))
        if not endpoint.between:
            # The bands that the endpoint does not name have the hazards of its second band, or else the average ones.
            is_first = assign_bands(outputs, get_bands(plan, model_name).cuts) == _list_band_indices(plan, endpoint)[0]
            latent = replace(latent, arm=np.where(is_first, TEST_ARM, CONTROL_ARM))
        return outputs, *self.population.compute_outcomes(latent)

    @override
    def draw_cohort(self, subject_count: int, stream: RandomStream) -> Cohort:
        plan, model_name = self.plan, str(self.plan.endpoints[self.name].model)
        subject = np.repeat(np.arange(subject_count), draw_cluster_sizes(plan, subject_count, stream))
        arm = allocate_arms(plan, subject_count)[subject]
        latent = self.population.draw_subject_rows(subject, arm, stream)
        outputs, time, status = self.draw_outcomes(subject, latent, stream)
        simulated = SimulatedRows(subject, status.astype(np.float64), arm, {OutputKey(model_name): outputs})
        cohort = build_simulated_cohort(plan, simulated, stream)
        return replace(
            cohort, rows=attach_follow_up_times(plan, cohort.rows, ColumnValues.from_values(time), [self.name])
        )

    @override
    def compute_true_values(self, name: str) -> list[float]:
        return list(self.values)

    @override
    def with_assumptions(self, assumptions: Mapping[str, Assume]) -> Self:
        return self.from_assumption(self.plan, self.name, assumptions[self.name])

    @override
    def compute_denominator_fraction(self, name: str) -> float:
        return float(list_used_proportions(self.plan, self.plan.endpoints[name]).sum())

    @override
    def get_rarest_fraction(self, name: str) -> float:
        return fitting.compute_rarest_fraction(self.population, name)
