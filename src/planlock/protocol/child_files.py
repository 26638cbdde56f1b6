"""The child tables that a plan declares, wherever they stand in it."""

from typing import Any

from planlock.protocol.child_tables import ChildTableSource
from planlock.protocol.column_uses import iter_sections
from planlock.protocol.plan import Plan
from planlock.protocol.section import Section
from planlock.protocol.source import KeyPath


def list_child_tables(plan: Plan) -> list[tuple[KeyPath, ChildTableSource]]:
    """Return each section that names a child table's file, with its key path."""
    sections = iter_sections(plan)
    return [(path, section) for path, section in sections if isinstance(section, ChildTableSource) and section.file]


def with_synthetic_files(plan: Plan) -> Plan:
    """Return `plan` with its rows in one CSV file, and each child table in a CSV file beside it."""
    paths = [path for path, _ in list_child_tables(plan)]

    def replace_files(value: Any, path: KeyPath) -> Any:
        if path in paths:
            return value.model_copy(update={"file": f"{value.kind}-{paths.index(path) + 1}.csv", "sheet": None})
        if not any(child_path[: len(path)] == path for child_path in paths):
            return value
        fields = {key: replace_files(child, (*path, key)) for key, child in dict(value).items()}
        return value.model_copy(update=fields) if isinstance(value, Section) else fields

    data = plan.data.model_copy(update={"file": "synthetic.csv", "labels": None, "sheet": None})
    synthetic_plan: Plan = replace_files(plan, ())
    return synthetic_plan.model_copy(update={"data": data})
