"""The numbers of rows and subjects in the cohort and in each level of a subgroup."""

import numpy as np

from planlock.designs.registry import get_layout
from planlock.protocol.plan import Plan
from planlock.protocol.subgroup import MISSING_LEVEL
from planlock.results.descriptives import ClassCounts, CohortCounts
from planlock.rows.cohort import Cohort
from planlock.stats.intervals.effective_size import count_subjects
from planlock.stats.statistic import IndexArray


def count_cohort(plan: Plan, cohort: Cohort) -> CohortCounts:
    (counts,) = _count_groups(plan, cohort, np.zeros(len(cohort.rows), np.intp), 1)
    if not (counts.reference and plan.data.is_clustered):
        return counts
    reference = cohort.rows.truth.values
    positive, negative = (count_subjects(cohort.unit[cohort.primary_mask & (reference == value)]) for value in (1, 0))
    return counts.model_copy(update={"reference_subjects": ClassCounts(positive=positive, negative=negative)})


def count_levels(plan: Plan, cohort: Cohort, subgroup_name: str) -> dict[str, CohortCounts]:
    """Return the counts of every planned level, followed by those of the rows without a level if there are any."""
    names = plan.subgroups[subgroup_name].level_names
    missing_counts, *level_counts = _count_groups(plan, cohort, cohort.rows.levels[subgroup_name] + 1, len(names) + 1)
    counts = dict(zip(names, level_counts, strict=True))
    if missing_counts.rows:
        counts[MISSING_LEVEL] = missing_counts
    return counts


def _count_groups(plan: Plan, cohort: Cohort, group: IndexArray, group_count: int) -> list[CohortCounts]:
    """Count the primary analysis set by `group`, which gives each row of the cohort an index below `group_count`."""
    group, reference = group[cohort.primary_mask], cohort.rows.truth.values[cohort.primary_mask]
    subject_counts = row_counts = np.bincount(group, minlength=group_count)
    if plan.data.is_clustered:
        _, first_rows = np.unique(cohort.unit[cohort.primary_mask] * group_count + group, return_index=True)
        subject_counts = np.bincount(group[first_rows], minlength=group_count)
        if get_layout(plan).describer().repeats_reference:
            group, reference = group[first_rows], reference[first_rows]
    class_counts = [np.bincount(group[reference == value], minlength=group_count) for value in (1, 0)]
    has_classes = plan.reference and plan.reference.positive
    return [
        CohortCounts(
            rows=row_count,
            subjects=subject_count,
            reference=ClassCounts(positive=positive, negative=negative) if has_classes else None,
        )
        for row_count, subject_count, positive, negative in np.c_[row_counts, subject_counts, *class_counts].tolist()
    ]
