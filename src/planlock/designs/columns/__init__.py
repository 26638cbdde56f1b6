"""Numbers that an endpoint reads from its own `column`, with no model and no reference.

Any metric whose input kind is "measure" can read one: its values are the `output` of the `Sample`.
"""

from planlock.designs.base import OutcomeType
lazy from planlock.designs.columns.descriptives import ColumnsDescriber
lazy from planlock.designs.columns.load import ColumnsLoader
lazy from planlock.designs.columns.rules import ColumnsRules
lazy from planlock.designs.columns.simulate import ColumnsSimulator
lazy from planlock.designs.continuous.samples import ContinuousSampler

COLUMNS = OutcomeType(
    name="columns",
    matches_endpoint=lambda plan, endpoint: endpoint.spec.input_kind == "measure" and bool(endpoint.column),
    matches_model=lambda plan, model: False,
    rules=lambda: ColumnsRules(),
    loader=lambda: ColumnsLoader(),
    sampler=lambda: ContinuousSampler(),
    describer=lambda: ColumnsDescriber(),
    simulator=lambda: ColumnsSimulator(),
)
