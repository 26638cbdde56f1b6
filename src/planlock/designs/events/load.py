"""Read the column whose events a proportion counts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import override

from planlock.designs.hooks.load import OutcomeLoader
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.rows.arrays import ArrayColumns, ArrayRequest, LoadedArrays, build_unreferenced_arrays
from planlock.rows.rows import Rows
lazy from planlock.rows.columns import read_binary_labels
lazy from planlock.rows.context import LoadContext


class EventsLoader(OutcomeLoader):
    @override
    def list_endpoint_columns(self, endpoint: Endpoint) -> Sequence[str]:
        return list(endpoint.event or ())

    @override
    def list_input_columns(self, plan: Plan, endpoint: Endpoint) -> Sequence[str]:
        return self.list_endpoint_columns(endpoint)

    @override
    def add_endpoint_data(self, context: LoadContext, rows: Rows, endpoint_names: Sequence[str]) -> Rows:
        endpoint_values = dict(rows.endpoint_values)
        for name in endpoint_names:
            endpoint = context.plan.endpoints[name]
            for column, event_labels in (endpoint.event or {}).items():
                endpoint_values[name] = read_binary_labels(context.table, column, event_labels, endpoint.non_event)
        return replace(rows, endpoint_values=endpoint_values)

    @override
    def load_arrays(self, request: ArrayRequest) -> LoadedArrays:
        columns = ArrayColumns(request.arrays)
        outputs = {name: columns.get_booleans(name, "Give the events as booleans.") for name in request.output_names}
        return build_unreferenced_arrays(request, columns, outputs)
