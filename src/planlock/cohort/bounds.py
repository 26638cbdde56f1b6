"""Checks the values of each endpoint against its declared `bounds`."""

from planlock.designs.registry import get_outcome_type
from planlock.rows.context import LoadContext
from planlock.rows.rows import Rows


def validate_declared_bounds(context: LoadContext, rows: Rows) -> None:
    """Record a cell error for each value outside the `bounds` of an endpoint that reads it."""
    plan = context.plan
    for name, endpoint in plan.endpoints.items():
        if endpoint.bounds is None:
            continue
        lower, upper = endpoint.bounds
        columns = get_outcome_type(plan, endpoint).loader().list_input_columns(plan, endpoint)
        for column, inputs in zip(columns, rows.get_inputs(plan, name), strict=True):
            outside_mask = rows.get_scope_mask(name) & ((inputs.values < lower) | (inputs.values > upper))
            message = f"gives a value outside {lower:g} to {upper:g}, the `bounds` of endpoint {name}."
            context.table.add_cell_errors(outside_mask, column, message, "Correct the value or its unit.")
