"""Model outputs as a metric reads them, with missing and indeterminate outputs imputed as the plan specifies."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planlock.catalogue.specs import InputKind
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan
from planlock.protocol.policies import Policies
from planlock.rows.cohort import Cohort
from planlock.rows.rows import ColumnValues, OutputKey
from planlock.stats.statistic import BoolArray, Sample

UNIT_RANGE = (0.0, 1.0)


def impute_outputs(
    column: ColumnValues,
    model: Model | None,
    input_kind: InputKind,
    policies: Policies,
    worst_is_high: BoolArray,
    bounds: tuple[float, float] = UNIT_RANGE,
) -> NDArray[Any]:
    """Return one value for each row of `column`: booleans for results and events, otherwise floats.

    Scores are oriented so that higher is more positive. A missing or indeterminate output takes the upper or the
    lower end of `bounds`, as `policies` specify. Under worst-case imputation it takes the upper end in the rows where
    `worst_is_high` is true. A score has no bounds, so the ends lie just outside the observed range.
    """
    values = column.values
    imputed_high = np.zeros(len(values), np.bool_)
    if not column.present.all():
        for row_mask, policy in ((column.missing, policies.missing), (column.indeterminate, policies.indeterminate)):
            imputed_high |= row_mask & (worst_is_high if policy == "worst_case" else policy == "positive")
        if column.partial_maximum is not None:
            # A row imputed low leaves a rolled-up subject with the most positive of its other rows.
            values = np.where(imputed_high, np.nan, column.partial_maximum)
    present = ~np.isnan(values)
    if model:
        values = values * model.sign
        if input_kind == "call" and model.threshold is not None:
            values = (values >= model.sign * model.threshold).astype(np.float64)
    if not present.all():
        if input_kind == "score":
            observed = values[present]
            bounds = np.nextafter(observed.min(initial=0), -np.inf), np.nextafter(observed.max(initial=0), np.inf)
        values = np.where(present, values, np.where(imputed_high, bounds[1], bounds[0]))
    return values == 1 if input_kind in ("call", "event") else values


def build_model_sample(
    plan: Plan, cohort: Cohort, name: str, input_kind: InputKind, measure: str | None = None
) -> Sample:
    """Return the analysed rows of model `name`, as an endpoint on that model alone reads them.

    `unit` is the subject, also in a weighted sample, so that disclosure control can count subjects.
    """
    column = cohort.rows.outputs[OutputKey(name, measure)]
    policies = Policies.from_data_section(plan.data)
    reference = cohort.rows.truth
    is_classifier = input_kind in ("call", "score", "probability")
    row_mask = cohort.analysed & (column.get_usable_mask(policies) if is_classifier else column.present)
    if input_kind != "measure":
        row_mask &= reference.present
    output = impute_outputs(column, plan.models[name], input_kind, policies, reference.values != 1)
    truth = reference.values if input_kind == "value" else reference.values == 1
    sample = Sample(truth=truth[row_mask], output=output[row_mask], unit=cohort.unit[row_mask])
    return replace(sample, sampling_weight=cohort.design.weight[row_mask]) if cohort.design else sample
