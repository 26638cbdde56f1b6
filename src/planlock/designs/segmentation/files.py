"""The mask files that a table names. They are data, so each is hashed before any is scored."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from planlock.designs.segmentation.formats import PARSERS
from planlock.errors import DataError
from planlock.files import compute_sha256
from planlock.protocol.plan import Plan
from planlock.tables.derived.table import read_table_with_derived_columns
from planlock.tables.limits import MAX_FILE_BYTES
from planlock.tables.source import DataFiles
from planlock.tables.table import UNLISTED, Table


def _read_mask_file(files: DataFiles, name: str) -> bytes | None:
    path = files.path.parent / Path(name.replace("\\", "/"))
    try:
        if name.lower().endswith(tuple(PARSERS)) and path.is_file() and path.stat().st_size <= MAX_FILE_BYTES:
            return path.read_bytes()
    except OSError, ValueError:
        pass  # Reported with its line, unless the plan excludes its row.
    return None


def add_mask_digests(files: DataFiles, plan: Plan, columns: Sequence[str]) -> DataFiles:
    """Return `files` with the digest of each readable mask that `columns` name."""
    table = read_table_with_derived_columns(files, plan, columns)
    names = {name for column in columns for name in table.get_texts(column)}
    contents = ((name, _read_mask_file(files, name)) for name in sorted(names))
    digests = {name: compute_sha256(content) for name, content in contents if content is not None}
    # Another view of the plan may have added other columns' masks.
    return replace(files, masks=dict(sorted({**digests, **files.masks}.items())))


def read_verified_mask(files: DataFiles, name: str) -> bytes:
    """Return the bytes that were hashed. Masks are too large to keep in memory, so each is read and hashed again."""
    content = _read_mask_file(files, name)
    if content is None or compute_sha256(content) != files.masks[name]:
        raise DataError(f"{name}: The mask changed while planlock was running. Run it again.")
    return content


def read_mask_paths(table: Table, files: DataFiles, column: str, indeterminate: Sequence[str] = ()) -> list[str | None]:
    """Return the path in each row of `column`, or None if it is missing or among the `indeterminate` labels."""
    has_path, cells = table.parse_labels(column, indeterminate) == UNLISTED, table.get_texts(column)
    is_unreadable = has_path & np.array([cell not in files.masks for cell in cells], np.bool_)
    hint = f"Give the path, relative to the table, of a file under 1 GiB that ends in one of {', '.join(PARSERS)}."
    table.add_cell_errors(is_unreadable, column, "is not a mask file that can be read.", hint)
    return [cell if is_path else None for cell, is_path in zip(cells, has_path, strict=True)]
