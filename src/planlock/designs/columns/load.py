"""Read the column of numbers that an endpoint summarises."""

from collections.abc import Sequence
from dataclasses import replace
from typing import override

from planlock.designs.hooks.load import OutcomeLoader
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.rows.rows import Rows
lazy from planlock.designs.continuous.load import validate_ratio_values
lazy from planlock.rows.columns import read_numbers
lazy from planlock.rows.context import LoadContext


class ColumnsLoader(OutcomeLoader):
    @override
    def list_endpoint_columns(self, endpoint: Endpoint) -> Sequence[str]:
        return [str(endpoint.column)]

    @override
    def list_input_columns(self, plan: Plan, endpoint: Endpoint) -> Sequence[str]:
        return [str(endpoint.column)]

    @override
    def add_endpoint_data(self, context: LoadContext, rows: Rows, endpoint_names: Sequence[str]) -> Rows:
        values_by_endpoint = dict(rows.endpoint_values)
        for name in endpoint_names:
            endpoint = context.plan.endpoints[name]
            column = str(endpoint.column)
            if endpoint.scale == "ratio":
                validate_ratio_values(context.table, column, read_numbers(context.table, column), name)
            values_by_endpoint[name] = read_numbers(context.table, column, endpoint.spec.bounds)
        return replace(rows, endpoint_values=values_by_endpoint)
