"""Samples of a time-to-event outcome: the status as `truth`, with the time and any covariates in `columns`."""

from dataclasses import replace
from typing import override

import numpy as np

from planlock.designs.binary.samples import impute_against_reference
from planlock.designs.hooks.samples import OutcomeSampler, SampleRequest
from planlock.designs.survival.load import get_follow_up_times
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan
from planlock.rows.rows import ColumnValues, OutputKey, Rows
from planlock.stats.metrics.bands import assign_bands
from planlock.stats.statistic import BoolArray, Sample
from planlock.stats.survival.censoring import EVENT, TIME_COLUMN


def select_horizon(output: ColumnValues, model: Model, horizon: float | None) -> ColumnValues:
    """Return the model's risk at `horizon`, or `output` itself if the model has one column."""
    if output.probabilities is None or horizon is None:
        return output
    return ColumnValues(output.probabilities[:, list(model.risk_columns).index(horizon)], output.indeterminate)


def build_band_masks(plan: Plan, rows: Rows, model_name: str, horizon: float | None) -> dict[str, BoolArray]:
    """Return the rows in each risk band of the model, by name. A row without an output is in none."""
    model = plan.models[model_name]
    assert model.bands
    output = select_horizon(rows.outputs[OutputKey(model_name)], model, horizon)
    band = assign_bands(output.values, model.bands.cuts)
    return {name: output.present & (band == index) for index, name in enumerate(model.bands.names)}


class SurvivalSampler(OutcomeSampler):
    @override
    def split_rows(self, plan: Plan, rows: Rows, endpoint: Endpoint, row_mask: BoolArray) -> list[BoolArray]:
        names = endpoint.bands or ((endpoint.band,) if endpoint.band else ())
        if not names:
            return [row_mask]
        masks = build_band_masks(plan, rows, str(endpoint.model), endpoint.horizon)
        return [row_mask & masks[name] for name in names]

    @override
    def build_sample(self, request: SampleRequest) -> Sample:
        rows, endpoint = request.cohort.rows, request.endpoint
        status, time = np.nan_to_num(rows.truth.values).astype(np.int8), get_follow_up_times(rows)
        output = time
        if request.model and endpoint.spec.input_kind != "follow_up":
            is_case = (status == EVENT) & (time <= (endpoint.horizon or np.inf))
            column = select_horizon(request.column, request.model, endpoint.horizon)
            output = impute_against_reference(request, column, is_case)
        columns = frozendict({TIME_COLUMN: time[request.row_mask]})
        return replace(request.select_sample(status, output), columns=columns)
