"""Estimates as a pandas data frame or an HTML table, for notebooks."""

from collections.abc import Mapping, Sequence
from html import escape
from importlib import import_module
from typing import Any

from planlock.errors import UsageError

type Row = Mapping[str, object]


def build_data_frame(rows: Sequence[Row]) -> Any:
    """Return `rows` as a pandas data frame. pandas is not a dependency, so it is imported by name."""
    try:
        return import_module("pandas").DataFrame(rows)
    except ModuleNotFoundError as error:
        raise UsageError("`to_pandas()` needs pandas. Run: pip install pandas") from error


def format_html_table(rows: Sequence[Row], caption: str = "") -> str:
    """Return `rows` as an escaped HTML table, without the columns that are empty throughout."""
    columns = [column for column in rows[0] if any(row[column] is not None for row in rows)]
    header = "".join(f"<th>{escape(column)}</th>" for column in columns)
    body = "".join(
        "<tr>" + "".join(f"<td>{_format_cell(row[column])}</td>" for column in columns) + "</tr>" for row in rows
    )
    return f"<table><caption>{escape(caption)}</caption><thead><tr>{header}</tr></thead><tbody>{body}</tbody></table>"


def _format_cell(value: object) -> str:
    if value is None:
        return ""
    return f"{value:.4g}" if isinstance(value, float) else escape(str(value))
