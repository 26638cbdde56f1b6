"""Synthetic data for a column of numbers."""

from collections.abc import Iterator
from typing import override

from planlock.designs.hooks.simulate import LatentSimulator
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.synthetic.assumptions import NumericColumn, Source
from planlock.synthetic.table import SyntheticTable


class ColumnsSimulator(LatentSimulator):
    @override
    def iter_latent_sources(self, plan: Plan) -> Iterator[Source]:
        for endpoint in plan.endpoints.values():
            if endpoint.column:
                yield NumericColumn(endpoint.column)

    @override
    def write_endpoint(self, table: SyntheticTable, endpoint: Endpoint) -> None:
        column = str(endpoint.column)
        table.write_output(column, table.format_numbers(column, table.rows.outputs[NumericColumn(column)]))
