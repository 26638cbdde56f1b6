"""Size limits of data files. Input past a limit is refused before it fills the memory."""

from planlock.errors import DataError

MAX_FILE_BYTES = 2**30
MAX_PART_COUNT = 100_000
MAX_ROW_COUNT = 20_000_000
MAX_COLUMN_COUNT = 20_000
MAX_WORKBOOK_BYTES = 2**29
MAX_LINES_ABOVE_HEADER = 100
MAX_LISTED_ERRORS = 20


def enforce_limit(
    file: object, count: int, limit: int, unit: str, hint: str = "Check that it is the right file."
) -> None:
    """Raise `DataError` naming `file` if `count` exceeds `limit`. Both are in `unit`."""
    if count > limit:
        raise DataError(f"{file}: It has more than {limit:,} {unit}, which is the limit. {hint}")
