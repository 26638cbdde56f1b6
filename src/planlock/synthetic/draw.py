"""Draws one synthetic study from a `Population`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from planlock.protocol.allocation import compute_arm_fractions
from planlock.protocol.plan import Plan
from planlock.results.flow import Flow
from planlock.rows.cohort import Cohort
from planlock.rows.rows import ColumnValues, OutputKey, Rows
from planlock.stats.sizing.distributions import interpolate_quantiles
from planlock.stats.sizing.latent import RandomStream
from planlock.stats.statistic import FloatArray, IndexArray
from planlock.synthetic.assumptions import Event, NumericColumn, Source, list_endpoint_sides
from planlock.synthetic.fitting import get_positive_cutoff, get_prevalence
from planlock.synthetic.population import Population
from planlock.synthetic.sampling import add_sampling_design

# No decision depends on the participant flow.
_NO_FLOW = Flow(read=0, analysed=0, subjects_read=0, subjects_analysed=0, steps=())


@dataclass(frozen=True)
class SimulatedRows:
    """Rows in the order of their subjects."""

    subject: IndexArray
    truth: FloatArray
    arm: IndexArray
    outputs: Mapping[Source, FloatArray]
    """The values that a table would hold, with positive results and events as 1 and the others as 0."""


@dataclass(frozen=True)
class LatentRows:
    """Rows whose outputs are still standard normal values."""

    subject: IndexArray
    truth: FloatArray
    arm: IndexArray
    table_index: IndexArray
    """The index of the quantile table of each row's arm and class."""
    latent: FloatArray
    """Shape (outputs, rows)."""

    def to_simulated_rows(self, population: Population) -> SimulatedRows:
        outputs = {
            source: _convert_to_recorded_values(
                population.plan, source, interpolate_quantiles(tables, self.table_index, values), self.truth
            )
            for (source, tables), values in zip(population.tables.items(), self.latent, strict=True)
        }
        return SimulatedRows(self.subject, self.truth, self.arm, outputs)


def draw_latent_study(
    population: Population, subject_count: int, stream: RandomStream, only_class: int | None = None
) -> LatentRows:
    """Return the rows of `subject_count` subjects, all of class `only_class` if given."""
    plan = population.plan
    class_codes = (
        draw_classes(plan, subject_count, stream) if only_class is None else np.full(subject_count, only_class, np.intp)
    )
    subject = np.arange(subject_count).repeat(draw_cluster_sizes(plan, subject_count, stream))
    arm = allocate_arms(plan, subject_count)[subject]
    return draw_latent_rows(population, subject, class_codes[subject], arm, stream)


def draw_classes(plan: Plan, count: int, stream: RandomStream) -> IndexArray:
    """Return `count` reference classes, 1 for positive. In an enriched study the number of positives is fixed."""
    uniforms, prevalence = stream.draw_uniform(count), get_prevalence(plan)
    positive = (
        np.argsort(uniforms) < round(count * prevalence) if plan.sample_size.enriched_to else uniforms < prevalence
    )
    return np.asarray(positive, np.intp)


def allocate_arms(plan: Plan, subject_count: int) -> IndexArray:
    """Return each subject's arm in the planned allocation ratio, as blocked randomisation gives."""
    fractions = compute_arm_fractions(plan)
    if len(fractions) == 1:
        return np.zeros(subject_count, np.intp)
    test_arm_count = len(fractions) - 1
    tested_counts = np.ceil(np.arange(subject_count + 1) * (fractions[0] * test_arm_count)).astype(np.intp)
    return np.where(np.diff(tested_counts) > 0, tested_counts[:-1] % test_arm_count, test_arm_count)


def draw_latent_rows(
    population: Population, subject: IndexArray, class_codes: IndexArray, arm: IndexArray, stream: RandomStream
) -> LatentRows:
    """Draw the latent outputs of rows with the given `subject`, `class_codes` and `arm`."""
    plan, latent = population.plan, _draw_correlated_normals(population, class_codes, stream)
    if population.within.any():
        first_rows = subject.searchsorted(np.arange(subject[-1] + 1))
        shared = _draw_correlated_normals(population, class_codes[first_rows], stream)
        shared_loading, own_loading = np.sqrt([population.within.T, 1 - population.within.T]).take(class_codes, axis=2)
        latent = shared_loading * shared.take(subject, axis=1) + own_loading * latent
    truth = class_codes.astype(np.float64)
    if plan.reference and plan.reference.value:
        truth = 50 + 10 * stream.draw_normal(subject[-1] + 1)[subject]
    return LatentRows(subject, truth, arm, 2 * arm + class_codes, latent)


