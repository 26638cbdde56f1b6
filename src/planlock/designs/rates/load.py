"""Read each row's number of events and its exposure."""

from collections.abc import Sequence
from dataclasses import replace
from typing import override

import numpy as np

from planlock.designs.columns.load import ColumnsLoader
from planlock.designs.rates.samples import get_exposure_key
from planlock.protocol.endpoint import Endpoint
from planlock.rows.arrays import ArrayColumns, ArrayRequest, LoadedArrays, build_unreferenced_arrays
from planlock.rows.errors import CellErrorSink
from planlock.rows.groups import NamedColumn
from planlock.rows.rows import ColumnValues, Rows
from planlock.stats.trials.columns import EXPOSURE_COLUMN
lazy from planlock.rows.context import LoadContext


def _validate_counts(cells: CellErrorSink, count: NamedColumn, exposure: NamedColumn) -> None:
    (count_column, counts), (exposure_column, exposures) = count, exposure
    hint = "Correct it."
    cells.add_cell_errors((counts % 1 > 0) | (counts < 0), count_column, "is not a whole number of events.", hint)
    cells.add_cell_errors(exposures < 0, exposure_column, "is a negative time at risk.", hint)
    cells.add_cell_errors((exposures == 0) & (counts > 0), exposure_column, "is zero in a row with an event.", hint)


class RatesLoader(ColumnsLoader):
    @override
    def list_endpoint_columns(self, endpoint: Endpoint) -> Sequence[str]:
        return [str(endpoint.column), str(endpoint.exposure)]

    @override
    def add_endpoint_data(self, context: LoadContext, rows: Rows, endpoint_names: Sequence[str]) -> Rows:
        """A row without an exposure has a missing outcome. One with an exposure of zero adds nothing to a rate."""
        table, endpoint_values, design_data = context.table, dict(rows.endpoint_values), dict(rows.design_data)
        for name in endpoint_names:
            endpoint = context.plan.endpoints[name]
            count_column, exposure_column = self.list_endpoint_columns(endpoint)
            counts, exposure = (table.parse_numbers(column) for column in (count_column, exposure_column))
            _validate_counts(table, (count_column, counts), (exposure_column, exposure))
            if context.plan.data.on_missing == "refuse":
                hint = "Fill it in, or say how such rows count with `data.on_missing`."
                missing_mask = np.isnan(exposure) & rows.get_scope_mask(name)
                table.add_cell_errors(missing_mask, exposure_column, "leaves the row without an exposure.", hint)
            endpoint_values[name] = ColumnValues.from_values(np.where(np.isnan(exposure), np.nan, counts))
            design_data[get_exposure_key(endpoint)] = ColumnValues.from_values(exposure)
        return replace(rows, endpoint_values=endpoint_values, design_data=design_data)

    @override
    def load_arrays(self, request: ArrayRequest) -> LoadedArrays:
        columns = ArrayColumns(request.arrays)
        counts, exposure = columns.get_numbers("prediction"), columns.get_numbers("exposure")
        _validate_counts(columns, ("prediction", counts), ("exposure", exposure))
        arrays = build_unreferenced_arrays(request, columns, {"prediction": counts})
        return replace(arrays, design_columns=frozendict({EXPOSURE_COLUMN: exposure}))
