"""The mean, standard deviation and quartiles of the numeric columns that define subgroups."""

import numpy as np

from planlock.cohort.roll_up import compute_subject_means
from planlock.protocol.plan import Plan
from planlock.results.descriptives import Covariate, NumericSummary
from planlock.rows.cohort import Cohort
from planlock.rows.summaries import summarize_values
from planlock.stats.statistic import BoolArray, FloatArray, IndexArray


def describe_covariate(plan: Plan, cohort: Cohort, column: str, row_masks: dict[str, BoolArray]) -> Covariate:
    """Summarise `column` in the primary analysis set and in each of `row_masks`."""
    values = cohort.rows.covariates[column]
    subject = cohort.unit if plan.data.is_clustered else None
    return summarize_groups(values, subject, cohort.primary_mask & ~np.isnan(values), row_masks)


def get_class_masks(plan: Plan, cohort: Cohort) -> dict[str, BoolArray]:
    """Return the reference-positive and the reference-negative rows, or nothing unless the reference is binary."""
    if not (plan.reference and plan.reference.positive):
        return {}
    return {"positive": cohort.rows.truth.values == 1, "negative": cohort.rows.truth.values == 0}


def summarize_groups(
    values: FloatArray, subject: IndexArray | None, has_value: BoolArray, row_masks: dict[str, BoolArray]
) -> Covariate:
    """Summarise `values[has_value]` overall and in each of `row_masks`, after averaging within any `subject` code."""

    def summarize_rows(row_mask: BoolArray) -> NumericSummary | None:
        if subject is not None and row_mask.any():
            return summarize_values(compute_subject_means(values[row_mask], subject[row_mask]))
        return summarize_values(values[row_mask])

    groups = {name: has_value & row_mask for name, row_mask in row_masks.items()}
    summaries = {name: summarize_rows(row_mask) for name, row_mask in groups.items() if row_mask.any()}
    ungrouped = has_value & ~np.logical_or.reduce(list(groups.values()), initial=False)
    # The mean of one group follows from those of the cohort and the others, so all groups are published or none.
    if not all(summaries.values()) or (summaries and ungrouped.any() and not summarize_rows(ungrouped)):
        summaries = {}
    published = {name: summary for name, summary in summaries.items() if summary}
    return Covariate(cohort=summarize_rows(has_value), groups=published)
