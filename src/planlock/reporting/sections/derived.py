"""The derived columns, the values that columns may hold and the treatment of missing values in conditions, in words."""

from collections.abc import Iterator

from planlock.document.blocks import Block
from planlock.narrative import outline
from planlock.narrative.outline import PlanPart, Subsection
from planlock.narrative.prose import ProseTemplate
from planlock.protocol.column_uses import iter_row_filters
from planlock.protocol.column_values import is_unlisted_label_allowed, iter_open_uses
from planlock.protocol.conditions import Condition
from planlock.protocol.derivation import NUMERIC_OPERATIONS
from planlock.protocol.plan import Plan
from planlock.protocol.scalars import normalize_label

_PROSE = ProseTemplate("derived_columns")
_DERIVED_COLUMNS = Subsection(outline.STATISTICAL_METHODS, 5, "derived-columns", "Derived variables")


def _build_derivations(plan: Plan) -> Iterator[Block]:
    for name, derivation in plan.data.derive.items():
        yield _PROSE.render_paragraph("derivation", plan, name=name, derivation=derivation)
    if any(derivation.operation in NUMERIC_OPERATIONS for derivation in plan.data.derive.values()):
        yield _PROSE.render_paragraph("arithmetic", plan)


def _build_column_values(plan: Plan) -> Iterator[Block]:
    if plan.data.levels:
        yield _PROSE.render_paragraph("levels", plan, levels=plan.data.levels)
    columns = {
        normalize_label(use.column): use.column
        for use in iter_open_uses(plan)
        if use.labels and is_unlisted_label_allowed(plan, use)
    }
    if columns:
        yield _PROSE.render_paragraph("unlisted_values", plan, columns=sorted(columns.values()))


def _build_undecided_filters(plan: Plan) -> Iterator[Block]:
    columns = [
        column
        for row_filter in iter_row_filters(plan)
        if not row_filter.defines_column
        for column, values in row_filter.where.items()
        if isinstance(values, Condition) and values.missing is None
    ]
    if columns:
        yield _PROSE.render_paragraph("undecided_filters", plan, columns=list(dict.fromkeys(columns)))


PARTS = (
    PlanPart(_DERIVED_COLUMNS, _build_derivations, check_heading="Derived columns"),
    PlanPart(_DERIVED_COLUMNS, _build_column_values, check_heading="Derived columns"),
    PlanPart(outline.MISSING_DATA, _build_undecided_filters, check_heading="Data"),
)
