"""Data frames as input: pandas, polars, Arrow, or a mapping from column names to values."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol

lazy import pyarrow as pa
lazy from pyarrow import parquet

from planlock.errors import DataError
from planlock.files import StrPath


class DataFrame(Protocol):
    """Any table that returns a column by its name."""

    def __getitem__(self, name: str, /) -> Any: ...


@contextmanager
def open_as_file(table: StrPath | DataFrame | None, argument_name: str) -> Iterator[Path | None]:
    """Yield the path of `table`. A data frame is written to a private temporary Parquet file, deleted on exit.

    It is then hashed, validated and logged by the same code as a file.
    """
    if table is None or isinstance(table, str | PathLike):
        yield Path(table) if table else None
        return
    with TemporaryDirectory() as directory:
        path = Path(directory, f"{argument_name}-frame.parquet")
        parquet.write_table(_convert_to_arrow(table, argument_name), path)
        yield path


def _convert_to_arrow(frame: DataFrame, argument_name: str) -> pa.Table:
    try:
        if isinstance(frame, Mapping):
            # `from_pandas` makes NaN a missing value, as it is in a data frame.
            return pa.table({str(name): pa.array(values, from_pandas=True) for name, values in frame.items()})
        return pa.table(frame)
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise DataError(
            f"`{argument_name}` is not a table ({type(error).__name__}). Give a path, a data frame, or a mapping of "
            "columns of equal length, each with values of one type."
        ) from error
