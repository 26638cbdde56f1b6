"""Random detection studies from the model in `population`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, override

import numpy as np
from scipy import special

from planlock.designs.detection.population import FrocModel, Source, fit_models, list_sources
from planlock.designs.detection.values import LesionValues, MarkValues
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan
from planlock.protocol.sizing import Assume
from planlock.rows.cohort import Cohort
from planlock.rows.rows import CONTROL_ARM, TEST_ARM, ColumnValues, OutputKey
from planlock.stats.detection.matching import FALSE_POSITIVE
from planlock.stats.ragged import RaggedArray
from planlock.stats.sizing.latent import RandomStream
from planlock.stats.statistic import BoolArray, FloatArray, IndexArray
from planlock.synthetic.assumptions import CannotPlanError
from planlock.synthetic.draw import (
    SimulatedRows,
    allocate_arms,
    assign_levels,
    build_simulated_cohort,
    draw_classes,
    draw_cluster_sizes,
)
from planlock.synthetic.fitting import get_prevalence
from planlock.synthetic.generator import StudyGenerator

_DEFAULT_LESIONS_PER_CASE = 1.5
_DEFAULT_CORRELATION = 0.5


def _draw_poisson_rows(means: FloatArray, stream: RandomStream) -> IndexArray:
    """Return the ascending row index of each event, where row i has a Poisson number of events with `means[i]`."""
    ends = np.cumsum(means)
    total = float(means.sum())
    times = np.cumsum(-np.log(stream.draw_uniform(math.ceil(total + 8 * math.sqrt(total) + 16))))
    return np.asarray(ends.searchsorted(times[times < ends[-1]]))


def draw_lesions(plan: Plan, has_lesion: BoolArray, stream: RandomStream) -> RaggedArray:
    """Return each case's lesions, numbered from 0. A case with any has one plus a Poisson number."""
    extra_mean = (plan.sample_size.lesions_per_case or _DEFAULT_LESIONS_PER_CASE) - 1
    counts = has_lesion + np.bincount(
        _draw_poisson_rows(np.where(has_lesion, extra_mean, 0.0), stream), minlength=len(has_lesion)
    )
    return RaggedArray(counts, np.arange(counts.sum()))


def attach_lesions(
    plan: Plan, cohort: Cohort, truth: LesionValues, outputs: Mapping[OutputKey, ColumnValues], stream: RandomStream
) -> Cohort:
    """Return `cohort` with these lesions and marks, and with each lesion in a random level of each lesion subgroup."""
    lesions = truth.lesions
    lesion_count = int(lesions.values.max(initial=-1)) + 1
    child_levels = {
        name: replace(lesions, values=assign_levels(plan, name, stream.draw_uniform(lesion_count))[lesions.values])
        for name, subgroup in plan.subgroups.items()
        if subgroup.table
    }
    levels = {name: codes for name, codes in cohort.rows.levels.items() if name not in child_levels}
    rows = replace(cohort.rows, truth=truth, outputs=outputs, levels=levels, child_levels=child_levels)
    return replace(cohort, rows=rows)


