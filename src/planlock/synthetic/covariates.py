"""Synthetic covariates and strata. They are independent of the outcomes, so adjustment gains no precision."""

from dataclasses import replace

import numpy as np

from planlock.protocol.plan import Plan
from planlock.rows.cohort import Cohort
from planlock.rows.covariates import list_covariates
from planlock.rows.rows import ColumnValues
from planlock.stats.sizing.latent import RandomStream
from planlock.synthetic.table import SyntheticTable


def add_synthetic_covariates(plan: Plan, cohort: Cohort, stream: RandomStream) -> Cohort:
    """Return `cohort` with a uniform number or one of two levels for each subject, in every covariate of `plan`."""
    design_data = dict(cohort.rows.design_data)
    for covariate in list_covariates(plan):
        uniforms = stream.draw_uniform(int(cohort.unit.max(initial=0)) + 1)[cohort.unit]
        design_data[covariate.key] = ColumnValues.from_values(uniforms if covariate.is_numeric else np.round(uniforms))
    return replace(cohort, rows=replace(cohort.rows, design_data=design_data))


def write_covariate_columns(table: SyntheticTable) -> None:
    """Write the covariates and strata that no other part of the plan has written."""
    for covariate in sorted(list_covariates(table.plan), key=lambda covariate: not covariate.is_numeric):
        if covariate.is_numeric:
            cells = table.format_numbers(covariate.column, table.draw_subject_uniforms())
        else:
            cells = table.choose_values({"1": 1, "2": 1})
        table.set_column(covariate.column, cells)
