"""The rules by which release 0.1.0 read a table differently. An audit of its results names those that apply."""

from enum import StrEnum


class ReadingChange(StrEnum):
    TYPED_NUMBER = (
        "Release 0.1.0 could take the decimal point of a stored number such as 12.345 for a thousands mark. "
        "A number stored in a workbook, Parquet or JSON is now read as stored."
    )
    CONTRADICTED_DECIMAL_MARK = (
        "Release 0.1.0 read a column that contradicts `data.decimal` with both decimal marks. It is now refused."
    )
    RENAMED_KEY = "Release 0.1.0 read a JSON Lines key that is renamed in some lines as missing. It is now refused."
    HIDDEN_ROWS = "Release 0.1.0 analysed the hidden rows and hidden sheets of a workbook. They are now refused."
    PERCENT_FORMAT = (
        "Release 0.1.0 read a workbook cell shown as 80% as 0.8 in any column. It is now refused unless the column "
        "is a probability."
    )
    ESCAPED_LINE_BREAK = "Release 0.1.0 read a line break in a workbook cell as the text `_x000D_`. It is now decoded."
    ROUNDED_PROBABILITY = "Release 0.1.0 refused a probability a rounding error outside [0, 1]. It is now clipped."
    NEW_FORMAT = "Release 0.1.0 could not read this file format or layout in full. It is now read."
