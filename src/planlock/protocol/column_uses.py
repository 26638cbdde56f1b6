"""The filters and the label lists of a plan, wherever they stand in it, and its derived columns by name."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from planlock.protocol.conditions import ValueSet
from planlock.protocol.data import Data, Exclusion
from planlock.protocol.derivation import Derivation
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan
from planlock.protocol.reference import Reference
from planlock.protocol.scalars import normalize_label
from planlock.protocol.section import Section
from planlock.protocol.source import KeyPath
from planlock.protocol.subgroup import Grouping


class RowFilter(NamedTuple):
    """Selects rows. Its columns may hold values that it does not list."""

    path: KeyPath
    description: str
    """A noun phrase, such as "the endpoint sensitivity"."""
    where: Mapping[str, ValueSet]
    is_exclusion: bool = False

    @property
    def defines_column(self) -> bool:
        """Whether it is a part of a derived `any` or `all`."""
        return self.path[:2] == ("data", "derive")


class ColumnPartition(NamedTuple):
    """Assigns each value of `column` to one key, such as `positive` or `negative`."""

    path: KeyPath
    column: str
    values_by_key: Mapping[str, ValueSet]
    is_exhaustive: bool = True
    """Whether any other value is bad data."""


def iter_sections(value: object, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Section]]:
    """Yield every section within `value`, with its key path below `path`."""
    children: Iterable[tuple[str | int, object]] = ()
    if isinstance(value, Section):
        yield path, value
        children = value
    elif isinstance(value, dict):
        children = value.items()
    elif isinstance(value, tuple):
        children = enumerate(value)
    for key, child in children:
        yield from iter_sections(child, (*path, key))


def iter_row_filters(plan: Plan) -> Iterator[RowFilter]:
    """Yield each exclusion, each `where` of an endpoint, and each part of a derived `any` or `all`."""
    for path, section in iter_sections(plan):
        match section:
            case Exclusion():
                yield RowFilter(path, f"the exclusion “{section.reason}”", section.where, is_exclusion=True)
            case Endpoint() if section.where:
                yield RowFilter(path, f"the endpoint {path[-1]}", section.where)
            case Derivation():
                yield from (RowFilter(path, f"the derived column {path[-1]}", where) for where in section.filters)


def iter_column_partitions(plan: Plan) -> Iterator[ColumnPartition]:
    """Yield `data.levels`, the labels of each reference, model, event, subgroup and `map`, and those of the arms."""
    yield from (
        ColumnPartition(("data", "levels", column), column, {"levels": levels})
        for column, levels in plan.data.levels.items()
    )
    references = filter(None, [plan.reference, *plan.references.values()])
    classes = tuple(label for reference in references for label in reference.classes)
    for path, section in iter_sections(plan):
        match section:
            case Reference() if section.positive or section.classes or section.time:
                for column in section.label_columns:
                    yield ColumnPartition(path, column, _get_outcome_labels(section, section.classes))
            case Model() if section.label:
                yield ColumnPartition(path, section.label, _get_outcome_labels(section, classes))
            case Endpoint() if section.event:
                for column, values in section.event.items():
                    labels = {"event": values, "non_event": section.non_event}
                    yield ColumnPartition(path, column, labels, is_exhaustive=bool(section.non_event))
            case Grouping() if section.levels:
                yield ColumnPartition(path, section.column, {"levels": section.levels})
            case Derivation() if section.map:
                yield ColumnPartition(path, section.map.column, {"map": tuple(section.map.values)})
    if plan.arms:
        yield ColumnPartition(("arms",), plan.arms.column, {"arms": tuple(plan.arms.names)})


def _get_outcome_labels(section: Reference | Model, classes: tuple[str, ...]) -> dict[str, ValueSet]:
    labels = {"positive": section.positive, "negative": section.negative} if section.positive else {"classes": classes}
    if isinstance(section, Reference) and section.time:
        labels = {"event": section.event, "censored": section.censored, "competing": section.competing}
    return {**labels, "indeterminate": section.indeterminate}


def find_derivation(data: Data, column: str) -> Derivation | None:
    """Return the derivation of `column`, whose name is matched as a header is, or None for a column of a file."""
    key = normalize_label(column)
    return next((derivation for name, derivation in data.derive.items() if normalize_label(name) == key), None)


def expand_derived_columns(data: Data, columns: Iterable[str]) -> list[str]:
    """Return `columns` and every column from which they are derived, each once and after its own operands."""
    ordered: dict[str, None] = {}
    visited: set[str] = set()

    def visit_column(column: str) -> None:
        if column in visited:
            return
        visited.add(column)
        if derivation := find_derivation(data, column):
            for operand in derivation.operands:
                visit_column(operand)
        ordered[column] = None

    for column in columns:
        visit_column(column)
    return list(ordered)


def list_derived_labels(data: Data, derivation: Derivation) -> list[str]:
    """Return every value that `derivation` can give, or an empty list if the plan does not determine them."""
    if derivation.filters:
        return ["0", "1"]
    new_labels = derivation.map.values.values() if derivation.map else ()
    missing_keys = set(map(normalize_label, data.missing))
    return [label for label in dict.fromkeys(new_labels) if normalize_label(label) not in missing_keys]
