"""Sample size and synthetic data for parallel arms, with any covariates and randomised clusters."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self, override

import numpy as np

from planlock.designs.hooks.simulate import LayoutSimulator, OutcomeSimulator
from planlock.designs.parallel_arms.sizing import MIN_CLUSTER_COUNT, ClusterPower
from planlock.protocol.allocation import compute_arm_fractions
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.sizing import Assume
from planlock.rows.cohort import Cohort
from planlock.rows.covariates import list_covariates
from planlock.stats.sizing.latent import RandomStream
from planlock.stats.statistic import IndexArray
from planlock.synthetic.assumptions import CannotPlanError
from planlock.synthetic.covariates import add_synthetic_covariates
from planlock.synthetic.generator import StudyGenerator
from planlock.synthetic.size_functions import PowerFunction
from planlock.synthetic.table import SyntheticTable

_DEFAULT_CLUSTER_SIZE = 20
_MIN_REHEARSAL_CLUSTERS_PER_ARM = 10


def _is_cluster_randomised(plan: Plan) -> bool:
    return plan.arms is not None and plan.arms.randomised_by is not None


def _to_drawing_plan(plan: Plan) -> Plan:
    """Return `plan` with each randomised cluster as one subject that has many rows, as the generators draw them."""
    if not (plan.arms and plan.arms.randomised_by):
        return plan
    size = plan.sample_size
    if size.cluster_size is None or size.icc is None:
        raise CannotPlanError("It needs `sample_size.cluster_size` and `icc`.")
    if plan.data.is_clustered:
        raise CannotPlanError("planlock has no model of several rows for each subject within randomised clusters.")
    sizes = {"rows_per_subject": size.cluster_size, "rows_sd": size.cluster_size_sd}
    data = plan.data.model_copy(update={"cluster": plan.arms.randomised_by, "roll_up": None})
    return plan.model_copy(update={"data": data, "sample_size": size.model_copy(update=sizes)})


def _select_compared_arms(plan: Plan, name: str) -> Plan:
    """Return `plan` with only the two arms that endpoint `name` compares, and without the other arms' endpoints."""
    arm = plan.endpoints[name].arm
    if not (plan.arms and arm):
        return plan
    endpoints = {key: endpoint for key, endpoint in plan.endpoints.items() if endpoint.arm in (None, arm)}
    return plan.model_copy(update={"arms": plan.arms.model_copy(update={"test": arm}), "endpoints": endpoints})


@dataclass(frozen=True)
class TrialGenerator(StudyGenerator):
    """Adds covariates to the studies of `outcomes`, whose subjects are the clusters of a cluster-randomised trial."""

    plan: Plan
    outcomes: StudyGenerator

    @override
    def draw_cohort(self, subject_count: int, stream: RandomStream) -> Cohort:
        size = self.plan.sample_size
        if not (size.cluster_size and _is_cluster_randomised(self.plan)):
            return add_synthetic_covariates(self.plan, self.outcomes.draw_cohort(subject_count, stream), stream)
        # `subject_count` is after dropout, which thins the clusters and leaves their number unchanged.
        cluster_count = max(round(subject_count / (1 - size.dropout) / size.cluster_size), MIN_CLUSTER_COUNT)
        cohort = self.outcomes.draw_cohort(cluster_count, stream)
        retained = np.flatnonzero(stream.draw_uniform(len(cohort.unit)) >= size.dropout)
        subject = np.arange(len(retained))
        cohort = replace(
            cohort,
            rows=replace(cohort.rows.take_rows(retained), subject=subject),
            analysed=cohort.analysed[retained],
            unit=subject,
            resampling_unit=np.unique(cohort.unit[retained], return_inverse=True)[1],
        )
        return add_synthetic_covariates(self.plan, cohort, stream)

    @override
    def compute_true_values(self, name: str) -> list[float]:
        return self.outcomes.compute_true_values(name)

    @override
    def with_assumptions(self, assumptions: Mapping[str, Assume]) -> Self:
        return replace(self, outcomes=self.outcomes.with_assumptions(assumptions))

    @override
    def compute_denominator_fraction(self, name: str) -> float:
        return self.outcomes.compute_denominator_fraction(name)

    @override
    def get_rarest_fraction(self, name: str) -> float:
        cluster_size = self.plan.sample_size.cluster_size or 1.0
        return min(self.outcomes.get_rarest_fraction(name), 1 / cluster_size)


def _extend_generator(outcomes: StudyGenerator, plan: Plan) -> StudyGenerator:
    if not (_is_cluster_randomised(plan) or list_covariates(plan)):
        return outcomes
    return TrialGenerator(outcomes.plan.model_copy(update={"data": plan.data}), outcomes)


def _assign_clusters(plan: Plan, subject: IndexArray) -> IndexArray:
    """Return the cluster of each row of a synthetic table. A small table has smaller clusters than planned."""
    subject_count, arm_count = int(subject[-1]) + 1, len(compute_arm_fractions(plan))
    planned_count = round(subject_count / (plan.sample_size.cluster_size or _DEFAULT_CLUSTER_SIZE))
    cluster_count = min(max(planned_count, _MIN_REHEARSAL_CLUSTERS_PER_ARM * arm_count), subject_count)
    return subject * cluster_count // subject_count


class ParallelArmsSimulator(LayoutSimulator):
    @override
    def validate_assumptions(self, simulator: OutcomeSimulator, plan: Plan, name: str) -> None:
        simulator.validate_assumptions(_to_drawing_plan(plan), name)

    @override
    def create_generator(
        self, simulator: OutcomeSimulator, plan: Plan, assumptions: Mapping[str, Assume]
    ) -> StudyGenerator:
        return _extend_generator(simulator.create_generator(_to_drawing_plan(plan), assumptions), plan)

    @override
    def create_endpoint_generator(
        self, simulator: OutcomeSimulator, plan: Plan, name: str, assume: Assume
    ) -> StudyGenerator:
        drawing_plan = _to_drawing_plan(_select_compared_arms(plan, name))
        return _extend_generator(simulator.create_endpoint_generator(drawing_plan, name, assume), plan)

    @override
    def create_power_function(self, plan: Plan, name: str, assume: Assume, level: float) -> PowerFunction | None:
        endpoint = plan.endpoints[name]
        has_variance = endpoint.event or endpoint.metric == "rate" or (endpoint.metric == "mean" and assume.sd)
        has_formula = endpoint.hypothesis and endpoint.hypothesis.estimate_must_reach is None
        if not (_is_cluster_randomised(plan) and endpoint.between and has_variance and has_formula):
            return None
        return ClusterPower(_to_drawing_plan(plan), name, assume, level)

    @override
    def get_enrolled_fraction(self, plan: Plan, endpoint: Endpoint) -> float:
        fractions = compute_arm_fractions(plan)
        return fractions[0] + fractions[-1] if endpoint.between and len(fractions) > 2 else 1.0

    @override
    def assign_arms(self, plan: Plan, subject: IndexArray) -> IndexArray:
        return super().assign_arms(plan, _assign_clusters(plan, subject) if _is_cluster_randomised(plan) else subject)

    @override
    def write_columns(self, table: SyntheticTable) -> None:
        if arms := table.plan.arms:
            table.set_column(arms.column, np.array(arms.names, object)[table.rows.arm])
            if arms.randomised_by:
                clusters = _assign_clusters(table.plan, table.subject)
                table.set_column(arms.randomised_by, [f"synthetic-cluster-{code}" for code in clusters])
