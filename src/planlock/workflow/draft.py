"""Drafts a protocol from a development file, for `planlock init --from`."""

import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from planlock.cohort.profile import ColumnProfile, build_table_profile
from planlock.document.formats import strip_control_characters
from planlock.plan_checks.load import PLACEHOLDER
from planlock.resources import get_resource_directory
from planlock.tables.source import open_data_file


def draft_protocol(development_file: Path, study_directory: Path, schema_file: str) -> str:
    """Return a commented protocol for `study_directory`, which does not validate until the user has completed it."""
    profile = build_table_profile(open_data_file(development_file).main)
    models = _name_columns(profile.outputs)
    environment = Environment(
        loader=FileSystemLoader(get_resource_directory("templates")),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["quote"] = _quote_yaml
    return environment.get_template("draft-protocol.yaml.jinja").render(
        profile=profile,
        models=models,
        indeterminate={
            name: [] if column.is_categorical else column.list_non_numeric_values() for name, column in models.items()
        },
        subgroups=_name_columns(profile.subgroups, reserved={"age"} if profile.age else ()),
        choose=PLACEHOLDER,
        schema_file=schema_file,
        study_id=_make_name(study_directory.resolve().name).replace("_", "-"),
        development_file=Path(os.path.relpath(development_file, study_directory)).as_posix(),
    )


def _make_name(text: str) -> str:
    name = re.sub(r"[^a-z0-9]+", "_", text.lower()).strip("_")[:40]
    return name if name[:1].isalpha() else f"x{name}"


def _name_columns(columns: Sequence[ColumnProfile], reserved: Collection[str] = ()) -> dict[str, ColumnProfile]:
    """Return `columns` by distinct protocol names."""
    named: dict[str, ColumnProfile] = {}
    for index, column in enumerate(columns, start=1):
        name = _make_name(column.name)
        named[f"{name}_{index}" if name in named or name in reserved else name] = column
    return named


def _quote_yaml(value: str | Sequence[str]) -> str:
    """Return text, or a list of texts, in single quotes on one line, where YAML reads nothing but the text."""
    if not isinstance(value, str):
        return f"[{', '.join(map(_quote_yaml, value))}]"
    text = " ".join(strip_control_characters(value).split())
    return (
        text if re.fullmatch(r"[A-Za-z0-9_]+", text) and text.lower() != "null" else "'" + text.replace("'", "''") + "'"
    )
