"""Synthetic counts from a negative binomial distribution, with the same exposure in every row."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Self, override

import numpy as np
from scipy import special
from scipy.optimize import brentq

from planlock.designs.hooks.simulate import OutcomeSimulator
from planlock.designs.rates.samples import get_exposure_key
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.sizing import Assume
from planlock.rows.cohort import Cohort
from planlock.rows.rows import ColumnValues
from planlock.stats.sizing.latent import RandomStream
from planlock.stats.statistic import FloatArray, IndexArray
from planlock.synthetic.assumptions import CannotPlanError, NumericColumn, Source, validate_cluster_assumptions
from planlock.synthetic.draw import SimulatedRows, allocate_arms, build_simulated_cohort, draw_cluster_sizes
from planlock.synthetic.generator import StudyGenerator
from planlock.synthetic.table import SyntheticTable

_MAX_COUNT = 100_000
_HERMITE_TERM_COUNT = 60
_REHEARSAL_ASSUMPTION = Assume(value=1.0, versus=1.0, exposure=1.0, dispersion=0.5)


@cache
def _compute_cumulative_probabilities(mean: float, dispersion: float) -> FloatArray:
    """Return P(count <= k) for k from 0, where the variance is mean + dispersion × mean²."""
    counts = np.arange(min(50 + 40 * mean * (1 + dispersion), _MAX_COUNT))
    if not dispersion:
        return np.asarray(special.pdtr(counts, mean))
    return np.asarray(special.betainc(1 / dispersion, counts + 1, 1 / (1 + dispersion * mean)))


@cache
def _solve_latent_correlation(mean: float, dispersion: float, icc: float) -> float:
    """Return the correlation r of two normal scores whose counts have the correlation `icc`.

    By Mehler's formula their covariance is the sum over k of r^k (Σ φ(t) He(k - 1, t))² / k!, for the thresholds t.
    """
    thresholds = special.ndtri(_compute_cumulative_probabilities(mean, dispersion))
    thresholds, orders = thresholds[np.abs(thresholds) < 7], np.arange(1, _HERMITE_TERM_COUNT + 1)
    sums = special.eval_hermitenorm(orders[:, None] - 1, thresholds) @ np.exp(-(thresholds**2) / 2)
    terms = sums**2 / (2 * math.pi * special.factorial(orders) * mean * (1 + dispersion * mean))
    return 1.0 if terms.sum() <= icc else float(brentq(lambda r: terms @ r**orders - icc, 0, 1))


def _draw_counts(
    plan: Plan, assumptions: Mapping[str, Assume], subject: IndexArray, arm: IndexArray, stream: RandomStream
) -> FloatArray:
    """Return the counts in one column. `assumptions` are those of its endpoints, and the first has priority.

    The rows of one `subject` have the planned `icc`, through a normal copula.
    """
    first = next(iter(assumptions.values()))
    rates = np.full(arm.max(initial=0) + len(plan.arms.names if plan.arms else [0]), first.value)
    for name, assume in reversed(list(assumptions.items())):
        endpoint = plan.endpoints[name]
        if plan.arms and endpoint.between:
            rates[list(plan.arms.get_compared_codes(endpoint.arm))] = assume.value, assume.versus or assume.value
    counts, uniforms = np.zeros(len(arm)), stream.draw_uniform(len(arm))
    icc = plan.sample_size.icc if plan.data.is_clustered else None
    shared_scores = stream.draw_normal(int(subject[-1]) + 1)[subject] if icc else np.zeros(len(arm))
    for code in np.unique(arm):
        is_in_arm, distribution = arm == code, (rates[code] * (first.exposure or 1.0), first.dispersion or 0.0)
        if icc:
            correlation = _solve_latent_correlation(*distribution, icc)
            row_scores = math.sqrt(1 - correlation) * special.ndtri(uniforms[is_in_arm])
            uniforms[is_in_arm] = special.ndtr(math.sqrt(correlation) * shared_scores[is_in_arm] + row_scores)
        counts[is_in_arm] = np.searchsorted(_compute_cumulative_probabilities(*distribution), uniforms[is_in_arm])
    return counts


@dataclass(frozen=True)
class RatesGenerator(StudyGenerator):
    plan: Plan
    assumptions: Mapping[str, Assume]

    @override
    def draw_cohort(self, subject_count: int, stream: RandomStream) -> Cohort:
        subject = np.arange(subject_count).repeat(draw_cluster_sizes(self.plan, subject_count, stream))
        arm = allocate_arms(self.plan, subject_count)[subject]
        counts: dict[Source, FloatArray] = {}
        exposures: dict[str, ColumnValues] = {}
        for name, assume in self.assumptions.items():
            endpoint = self.plan.endpoints[name]
            if (source := NumericColumn(str(endpoint.column))) not in counts:
                shared = _select_column_assumptions(self.plan, self.assumptions, endpoint)
                counts[source] = _draw_counts(self.plan, shared, subject, arm, stream)
            exposure = ColumnValues.from_values(np.full(len(subject), assume.exposure))
            exposures.setdefault(get_exposure_key(endpoint), exposure)
        tested_plan = self.plan.model_copy(
            update={"endpoints": {name: self.plan.endpoints[name] for name in self.assumptions}}
        )
        rows = SimulatedRows(subject, np.zeros(len(subject)), arm, counts)
        cohort = build_simulated_cohort(tested_plan, rows, stream)
        return replace(cohort, rows=replace(cohort.rows, design_data=exposures))

    @override
    def compute_true_values(self, name: str) -> list[float]:
        return list(self.assumptions[name].side_values)

    @override
    def with_assumptions(self, assumptions: Mapping[str, Assume]) -> Self:
        if any(assume.value <= 0 for assume in assumptions.values()):
            raise CannotPlanError("A rate must be above zero.")
        # Endpoints on the same rows move with the one that is moved.
        moved = {_get_rows_key(self.plan.endpoints[name]): assume for name, assume in assumptions.items()}
        updated = {
            name: moved.get(_get_rows_key(self.plan.endpoints[name]), assume)
            for name, assume in self.assumptions.items()
        }
        return replace(self, assumptions=updated)

    @override
    def get_rarest_fraction(self, name: str) -> float:
        assume = self.assumptions[name]
        return min(assume.value * (assume.exposure or 1.0), 0.5)


def _get_rows_key(endpoint: Endpoint) -> object:
    return endpoint.column, endpoint.between, endpoint.arm


def _select_column_assumptions(plan: Plan, assumptions: Mapping[str, Assume], endpoint: Endpoint) -> dict[str, Assume]:
    return {name: assume for name, assume in assumptions.items() if plan.endpoints[name].column == endpoint.column}


class RatesSimulator(OutcomeSimulator):
    @override
    def validate_assumptions(self, plan: Plan, name: str) -> None:
        assume = plan.endpoints[name].assume
        if not assume:
            raise CannotPlanError("It has no `assume`.")
        if assume.exposure is None or assume.dispersion is None:
            raise CannotPlanError("It needs `exposure` and `dispersion` in `assume`.")
        validate_cluster_assumptions(plan)

    @override
    def create_generator(self, plan: Plan, assumptions: Mapping[str, Assume]) -> StudyGenerator:
        return RatesGenerator(plan, assumptions)

    @override
    def write_endpoint(self, table: SyntheticTable, endpoint: Endpoint) -> None:
        plan, row_count = table.plan, len(table.subject)
        assumptions = {name: other.assume or _REHEARSAL_ASSUMPTION for name, other in plan.endpoints.items()}
        shared = _select_column_assumptions(plan, assumptions, endpoint)
        counts = _draw_counts(plan, shared, table.subject, table.rows.arm, table.stream)
        column, exposure_column = str(endpoint.column), str(endpoint.exposure)
        # An exposure that another endpoint summarises keeps that endpoint's distribution.
        exposure = table.rows.outputs.get(NumericColumn(exposure_column))
        if exposure is None:
            exposure = np.full(row_count, next(iter(shared.values())).exposure or 1.0)
        table.write_output(column, table.format_numbers(column, counts))
        table.set_column(exposure_column, table.format_numbers(exposure_column, exposure))