@dataclass(frozen=True)
class DetectionGenerator(StudyGenerator):
    plan: Plan
    assumptions: Mapping[str, Assume]
    models: Mapping[Source, FrocModel]

    @classmethod
    def from_assumptions(cls, plan: Plan, assumptions: Mapping[str, Assume]) -> Self:
        return cls(plan, assumptions, fit_models(plan, assumptions))

    @cached_property
    def _correlation(self) -> float:
        """The latent correlation of two readings of a lesion, and the proportion of false positives they share."""
        correlations = [assume.correlation for assume in self.assumptions.values() if assume.correlation is not None]
        return min(correlations, default=_DEFAULT_CORRELATION)

    @override
    def compute_true_values(self, name: str) -> list[float]:
        endpoint = self.plan.endpoints[name]
        return [self.models[source].compute_true_value(endpoint) for source in list_sources(endpoint)]

    @override
    def with_assumptions(self, assumptions: Mapping[str, Assume]) -> Self:
        combined = {**self.assumptions, **assumptions}
        try:
            models = fit_models(self.plan, combined)
        except CannotPlanError:
            # All endpoints of a model lie on one curve, so the others may have to move too.
            models = fit_models(self.plan, assumptions)
        return replace(self, assumptions=combined, models=models)

    @override
    def compute_denominator_fraction(self, name: str) -> float:
        return get_prevalence(self.plan) if self.plan.endpoints[name].metric == "lesion_sensitivity" else 1.0

    @override
    def is_nearly_linear(self, name: str) -> bool:
        return not self.plan.get_method(self.plan.endpoints[name]).uses_resamples

    @override
    def draw_cohort(self, subject_count: int, stream: RandomStream) -> Cohort:
        plan = self.plan
        subject = np.repeat(np.arange(subject_count), draw_cluster_sizes(plan, subject_count, stream))
        has_lesion = draw_classes(plan, subject_count, stream)[subject]
        simulated = SimulatedRows(
            subject, has_lesion.astype(np.float64), allocate_arms(plan, subject_count)[subject], {}
        )
        truth, outputs = self.draw_detections(simulated, np.arange(len(subject)), stream)
        return attach_lesions(plan, build_simulated_cohort(plan, simulated, stream), truth, outputs, stream)

    def draw_detections(
        self, rows: SimulatedRows, case: IndexArray, stream: RandomStream
    ) -> tuple[LesionValues, dict[OutputKey, MarkValues]]:
        """Return the lesions and each model's marks. `case` numbers the rows' cases, which the reads of one share."""
        size, first_rows = self.plan.sample_size, np.unique(case, return_index=True)[1]
        lesions = draw_lesions(self.plan, rows.truth[first_rows] == 1, stream).take_rows(case)
        lesion_rows, subject_count = lesions.row_indices, int(rows.subject[-1]) + 1

        def draw_lesion_normals(group: IndexArray, lesion_indices: IndexArray) -> FloatArray:
            group_effects = stream.draw_normal(int(group[-1]) + 1)[group[lesion_rows]]
            lesion_effects = stream.draw_normal(len(lesion_rows))[lesion_indices]
            return math.sqrt(size.icc or 0) * group_effects + math.sqrt(1 - (size.icc or 0)) * lesion_effects

        intensity, dispersion = np.ones(len(case)), next(iter(self.models.values())).dispersion
        if dispersion:
            intensity = (
                dispersion * special.gammaincinv(1 / dispersion, stream.draw_uniform(subject_count))[rows.subject]
            )
        max_level, shared = max(model.max_level for model in self.models.values()), self._correlation
        shared_normals = draw_lesion_normals(rows.subject, lesions.values)
        shared_levels = draw_false_positives(intensity[first_rows] * shared, max_level, stream).take_rows(case)
        outputs = {}
        for name in dict.fromkeys(name for name, _ in self.models):
            own_group = np.arange(len(case)) if self.plan.data.reader else rows.subject
            own_normals = draw_lesion_normals(own_group, np.arange(len(lesion_rows)))
            normals = math.sqrt(shared) * shared_normals + math.sqrt(1 - shared) * own_normals
            own_levels = draw_false_positives(intensity * (1 - shared), max_level, stream)
            outputs[OutputKey(name)] = self._build_marks(
                name, rows.arm, replace(lesions, values=normals), shared_levels, own_levels
            )
        return LesionValues.from_lesions(lesions), outputs

    def _build_marks(
        self, name: str, arm: IndexArray, lesion_normals: RaggedArray, *false_positive_levels: RaggedArray
    ) -> MarkValues:
        def get_row_parameter(field_name: str) -> FloatArray:
            return np.array([getattr(self.models[name, code], field_name) for code in (TEST_ARM, CONTROL_ARM)])[arm]

        lesion_rows = lesion_normals.row_indices
        location, spread = (get_row_parameter(field_name)[lesion_rows] for field_name in ("location", "spread"))
        levels = np.concatenate(
            [np.exp(location + spread * lesion_normals.values), *(part.values for part in false_positive_levels)]
        )
        row_indices = np.concatenate([lesion_rows, *(part.row_indices for part in false_positive_levels)])
        assignments = np.append(lesion_normals.positions, np.full(len(levels) - len(lesion_rows), FALSE_POSITIVE))
        kept = np.flatnonzero(levels <= get_row_parameter("max_level")[row_indices])
        scores = convert_to_scores(
            self.plan.models[name], (levels / get_row_parameter("operating_level")[row_indices])[kept]
        )
        return MarkValues.from_marks(row_indices[kept], scores, assignments[kept], kept, np.zeros(len(arm), np.bool_))


def draw_false_positives(intensity: FloatArray, max_level: float, stream: RandomStream) -> RaggedArray:
    """Return the levels of each row's false positives."""
    row_indices = _draw_poisson_rows(intensity * max_level, stream)
    return RaggedArray(
        np.bincount(row_indices, minlength=len(intensity)), max_level * stream.draw_uniform(len(row_indices))
    )


def convert_to_scores(model: Model, relative_levels: FloatArray) -> FloatArray:
    """Return oriented scores that fall with the level, and equal the threshold at a relative level of 1."""
    threshold = 0.5 if model.threshold is None else model.sign * model.threshold
    return np.asarray(threshold + (abs(threshold) or 1) * (2 / (1 + np.sqrt(relative_levels)) - 1))
