"""What reader studies and studies of several classes add to the results."""

from planlock.results.descriptives import Curve
from planlock.results.record import Record


class ReaderEstimates(Record):
    number: int
    """From 1, in the natural order of the readers' names, which are identifiers and are not stored."""
    cases: tuple[int, ...]
    estimates: tuple[float | None, ...]
    """One for each side, as is `cases`."""
    standard_error: float | None = None
    """The jackknife standard error of the estimate, or of the difference of the two sides."""


class ReadingBlock(Record):
    """Readers who are connected by shared cases, and who share none with another block."""

    readers: tuple[int, ...]
    """As in `ReaderEstimates.number`."""
    cases: int
    reads: tuple[int, ...]
    """The rows with a reader's output in each modality, the test modality first."""
    cases_per_reader: tuple[int, int]
    """The minimum and the maximum, as is `readers_per_case`."""
    readers_per_case: tuple[int, int]


class VarianceComponents(Record):
    """Obuchowski and Rockette's, as estimated: a variance may be negative. `assume.pilot` takes the same keys."""

    cases: int
    var_reader: float
    var_interaction: float | None
    var_error: float
    cov1: float | None
    cov2: float
    cov3: float | None


class ReaderAnalysis(Record):
    """The components of one endpoint's average over readers."""

    readers: tuple[ReaderEstimates, ...]
    standard_error: float | None = None
    """Of the average, or of the difference of the two."""
    df: float | None = None
    """Null where the normal distribution applies."""
    components: VarianceComponents | None = None
    roc: tuple[Curve, ...] = ()
    """For an AUC: each side's average curve."""
    min_class_size: int | None = None
    """For an AUC in an incomplete design: the fewest cases that a reader has in a reference class on one side."""


class ConfusionMatrix(Record):
    counts: tuple[tuple[int, ...], ...]
    """A row for each reference class, and in it a count for each predicted class, both in the plan's order."""
    no_output: tuple[int, ...]
    """By reference class: analysed rows in which the model's output is missing or indeterminate."""
