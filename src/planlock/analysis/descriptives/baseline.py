"""The baseline table: the columns that `baseline` lists, counted by subject in the primary analysis set."""

from collections.abc import Mapping

import numpy as np

from planlock.analysis.descriptives.covariates import summarize_groups
from planlock.protocol.plan import Plan
from planlock.protocol.subgroup import MISSING_LEVEL
from planlock.results.baseline import Baseline, Characteristic, SubjectCounts
from planlock.rows.cohort import Cohort
from planlock.rows.ordering import compute_run_codes
from planlock.stats.intervals.effective_size import count_subjects
from planlock.stats.statistic import BoolArray


def describe_baseline(plan: Plan, cohort: Cohort, group_masks: Mapping[str, BoolArray]) -> Baseline | None:
    """Return the table for the whole set and for each of `group_masks`, which select rows of `cohort`.

    It reads the rows before any roll-up, so a subject counts in each level that one of its rows has.
    """
    if not plan.baseline:
        return None
    rows = cohort.rows if cohort.source_rows is None else cohort.source_rows
    subject = compute_run_codes([rows.subject])
    cohort_index = np.arange(len(rows)) if cohort.source_rows is None else subject
    included_mask = cohort.primary_mask[cohort_index]
    row_masks = {name: group_mask[cohort_index] for name, group_mask in group_masks.items()}

    def count_by_group(row_mask: BoolArray) -> SubjectCounts:
        selected = row_mask & included_mask
        groups = {name: count_subjects(subject[selected & group_mask]) for name, group_mask in row_masks.items()}
        return SubjectCounts(total=count_subjects(subject[selected]), groups=groups)

    characteristics = {}
    for name, grouping in plan.baseline.items():
        values = rows.baseline[name]
        has_value = included_mask & ~np.isnan(values)
        levels = {level: count_by_group(values == code) for code, level in enumerate(grouping.column_levels)}
        missing_counts = count_by_group(~np.isin(subject, subject[has_value]))
        if missing_counts.total:
            levels[MISSING_LEVEL] = missing_counts
        summary = None
        if not grouping.column_levels:
            summary = summarize_groups(values, subject if plan.data.cluster else None, has_value, row_masks)
        characteristics[name] = Characteristic(levels=levels, summary=summary)
    return Baseline(subjects=count_by_group(included_mask), characteristics=characteristics)
