"""The values that a plan names for a column, and the uses that give a meaning to a value that it does not name."""

from collections.abc import Iterator
from typing import NamedTuple

from planlock.protocol.column_uses import (
    ColumnPartition,
    find_derivation,
    iter_column_partitions,
    iter_row_filters,
    iter_sections,
    list_derived_labels,
)
from planlock.protocol.conditions import Condition, ValueSet, list_named_labels, parse_planned_number
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan
from planlock.protocol.reference import Reference
from planlock.protocol.scalars import FALSE_WORDS, TRUE_WORDS, normalize_label
from planlock.protocol.source import KeyPath

_TRUE_LABELS, _FALSE_LABELS = TRUE_WORDS | {"1"}, FALSE_WORDS | {"0"}


class OpenUse(NamedTuple):
    """A use of `column` that accepts a label that it does not list."""

    path: KeyPath
    description: str
    """A noun phrase, such as "the derived column referable"."""
    column: str
    labels: tuple[str, ...] = ()
    """Set if the use assigns an analysed value by whether a cell is among these labels."""


def iter_value_sets(plan: Plan) -> Iterator[tuple[KeyPath, str, ValueSet]]:
    """Yield each list and condition that `plan` applies to a column of its rows, with its path and that column."""
    for row_filter in iter_row_filters(plan):
        yield from ((row_filter.path, column, values) for column, values in row_filter.where.items())
    for path, column, values_by_key, _ in _iter_row_partitions(plan):
        yield from ((path, column, values) for key, values in values_by_key.items() if key != "indeterminate")
    yield from iter_indeterminate_values(plan)


def iter_indeterminate_values(plan: Plan) -> Iterator[tuple[KeyPath, str, ValueSet]]:
    """Yield the `indeterminate` of each reference and model, for each column to which it applies."""
    for path, section in iter_sections(plan):
        columns: tuple[str | None, ...]
        if isinstance(section, Reference) and section.indeterminate:
            columns = (*section.label_columns, section.value, section.mask)
        elif isinstance(section, Model) and section.indeterminate:
            mappings = (section.risk_columns, section.measures, section.probabilities)
            columns = (section.column, section.mask, *(column for mapping in mappings for column in mapping.values()))
        else:
            continue
        yield from ((path, column, section.indeterminate) for column in dict.fromkeys(columns) if column)


def _iter_row_partitions(plan: Plan) -> Iterator[ColumnPartition]:
    """Leave out the subgroups of a child table, whose columns may have the same names."""
    for partition in iter_column_partitions(plan):
        if not (partition.path[0] == "subgroups" and partition.path[1] not in plan.row_subgroups):
            yield partition


def list_known_value_sets(plan: Plan, column: str) -> list[ValueSet]:
    """Return the distinct lists and conditions on `column` and, if it is a `coalesce`, on its operands."""
    key, derivation = normalize_label(column), find_derivation(plan.data, column)
    value_sets = [values for _, name, values in iter_value_sets(plan) if normalize_label(name) == key]
    if derivation:
        value_sets.append(tuple(list_derived_labels(plan.data, derivation)))
        value_sets += [values for operand in derivation.coalesce for values in list_known_value_sets(plan, operand)]
    return list(dict.fromkeys(filter(None, value_sets)))


def list_closed_levels(plan: Plan, column: str) -> list[str]:
    """Return every label that `column` may hold, or an empty list if no part of `plan` lists them all."""
    for partition in _iter_row_partitions(plan):
        value_sets = partition.values_by_key.values()
        has_condition = any(isinstance(values, Condition) for values in value_sets)
        if normalize_label(partition.column) == normalize_label(column) and not has_condition:
            return list_named_labels(*value_sets)
    derivation = find_derivation(plan.data, column)
    if derivation and derivation.coalesce:
        operand_levels = [list_closed_levels(plan, operand) for operand in derivation.coalesce]
        return list_named_labels(*operand_levels) if all(operand_levels) else []
    return list_derived_labels(plan.data, derivation) if derivation else []


def iter_open_uses(plan: Plan) -> Iterator[OpenUse]:
    """Yield the open uses of the columns whose cells come from a file, directly or through `coalesce`."""
    for use in _iter_candidate_uses(plan):
        derivation = find_derivation(plan.data, use.column)
        if not derivation or derivation.coalesce:
            yield use


def _iter_candidate_uses(plan: Plan) -> Iterator[OpenUse]:
    for row_filter in iter_row_filters(plan):
        for column, values in row_filter.where.items():
            # A filter's list selects neither a missing value nor an unlisted one, so it need not tell them apart.
            if _is_label_condition(values) or (row_filter.defines_column and not isinstance(values, Condition)):
                labels = list_named_labels(values) if row_filter.defines_column else ()
                yield OpenUse(row_filter.path, row_filter.description, column, tuple(labels))
    for path, column, values_by_key, _ in iter_column_partitions(plan):
        for key, values in values_by_key.items():
            if key != "indeterminate" and _is_label_condition(values):
                yield OpenUse(path, f"`{'.'.join(map(str, (*path, key)))}`", column, tuple(list_named_labels(values)))
    for column in plan.data.stratum_columns:
        yield OpenUse(("data",), "the sampling design", column)
    for name, endpoint in plan.endpoints.items():
        for column in (*(endpoint.adjust.categorical if endpoint.adjust else ()), *endpoint.stratify):
            yield OpenUse(("endpoints", name), f"the endpoint {name}", column)


def _is_label_condition(values: ValueSet) -> bool:
    """A numeric comparison is not one, since it refuses any text that it does not name."""
    return isinstance(values, Condition) and not values.is_numeric


def get_complement_labels(use: OpenUse) -> frozenset[str]:
    """Return the normalised spellings of no if `use` lists only yes, those of yes if it lists only no, or none."""
    keys = {"0" if parse_planned_number(label) == 0 else normalize_label(label) for label in use.labels}
    if keys and keys <= _TRUE_LABELS:
        return _FALSE_LABELS
    return _TRUE_LABELS if keys and keys <= _FALSE_LABELS else frozenset()


def is_unlisted_label_allowed(plan: Plan, use: OpenUse) -> bool:
    """Return whether one label that `plan` does not name may stand for the complement of `use.labels`."""
    known_keys = map(normalize_label, list_named_labels(*list_known_value_sets(plan, use.column)))
    return not list_closed_levels(plan, use.column) and get_complement_labels(use).isdisjoint(known_keys)
