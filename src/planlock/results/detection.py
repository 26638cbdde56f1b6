"""The counts and the FROC curve of a detection study. They hold no score and no position."""

from planlock.results.record import Record


class FrocPoint(Record):
    false_positives_per_case: float
    sensitivity: float
    lower: float | None = None
    upper: float | None = None
    """The pointwise limits of `sensitivity`, at `testing.confidence`."""


class DetectionSummary(Record):
    """One model in one arm. In a reader study, counts are totals over the reads and points are readers' averages."""

    model: str
    arm: str | None
    rows: int
    rows_with_lesions: int
    lesions: int
    detected: int
    false_positives: int
    ignored_marks: int
    """`detected`, `false_positives` and `ignored_marks` count the marks at or beyond any threshold."""
    operating_point: FrocPoint | None
    curve: tuple[FrocPoint, ...]
    band_method: str | None
    """The title of the method that gave the limits of `curve`."""