def draw_cluster_sizes(plan: Plan, subject_count: int, stream: RandomStream) -> IndexArray | int:
    """Return each subject's row count: 1 plus a gamma variate, rounded at random so that the mean is preserved."""
    size = plan.sample_size
    extra_mean = (size.rows_per_subject or 2.0) - 1
    if not (plan.data.is_clustered and extra_mean):
        return 1
    extra_rows: FloatArray | float = extra_mean
    if size.rows_sd:
        extra_rows = (
            special.gammaincinv((extra_mean / size.rows_sd) ** 2, stream.draw_uniform(subject_count))
            * size.rows_sd**2
            / extra_mean
        )
    return (1 + extra_rows + stream.draw_uniform(subject_count)).astype(np.intp)


def _draw_correlated_normals(population: Population, class_codes: IndexArray, stream: RandomStream) -> FloatArray:
    """Return latent normal values of shape (outputs, rows)."""
    count = len(population.tables)
    independent: FloatArray = stream.draw_normal(count * len(class_codes)).reshape(count, len(class_codes))
    if count == 1:
        return independent
    negatives, positives = np.einsum("cij,jr->cir", population.mixing, independent)
    return np.asarray(np.where(class_codes, positives, negatives))


def _convert_to_recorded_values(plan: Plan, source: Source, values: FloatArray, truth: FloatArray) -> FloatArray:
    if isinstance(source, NumericColumn):
        return values
    if isinstance(source, Event) or (model := plan.models[source.model]).label:
        return (values >= get_positive_cutoff(plan, source)).astype(np.float64)
    return truth + values if model.value else model.sign * values


def get_level_proportions(plan: Plan, subgroup: str) -> FloatArray:
    proportions = plan.sample_size.shares.get(subgroup, {})
    weights = np.array([proportions.get(level, 1.0) for level in plan.subgroups[subgroup].level_names])
    return np.asarray(weights / weights.sum())


def assign_levels(plan: Plan, subgroup: str, uniform: FloatArray) -> IndexArray:
    """Return the level of `subgroup` that each value of `uniform` selects."""
    return np.searchsorted(get_level_proportions(plan, subgroup).cumsum()[:-1], uniform)


def build_simulated_cohort(plan: Plan, simulated: SimulatedRows, stream: RandomStream) -> Cohort:
    """Return `simulated` as a cohort. Subgroup levels and `where` membership are independent of the outputs."""
    return build_simulated_cohorts(plan, [simulated], stream)[0]


def build_simulated_cohorts(plan: Plan, variants: Sequence[SimulatedRows], stream: RandomStream) -> list[Cohort]:
    """Return `build_simulated_cohort` of each of `variants`, which have the same subjects, from the same draws."""
    subject = variants[0].subject
    subject_count = int(subject.max(initial=-1)) + 1
    filters = dict.fromkeys(repr(endpoint.where) for endpoint in plan.endpoints.values() if endpoint.where)
    ranks = {where: stream.draw_uniform(subject_count)[subject] for where in filters}
    where_masks = {
        name: ranks[repr(endpoint.where)] < (endpoint.assume.share or 1)
        for name, endpoint in plan.endpoints.items()
        if endpoint.where and endpoint.assume
    }
    levels = {name: assign_levels(plan, name, stream.draw_uniform(subject_count))[subject] for name in plan.subgroups}
    cohorts = []
    for simulated in stream.iter_replays(variants):
        columns = {source: ColumnValues.from_values(values) for source, values in simulated.outputs.items()}
        rows = Rows(
            subject=subject,
            truth=ColumnValues.from_values(simulated.truth),
            outputs={source: column for source, column in columns.items() if isinstance(source, OutputKey)},
            arm=simulated.arm,
            endpoint_values={
                name: columns[source]
                for name, endpoint in plan.endpoints.items()
                if (endpoint.event or endpoint.column) and (source := list_endpoint_sides(endpoint)[0][0]) in columns
            },
            where=where_masks,
            levels=levels,
        )
        cohort = Cohort(_NO_FLOW, rows, np.ones(len(subject), np.bool_), subject)
        cohorts.append(add_sampling_design(plan, cohort, stream))
    return cohorts


def with_placeholder_thresholds(plan: Plan) -> Plan:
    """Return `plan` with 0.5 for each threshold that a rule chooses. Synthetic scores follow the threshold."""
    models = {
        name: model.model_copy(update={"operating_point": point.model_copy(update={"threshold": 0.5})})
        for name, model in plan.models.items()
        if (point := model.operating_point) and point.rule
    }
    return plan.model_copy(update={"models": plan.models | models})


def build_simulation_plan(plan: Plan) -> Plan:
    """Return `plan` with every threshold set and the minimum number of resamples."""
    bootstrap = plan.bootstrap.model_copy(update={"resamples": 1000})
    return with_placeholder_thresholds(plan).model_copy(update={"bootstrap": bootstrap})
