"""One parser for each format. Each returns the requested columns as text, and refuses a damaged layout."""

import re
from collections.abc import Sequence
from dataclasses import replace

from planlock.errors import DataError
from planlock.tables.data_file import PARQUET_SIGNATURE, DataFile, require_statistical_extra
from planlock.tables.parsers.compressed import decompress_file, detect_compression
from planlock.tables.parsers.sheet import Sheet
from planlock.tables.reading_changes import ReadingChange
lazy from planlock.tables.parsers.excel import parse_workbook
lazy from planlock.tables.parsers.parquet import parse_parquet
lazy from planlock.tables.parsers.statistical import parse_statistical_file
lazy from planlock.tables.parsers.text import parse_text

# The content decides the format, since a file is bound by its digest and may be renamed.
_STATISTICAL_SIGNATURES = {
    "sas": rb"\x00{12}\xc2\xea\x81\x60",
    "sas_transport": rb"HEADER RECORD\*{7}LIB",
    "spss": rb"\$FL[23]",
    "stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00",
}
_UNSUPPORTED_SIGNATURES = {
    rb"\xd0\xcf\x11\xe0": "an Excel 97 workbook (.xls), or one with a password",
    rb"\*\*COMPRESSED\*\*": "a SAS CPORT file",
    rb"RD[XA][23]\n|X\n\x00\x00\x00[\x02\x03]": "an R data file",
    rb"%PDF": "a PDF",
    rb"(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)": "a web page or XML",
    rb"version https://git-lfs": "a Git LFS pointer, which `git lfs pull` replaces with the data",
}


def read_sheet(file: DataFile, requested_columns: Sequence[str]) -> Sheet:
    """Parse those of `requested_columns` that `file` has. The result has at least one column and one row."""
    compression = detect_compression(file.content)
    if compression:
        file.reading_changes.add(ReadingChange.NEW_FORMAT)
        file = decompress_file(file, compression)
    sheet = _parse_by_signature(file, requested_columns)
    if not sheet.reading.rows:
        raise DataError(f"{sheet.file}: There are no rows below the header. Check that it is the right file.")
    return replace(sheet, reading=sheet.reading.model_copy(update={"compression": compression}))


def _parse_by_signature(file: DataFile, requested_columns: Sequence[str]) -> Sheet:
    prefix = file.content[:64]
    for signature, description in _UNSUPPORTED_SIGNATURES.items():
        if re.match(signature, prefix, re.IGNORECASE):
            raise DataError(f"{file.path}: This is {description}. Save the table as CSV, .xlsx, Parquet or JSON Lines.")
    if file.parts or prefix.startswith(PARQUET_SIGNATURE):
        return parse_parquet(file, requested_columns)
    if prefix.startswith(b"PK\x03\x04"):
        return parse_workbook(file, requested_columns)
    for file_format, signature in _STATISTICAL_SIGNATURES.items():
        if re.match(signature, prefix):
            require_statistical_extra()
            file.reading_changes.add(ReadingChange.NEW_FORMAT)
            return parse_statistical_file(file, file_format, requested_columns)
    return parse_text(file, requested_columns)
