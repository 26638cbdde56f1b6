"""The columns of a time-to-event outcome in the line listing. The driver lists the status and the time."""

from collections.abc import Sequence
from typing import override

from planlock.designs.binary.listing import BinaryLister
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.rows.listing import ListingColumns
from planlock.rows.rows import OutputKey, Rows


class SurvivalLister(BinaryLister):
    @override
    def build_output_columns(self, plan: Plan, rows: Rows, key: OutputKey) -> ListingColumns:
        """Add `risk.N.MODEL` for the N-th horizon in increasing order. The other columns describe the first."""
        columns = super().build_output_columns(plan, rows, key)
        risks = rows.outputs[key].probabilities
        if risks is None:
            return columns
        return columns | {f"risk.{number}.{key.model}": values for number, values in enumerate(risks.T, start=1)}

    @override
    def list_r_scripts(self, plan: Plan, endpoint: Endpoint) -> Sequence[str]:
        return ["survival.R"]
