"""How each data file was read. It holds no cell of the data."""

from typing import Literal

from planlock.results.record import Record

FileFormat = Literal["text", "excel", "parquet", "json_lines", "sas", "spss", "stata"]

_FORMATS = {
    "text": "text",
    "excel": "an Excel workbook",
    "parquet": "Parquet",
    "json_lines": "JSON Lines",
    "sas": "a SAS data set",
    "spss": "an SPSS file",
    "stata": "a Stata file",
}
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", " ": "spaces"}
_ENCODINGS = {"cp1252": "Windows-1252"}


class ParseSummary(Record):
    format: FileFormat
    rows: int
    empty_rows: int = 0
    """Rows below the header in which every cell is empty. They are not counted in `rows`."""
    header_line: int | None = None
    """Whatever stands above it is a title, and is not read."""
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    decimal_comma: tuple[str, ...] = ()
    """The columns in which a comma was read as the decimal mark."""
    unmatched: int | None = None
    """Of two joined files: this file's rows whose id the other file lacks."""
    compression: str | None = None
    part_count: int | None = None
    """The number of Parquet files, if the table is a directory."""


class FileRecord(Record):
    role: str
    """`data`, `labels`, or for a child table its kind and its file as the plan names it, as in `marks:marks.csv`."""
    name: str
    sha256: str
    reading: ParseSummary | None = None

    @property
    def description(self) -> str:
        reading = self.reading
        if reading is None:
            return f"{self.name} was not read."
        format_phrases = [
            _FORMATS[reading.format],
            reading.encoding and f"in {_ENCODINGS.get(reading.encoding, reading.encoding.upper())}",
            reading.separator and f"separated by {_SEPARATORS.get(reading.separator, reading.separator)}",
        ]
        details = [
            reading.compression and f"compressed with {reading.compression}",
            reading.part_count and f"a directory of {_format_count(reading.part_count, 'file')}",
            reading.sheet and f"sheet {reading.sheet}",
            reading.header_line and f"header in line {reading.header_line}",
            _format_count(reading.rows, "row"),
            reading.unmatched and f"{reading.unmatched:,} without a match in the other file",
            reading.empty_rows and f"{_format_count(reading.empty_rows, 'empty row')} skipped",
            reading.decimal_comma and f"decimal commas in {', '.join(reading.decimal_comma)}",
        ]
        detail_text = "; ".join(str(detail) for detail in details if detail)
        return f"{self.name} is {' '.join(filter(None, format_phrases))}: {detail_text}."


def _format_count(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
