"""Read the query within which each row is ranked."""

from collections.abc import Sequence
from dataclasses import replace
from typing import override

from planlock.designs.binary.load import BinaryLoader
from planlock.errors import UsageError
from planlock.protocol.endpoint import Endpoint
from planlock.rows.arrays import ArrayRequest, LoadedArrays
from planlock.rows.groups import iter_partition_columns, validate_constant_within_groups
from planlock.rows.rows import Rows
lazy from planlock.rows.context import LoadContext
lazy from planlock.rows.identifiers import read_identifier_codes


class RankingLoader(BinaryLoader):
    @override
    def list_endpoint_columns(self, endpoint: Endpoint) -> Sequence[str]:
        return [endpoint.query] if endpoint.query else []

    @override
    def add_endpoint_data(self, context: LoadContext, rows: Rows, endpoint_names: Sequence[str]) -> Rows:
        columns = {name: context.plan.endpoints[name].query for name in endpoint_names}
        queries = {name: read_identifier_codes(context.table, column) for name, column in columns.items() if column}
        return replace(rows, queries=queries)

    @override
    def validate_rows(self, context: LoadContext, rows: Rows) -> None:
        plan = context.plan
        for name, query in rows.queries.items():
            endpoint = plan.endpoints[name]
            columns = [
                (str(plan.data.cluster), rows.subject),
                *iter_partition_columns(rows, plan, [name], include_arm=bool(endpoint.between)),
            ]
            message = f"differs from the first row of this {endpoint.query}, whose rows are ranked together."
            hint = "Give them one value, or give each query a name of its own."
            validate_constant_within_groups(context.table, query, columns, message, hint)

    @override
    def load_arrays(self, request: ArrayRequest) -> LoadedArrays:
        if request.arrays["cluster"] is None:
            raise UsageError(
                f"`{request.metric.name}` ranks the rows within each query. Give each row’s query as `cluster`."
            )
        return super().load_arrays(request)
