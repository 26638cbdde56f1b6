"""The files of one analysis, and their combined digest."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from planlock.errors import UsageError
from planlock.protocol.child_files import list_child_tables
from planlock.protocol.plan import Plan
from planlock.results.data_files import FileRecord, ParseSummary
from planlock.tables.data_file import DataFile, FileRole, combine_digests, read_data_file

__all__ = ["DataFile", "DataFiles", "open_data_file", "open_planned_tables"]


@dataclass(frozen=True)
class DataFiles:
    """All the bytes that an analysis reads."""

    main: DataFile
    labels: DataFile | None = None
    masks: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The digest of each mask by its path in the table. Paths identify subjects, so only `digests` is ever stored."""
    children: Mapping[FileRole, DataFile] = field(default_factory=dict)
    """The tables whose records each belong to one row, such as lesions and marks."""
    redact_values: bool = False
    """Whether error messages omit well-formed cell values and counts, as `check --data` requires."""
    readings: dict[FileRole, ParseSummary] = field(default_factory=dict, compare=False)
    """Filled in as the tables are parsed."""

    @property
    def path(self) -> Path:
        return self.main.path

    @property
    def tables(self) -> dict[FileRole, DataFile]:
        """Every table by role. The digests, file records and reading changes all derive from this mapping."""
        return {**self.row_tables, **self.children}

    @property
    def row_tables(self) -> dict[FileRole, DataFile]:
        """The tables that hold the rows, each of which has a command-line option named as its role."""
        return {"data": self.main, "labels": self.labels} if self.labels else {"data": self.main}

    @property
    def digests(self) -> dict[str, str]:
        digests: dict[str, str] = {role: file.sha256 for role, file in self.tables.items()}
        if self.masks:
            digests["masks"] = combine_digests(self.masks)
        return digests

    @cached_property
    def sha256(self) -> str:
        return self.compute_sha256_with({})

    def compute_sha256_with(self, replacements: Mapping[str, str]) -> str:
        """Return the combined digest after substituting `replacements`, which maps roles to digests."""
        digests = self.digests | dict(replacements)
        return digests["data"] if len(digests) == 1 else combine_digests(digests)

    def with_plan_sheets(self, plan: Plan) -> Self:
        """Return the same bytes with the sheet names of `plan`, and no parse summaries."""
        declared_labels = plan.data.labels
        labels = replace(self.labels, sheet=declared_labels.sheet) if self.labels and declared_labels else None
        return replace(self, main=replace(self.main, sheet=plan.data.sheet), labels=labels, readings={})

    def build_file_records(self) -> tuple[FileRecord, ...]:
        """Return the records for `results.json`. Call it after parsing."""
        return tuple(
            FileRecord(role=role, name=file.name, sha256=file.sha256, reading=self.readings.get(role))
            for role, file in self.tables.items()
        )

    def list_reading_changes(self) -> list[str]:
        """Describe each way in which release 0.1.0 read these bytes differently.

        Call it after parsing, whether or not parsing raised. The sentences hold no cell values.
        """
        return sorted({str(change) for file in self.tables.values() for change in file.reading_changes})


def open_data_file(path: Path, sheet: str | None = None) -> DataFiles:
    """Read one table that is not the test set, such as tuning data or a list of development subjects."""
    return DataFiles(read_data_file(path, sheet, "Check the path."))


def open_planned_tables(plan: Plan, path: Path, labels: Path | None = None) -> DataFiles:
    """Read the tables that `plan.data` declares, with the main table at `path`.

    `labels` defaults to the location that has the same relation to `path` as the plan's two files have.
    """
    declared_labels = plan.data.labels
    if labels and not declared_labels:
        raise UsageError("The plan has no `data.labels`, so it reads one file. Leave out `--labels`.")
    main = read_data_file(path, plan.data.sheet, "Put the file there, or name it with `--data`.")
    hint = "Its location relative to the data file must be as in the plan."
    children = {role: read_data_file(child, None, hint) for role, child in locate_child_tables(plan, path).items()}
    if not declared_labels:
        return DataFiles(main, children=children)
    labels = labels or _locate_planned_file(plan, path, declared_labels.file)
    hint = "Put the file there, or name it with `--labels`."
    return DataFiles(main, read_data_file(labels, declared_labels.sheet, hint), children=children)


def locate_child_tables(plan: Plan, path: Path) -> dict[FileRole, Path]:
    """Return the path of each child table of the main table at `path`, by role."""
    return {source.role: _locate_planned_file(plan, path, str(source.file)) for _, source in list_child_tables(plan)}


def _locate_planned_file(plan: Plan, path: Path, planned_file: str) -> Path:
    """Return the location that has the same relation to `path` as `planned_file` has to `data.file`."""
    return path.parent / os.path.relpath(planned_file, Path(plan.data.file).parent)
