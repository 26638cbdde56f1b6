"""Parquet: one file, or a directory of part files with optional Hive partitions (`site=A/part-0.parquet`)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.parquet import FileMetaData, ParquetFile

from planlock.errors import DataError, Problem
from planlock.results.data_files import ParseSummary
from planlock.tables.cells.arrays import build_cells, copy_to_arrow_buffer, trim_cells
from planlock.tables.cells.errors import raise_if_errors
from planlock.tables.cells.metadata import ColumnMetadata, concatenate_metadata
from planlock.tables.data_file import DataFile
from planlock.tables.limits import MAX_FILE_BYTES, MAX_ROW_COUNT, enforce_limit
from planlock.tables.parsers.header import Header, match_column_names, normalize_column_name
from planlock.tables.parsers.sheet import Sheet
from planlock.tables.parsers.typed_values import format_arrow_column

_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


@dataclass
class _SizeCounter:
    """Totals over all parts of the table in `file`, checked before each part is unpacked."""

    file: str
    row_count: int = 0
    encoded_bytes: int = 0
    decoded_bytes: int = 0

    def enforce_limits(self) -> None:
        enforce_limit(self.file, self.row_count, MAX_ROW_COUNT, "rows")
        byte_count = max(self.encoded_bytes, self.decoded_bytes)
        enforce_limit(self.file, byte_count, MAX_FILE_BYTES, "bytes in the plan's columns once unpacked")


def parse_parquet(file: DataFile, requested_columns: Sequence[str]) -> Sheet:
    counter = _SizeCounter(str(file.path))
    sheets = []
    for name, content in (file.parts or {"": file.content}).items():
        path = str(file.path / name)
        try:
            sheets.append(_parse_part(path, content, _parse_partitions(name), requested_columns, counter))
        except (pa.ArrowException, OSError, ValueError) as error:
            raise DataError(f"{path}: This Parquet file is damaged or truncated. Save or copy it again.") from error
    return _concatenate_parts(sheets) if file.parts else sheets[0]


def _parse_partitions(relative_path: str) -> dict[str, str]:
    """Return the column values that the `key=value` directories in `relative_path` give to every row of a part."""
    pairs = (name.split("=", 1) for name in relative_path.split("/")[:-1] if "=" in name)
    return {unquote(key): "" if value == _HIVE_NULL else unquote(value) for key, value in pairs}


def _parse_part(
    file: str, content: bytes, partitions: Mapping[str, str], requested_columns: Sequence[str], counter: _SizeCounter
) -> Sheet:
    buffer = copy_to_arrow_buffer(content)
    parquet = ParquetFile(buffer)
    schema = parquet.schema_arrow
    # Some writers store a partition column in the part file too.
    stored_keys = set(map(normalize_column_name, schema.names))
    partition_names = [name for name in partitions if normalize_column_name(name) not in stored_keys]
    header = match_column_names(file, [*schema.names, *partition_names], requested_columns)
    _validate_scalar_types(header, schema)
    stored_names = sorted({schema.names[index] for index in header.column_indices.values() if index < len(schema)})
    table = _read_within_limits(buffer, parquet.metadata, stored_names, counter)
    row_count = len(table) if stored_names else parquet.metadata.num_rows
    cells, metadata = {}, {}
    for name, index in header.column_indices.items():
        if index >= len(schema):
            cells[name] = pa.repeat(trim_cells(build_cells([partitions[header.names[index]]]))[0], row_count)
            metadata[name] = ColumnMetadata()
            continue
        cells[name] = format_arrow_column(table[header.names[index]])
        metadata[name] = ColumnMetadata(np.ones(row_count, bool) if _is_fractional_type(schema.types[index]) else None)
    return Sheet(header, cells, np.arange(1, row_count + 1), ParseSummary(format="parquet", rows=row_count), metadata)


def _is_fractional_type(data_type: pa.DataType) -> bool:
    if pa.types.is_dictionary(data_type):
        data_type = data_type.value_type
    return bool(pa.types.is_floating(data_type) or pa.types.is_decimal(data_type))


def _validate_scalar_types(header: Header, schema: pa.Schema) -> None:
    for name, index in header.column_indices.items():
        data_type = schema.types[index] if index < len(schema) else pa.string()
        is_binary = pa.types.is_fixed_size_binary(data_type) or isinstance(data_type, pa.BaseExtensionType)
        if is_binary or pa.types.is_nested(data_type):
            message = f"It holds lists or records, or raw bytes such as a UUID's (type {data_type})."
            hint = "Give one number or text in each row."
            raise_if_errors([Problem(header.file, None, f"column {name}", message, hint)])


def _read_within_limits(buffer: pa.Buffer, metadata: FileMetaData, names: list[str], counter: _SizeCounter) -> pa.Table:
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
    counter.row_count += max(metadata.num_rows, sum(group.num_rows for group in groups))
    counter.encoded_bytes += sum(chunk.total_uncompressed_size for chunk in chunks if chunk.path_in_schema in names)
    counter.enforce_limits()
    # As dictionaries, since one long text that every row repeats is small in the file and huge once decoded.
    table = ParquetFile(buffer, read_dictionary=names, page_checksum_verification=True).read(names)
    table.validate(full=True)
    counter.decoded_bytes += sum(_compute_decoded_size(chunk) for name in names for chunk in table[name].chunks)
    counter.enforce_limits()
    return table


def _compute_decoded_size(chunk: pa.Array) -> int:
    if not pa.types.is_dictionary(chunk.type):
        return int(chunk.nbytes)
    return pc.sum(pc.binary_length(chunk.dictionary.cast(pa.large_string())).take(chunk.indices)).as_py() or 0


def _concatenate_parts(sheets: Sequence[Sheet]) -> Sheet:
    """Concatenate the parts that have rows. A column that only some of them have is refused."""
    parts = [sheet for sheet in sheets if sheet.reading.rows] or [sheets[0]]
    names = list(dict.fromkeys(name for part in parts for name in part.cells))
    raise_if_errors(
        [part.header.build_missing_column_error(name) for part in parts for name in names if name not in part.cells]
    )
    row_counts = [part.reading.rows for part in parts]
    return Sheet(
        parts[0].header,
        {name: pa.concat_arrays([part.cells[name] for part in parts]) for name in names},
        np.concatenate([part.lines for part in parts]),
        ParseSummary(format="parquet", rows=sum(row_counts), part_count=len(sheets)),
        {name: concatenate_metadata([part.metadata[name] for part in parts], row_counts) for name in names},
        list(zip(accumulate([0, *row_counts[:-1]]), (part.file for part in parts), strict=True)),
    )
