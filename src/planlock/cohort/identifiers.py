"""The subject identifiers of a file, for testing whether two files share any."""

from planlock.protocol.plan import Plan
from planlock.tables.cells.arrays import build_cells, normalize_identifiers
from planlock.tables.cells.column import ROUNDED_IDENTIFIER_ERROR
from planlock.tables.cells.errors import CellErrors, raise_if_errors
from planlock.tables.parsers import read_sheet
from planlock.tables.source import DataFiles


def find_similar_identifiers(subjects: set[str], others: set[str]) -> list[str]:
    """Return the `subjects` that are among `others` but for letter case, leading zeros or a zero fraction."""
    other_keys = set(normalize_identifiers(build_cells(list(others))).to_pylist())
    sorted_subjects = sorted(subjects)
    keys = normalize_identifiers(build_cells(sorted_subjects)).to_pylist()
    return [subject for subject, key in zip(sorted_subjects, keys, strict=True) if key in other_keys]


def read_identifiers(files: DataFiles, column: str, plan: Plan | None = None) -> set[str]:
    """Return the distinct non-missing cells of `column`, exactly as written, from each of `files` that has it."""
    requested_columns = [column]
    if plan and files.labels and plan.data.join_column:
        # The join column locates the header of a file that lacks `column`.
        requested_columns.append(plan.data.join_column)
    sheets = [read_sheet(file, requested_columns) for file in files.row_tables.values()]
    sources = [sheet.build_columns("data")[column] for sheet in sheets if column in sheet.cells]
    if not sources:
        raise_if_errors([sheets[0].header.build_missing_column_error(column)])
    errors = CellErrors(files.redact_values)
    for source in sources:
        # A rounded identifier would match no subject, so the files would appear disjoint.
        errors.add_errors(column, source, source.rounded_identifier_mask.nonzero()[0], *ROUNDED_IDENTIFIER_ERROR)
    errors.raise_if_any()
    identifiers = {text for source in sources for text in source.cells.unique().to_pylist()}
    return identifiers - {"", *(plan.data.missing if plan else ())}
