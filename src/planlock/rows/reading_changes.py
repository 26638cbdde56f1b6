"""The rules by which release 0.1.0 built rows differently. An audit of its results names those that apply."""

from enum import StrEnum


class RowReadingChange(StrEnum):
    IDENTIFIER = (
        "Release 0.1.0 accepted a placeholder such as `NA` as an identifier, and counted identifiers that differ only "
        "in letter case or by a zero fraction as two. They are now refused."
    )
    FILTER_NEAR_MISS = (
        "Release 0.1.0 ignored a cell that resembles a value of `exclude` or `where`, and a comparison typed as such "
        "a value. They are now refused."
    )
    THRESHOLD_SCALE = (
        "Release 0.1.0 accepted scores on a scale 100 times that of their threshold. They are now refused."
    )
    SUMMARY_ROW = "Release 0.1.0 could count a summary row, such as `Mean` or `SD`, as a subject. It is now refused."
    EXCLUDED_ROW = "Release 0.1.0 refused a repeated `id` or a summary among the excluded rows. It is now accepted."
    INFINITE_MEASURE = "Release 0.1.0 refused an infinite measure. It is now read if only medians use it."
    CENSORED_VALUE = "Release 0.1.0 refused a limit such as `>89` under `cuts`. It is now read if its level is certain."
