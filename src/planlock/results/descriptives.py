"""Summaries for tables and figures. They are counts, rates, averages and bins: never the value of one row."""

from itertools import pairwise

from planlock.results.bands import BandEstimate, RiskBands
from planlock.results.record import Record

MIN_SUBJECT_COUNT = 5
"""The subjects that each published curve step, histogram bin, plotted point and mean must cover."""
MIN_SUMMARY_SUBJECT_COUNT = 10
"""The subjects that the summary of a covariate must cover."""


class ClassCounts(Record):
    """Row counts by reference class."""

    positive: int
    negative: int


class ClassProportions(Record):
    """Proportions of the total sampling weight, by reference class."""

    positive: float
    negative: float


class WeightedResults(Record):
    """The weighted 2×2 table of the rows with a positive or negative result. Its four cells sum to 1."""

    positive: ClassProportions
    negative: ClassProportions


class ResultCounts(Record):
    """A model's results before any imputation, in the rows that have a reference."""

    positive: ClassCounts
    negative: ClassCounts
    indeterminate: ClassCounts
    missing: ClassCounts


class UnverifiedResultCounts(Record):
    """A model's positive and negative results in the rows whose reference is missing or indeterminate."""

    positive: int
    negative: int


class ReferenceCounts(ClassCounts):
    unknown: int
    """Rows whose reference is missing or indeterminate."""


class PairedResultCounts(Record):
    """The rows in which both models have a result, by which of them is positive."""

    model: str
    versus: str
    both: ClassCounts
    model_only: ClassCounts
    versus_only: ClassCounts
    neither: ClassCounts


class Curve(Record):
    x: tuple[float, ...]
    y: tuple[float, ...]


class ConfidenceBand(Record):
    """Pointwise 95% limits of a curve."""

    lower: Curve
    upper: Curve


class Histogram(Record):
    """Bins are closed on the left and may differ in width. The end bins also count the values beyond their edges."""

    edges: tuple[float, ...]
    counts: tuple[int, ...]

    @property
    def heights(self) -> list[float]:
        """The count of each bin for each width of the narrowest bin, so that a bar's area shows its count."""
        widths = [upper - lower for lower, upper in pairwise(self.edges)]
        return [count * min(widths) / width for count, width in zip(self.counts, widths, strict=True)]


class RankingCurves(Record):
    """Curves after the plan's imputation of missing outputs, as the endpoints are."""

    rows: ClassCounts
    roc: Curve
    precision_recall: Curve
    called_positive: ClassCounts | None = None
    """At the operating point."""
    weighted_rows: ClassProportions | None = None
    weighted_called_positive: ClassProportions | None = None
    """With sampling weights, the curves are weighted, and these two replace the counts."""
    roc_band: ConfidenceBand | None = None


class ScoreHistograms(Record):
    """The observed scores of each class, on the same edges."""

    positive: Histogram
    negative: Histogram


class RiskGroup(Record):
    rows: int
    mean_risk: float
    observed: float
    lower: float | None
    upper: float | None
    """Wilson's 95% limits; null where rows are clustered or weighted."""


class RiskDescriptives(Record):
    groups: tuple[RiskGroup, ...]
    smooth: Curve
    """The observed rate against the risk."""
    net_benefit: Curve
    net_benefit_of_all: Curve
    """The net benefit of treating all."""
    smooth_band: ConfidenceBand | None = None


class HorizonCurves(Record):
    """A model's curves against a time-to-event outcome at `horizon`, weighted for censoring."""

    horizon: float
    roc: Curve
    operating_point: tuple[float, float] | None = None
    """The false and the true positive rate at the threshold."""
    risks: RiskDescriptives | None = None
    """Its limits are Rothman's, and `smooth` is empty."""


class RegressionLine(Record):
    """The model's value against the reference, fitted to the rows that have both."""

    method: str
    slope: float
    intercept: float
    error_ratio: float | None = None


class Agreement(Record):
    """For a Bland-Altman plot of the model's value minus the reference against their mean."""

    rows: int
    bias: float
    lower: float
    upper: float
    """The limits of agreement: bias and 1.96 standard deviations."""
    mean_edges: tuple[float, ...]
    difference_edges: tuple[float, ...]
    cells: tuple[tuple[int, int, int], ...]
    """The bin of the mean, the bin of the difference and the row count of each plotted point."""
    lines: tuple[RegressionLine, ...] = ()


class Distribution(Record):
    """The distribution of a per-case measure. `mean` and `sd` are null if they are withheld or not finite."""

    histogram: Histogram
    mean: float | None
    sd: float | None
    failures: int | None
    """Rows at the worst value that the measure can take, such as a Dice of 0; null where it has none."""
    absent: int = 0
    """Analysed rows without the measure, which the other fields leave out."""
    quartiles: tuple[float, float, float] | None = None
    """Harrell-Davis estimates over the rows. Null for fewer than `MIN_SUMMARY_SUBJECT_COUNT` subjects."""
    both_empty: int = 0
    """Rows that `masks.both_empty: exclude` leaves out of the other fields."""
    axis_count: int | None = None
    """For a measure computed from masks: 2 or 3, if all cases have that many axes."""


class ModelDescriptives(Record):
    calls: ResultCounts | None = None
    weighted_calls: WeightedResults | None = None
    bands: RiskBands | None = None
    calls_without_reference: UnverifiedResultCounts | None = None
    disposition: dict[str, ReferenceCounts] = {}
    """If a reference is unknown: all rows after the planned exclusions, by `positive`, `negative` or `no` result."""
    accuracy: dict[str, BandEstimate] = {}
    """The measures of `calls`, by metric name."""
    worst_case: dict[str, BandEstimate] = {}
    """Sensitivity and specificity if every one of `calls_without_reference` is wrong."""
    ranking: RankingCurves | None = None
    scores: ScoreHistograms | None = None
    risks: RiskDescriptives | None = None
    agreement: Agreement | None = None
    measures: dict[str, Distribution] = {}
    horizons: tuple[HorizonCurves, ...] = ()


class CohortCounts(Record):
    rows: int
    subjects: int
    reference: ClassCounts | None = None
    """Rows, or in a reader study cases."""
    reference_subjects: ClassCounts | None = None
    """For a whole clustered cohort: the subjects with a row in each class."""


class NumericSummary(Record):
    """A summary of one value for each subject. The quartiles are Harrell-Davis estimates, not order statistics."""

    mean: float
    sd: float
    quartiles: tuple[float, float, float]


class Covariate(Record):
    """A numeric column that defines a subgroup. Summaries of small groups are withheld."""

    cohort: NumericSummary | None
    groups: dict[str, NumericSummary]
    """By arm or, without arms, for the `positive` and the `negative` reference."""


class Descriptives(Record):
    """Summaries of the analysed rows."""

    cohort: CohortCounts
    levels: dict[str, dict[str, CohortCounts]] = {}
    """By subgroup, then by level."""
    covariates: dict[str, Covariate] = {}
    """By column, and for the whole cohort only."""
    models: dict[str, ModelDescriptives] = {}
    weighted_prevalence: float | None = None
    """With sampling weights and a binary reference. All counts and covariate summaries are unweighted."""
    pairs: tuple[PairedResultCounts, ...] = ()
    arms: dict[str, Descriptives] = {}
    """The same within each arm of a trial."""
