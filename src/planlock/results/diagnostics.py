"""What a reviewer needs to judge the method behind a tested hypothesis. No verdict depends on it."""

from planlock.catalogue.origins import OriginKind
from planlock.results.estimate import Interval
from planlock.results.record import Prose, Record
from planlock.results.trials import MissingOutcomeAnalysis


class MethodOrigin(Record):
    kind: OriginKind
    implementation: Prose = None
    """The outside function that gives the same limits."""
    formula: Prose = None


class ConventionalAnalysis(Interval):
    """The textbook method on the same rows. Its limits are null where it gives no interval."""

    p_value: float | None
    met: bool
    """Whether the planned procedure meets the hypothesis when every hypothesis uses its conventional method."""
    agrees: bool
    """Whether `met` equals the outcome under the planned methods."""


class ClusterEffect(Record):
    design_effect: float
    """The estimate's sandwich variance over clusters, divided by that over rows taken as independent."""
    effective_size: float
    """The rows in the estimate's denominator, divided by `design_effect`."""


class TippingPoint(Record):
    subjects: int | None
    """The fewest further worst-case subjects (clusters, if any) with which the hypothesis is not met at `level`."""
    level: float
    """The one-sided significance level at which the hypothesis was tested."""
    reason: Prose = None
    """Why `subjects` is null."""


class MethodDiagnostics(Record):
    origin: MethodOrigin
    conventional: ConventionalAnalysis | None = None
    """Null where the planned method is the conventional one, or where none was computed."""
    clustering: ClusterEffect | None = None
    tipping_point: TippingPoint | None = None
    """For a met hypothesis on a metric with finite bounds."""
    missing_outcomes: MissingOutcomeAnalysis | None = None
