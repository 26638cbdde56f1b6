"""The columns of `adjust` and `stratify`: read from the table, and encoded as the arrays of a `Sample`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.scalars import normalize_label
from planlock.rows.groups import validate_constant_within_groups
from planlock.rows.rows import ColumnValues, Rows
from planlock.stats.statistic import BoolArray, FloatArray, IndexArray, Sample
from planlock.stats.trials.columns import COVARIATES_COLUMN, STRATUM_COLUMN
lazy from planlock.rows.context import LoadContext
lazy from planlock.tables.table import UNLISTED, Table

MAX_CATEGORY_COUNT = 200
"""The most levels of a categorical covariate. Each is a column of a dense design matrix."""


class Covariate(NamedTuple):
    column: str
    is_numeric: bool

    @property
    def key(self) -> str:
        """Its key in `Rows.design_data`, and its column in the line listing."""
        return f"{'covariate' if self.is_numeric else 'category'}.{self.column}"

    def get_values(self, rows: Rows) -> FloatArray:
        """Return the numbers or the level codes, with NaN for a missing cell."""
        column = rows.design_data[self.key]
        assert isinstance(column, ColumnValues)
        return column.values


def iter_covariates(endpoint: Endpoint) -> Iterator[Covariate]:
    """Yield the columns of `endpoint.adjust` and then those of `endpoint.stratify`."""
    adjust = endpoint.adjust
    yield from (Covariate(column, is_numeric=True) for column in (adjust.numeric if adjust else ()))
    for column in (*(adjust.categorical if adjust else ()), *endpoint.stratify):
        yield Covariate(column, is_numeric=False)


def list_covariates(plan: Plan) -> list[Covariate]:
    """Return the covariates and strata of all endpoints, each once."""
    return sorted({covariate for endpoint in plan.endpoints.values() for covariate in iter_covariates(endpoint)})


def add_covariate_data(context: LoadContext, rows: Rows) -> Rows:
    """Return `rows` with the covariates and strata of every endpoint. Cell errors are recorded on `context.table`."""
    plan, table = context.plan, context.table
    design_data = dict(rows.design_data)
    for name, endpoint in plan.endpoints.items():
        for covariate in iter_covariates(endpoint):
            column, adjust = covariate.column, endpoint.adjust
            values = table.parse_numbers(column) if covariate.is_numeric else _read_category_codes(table, column)
            design_data[covariate.key] = ColumnValues.from_values(values)
            if plan.data.roll_up:
                message = "differs from the subject's first row, so the rows cannot be rolled up."
                cells = [(column, np.nan_to_num(values, nan=np.inf))]
                validate_constant_within_groups(table, rows.subject, cells, message, "Give them one baseline value.")
            if not (adjust and column in adjust.columns):
                continue
            if adjust.on_missing == "refuse":
                hint = f"Fill it in, or set `on_missing: impute` under `endpoints.{name}.adjust`."
                missing_mask = np.isnan(values) & rows.get_scope_mask(name)
                table.add_cell_errors(missing_mask, column, "leaves the row without a covariate.", hint)
            if not covariate.is_numeric:
                message = f"is beyond the first {MAX_CATEGORY_COUNT} levels of a categorical covariate."
                hint = "Merge levels, or list the column under `numeric`."
                table.add_cell_errors(values >= MAX_CATEGORY_COUNT, column, message, hint)
    return replace(rows, design_data=design_data)


def _read_category_codes(table: Table, column: str) -> FloatArray:
    """Return a code from 0 for each level, and NaN for a missing cell. `North` is `north`, and `2.0` is `2`."""
    texts = sorted(set(table.select_rows(table.parse_labels(column, ()) == UNLISTED).get_texts(column)))
    level_codes = np.unique([_normalize_level(text) for text in texts], return_inverse=True)[1]
    # `UNLISTED` and `MISSING` are negative, so they index the two extra entries at the end.
    return np.append(level_codes.astype(np.float64), [np.nan, np.nan])[table.parse_labels(column, texts)]


def _normalize_level(text: str) -> str:
    return re.sub(r"^(-?[0-9]+)[.,]0+$", r"\1", normalize_label(text))


def attach_covariates(sample: Sample, endpoint: Endpoint, rows: Rows, row_mask: BoolArray) -> Sample:
    """Return `sample`, which holds the `rows` in `row_mask`, with any design matrix and stratum codes of `endpoint`."""
    columns: dict[str, NDArray[Any]] = {}
    if adjust := endpoint.adjust:
        numeric = [Covariate(column, is_numeric=True).get_values(rows) for column in adjust.numeric]
        categorical = [Covariate(column, is_numeric=False).get_values(rows) for column in adjust.categorical]
        columns[COVARIATES_COLUMN] = build_covariate_matrix(numeric, categorical)[row_mask]
    if endpoint.stratify:
        categorical = [Covariate(column, is_numeric=False).get_values(rows) for column in endpoint.stratify]
        columns[STRATUM_COLUMN] = combine_strata(categorical)[row_mask]
    return replace(sample, columns=sample.columns | columns) if columns else sample


def build_covariate_matrix(numeric: list[FloatArray], categorical: list[FloatArray]) -> FloatArray:
    """Return shape (rows, terms): the `numeric` columns, then an indicator for each level but the first.

    A missing number is the mean of its column (White and Thompson, Stat Med 2005;24:993). A missing code is a level.
    """
    terms: list[NDArray[Any]] = []
    for values in numeric:
        is_present = ~np.isnan(values)
        terms.append(np.where(is_present, values, values[is_present].mean() if is_present.any() else 0.0))
    for values in categorical:
        codes = combine_strata([values])
        terms.append(codes[:, None] == np.arange(1, codes.max(initial=0) + 1))
    return np.column_stack(terms).astype(np.float64)


def combine_strata(categorical: list[FloatArray]) -> IndexArray:
    """Return a code from 0 for each distinct combination of level codes. NaN is a level of its own."""
    stratum = np.zeros(len(categorical[0]), np.intp)
    for values in categorical:
        codes = np.nan_to_num(values + 1).astype(np.intp)
        stratum = np.unique(stratum * (codes.max(initial=0) + 1) + codes, return_inverse=True)[1]
    return stratum
