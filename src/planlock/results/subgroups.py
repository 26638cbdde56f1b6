"""Results within subgroups."""

from planlock.results.claims import Finding
from planlock.results.record import Prose, Record


class Contrast(Finding):
    """An endpoint in the first level minus the same endpoint in the second."""

    endpoint: str
    first: str
    second: str


class Heterogeneity(Record):
    """A test that an endpoint is the same in all levels. It is descriptive and spends no alpha."""

    statistic: float | None
    df: int | None
    p_value: float | None
    reason: Prose = None
    permutations: int | None = None
    """The number of random permutations behind `p_value`. None where it is from the chi-squared distribution."""


class PooledEstimate(Record):
    """A random-effects mean over the levels. `tau2` is on `scale`, and the estimates on the metric's own scale."""

    scale: str
    """`identity`, `logit`, `log` or `fisher_z`."""
    confidence: float
    estimate: float | None = None
    lower: float | None = None
    upper: float | None = None
    prediction_lower: float | None = None
    prediction_upper: float | None = None
    tau2: float | None = None
    i2: float | None = None
    """A proportion, from Cochran's Q."""
    weights: dict[str, float] = {}
    """By pooled level. They sum to 1."""
    omitted_levels: tuple[str, ...] = ()
    """The planned levels without a finite estimate and a positive variance on `scale`."""
    reason: Prose = None


class LevelSize(Record):
    rows: int
    subjects: int


class SubgroupFinding(Record):
    sizes: dict[str, LevelSize]
    """By level, in order. Empty levels stay, and rows without a level are listed last."""
    levels: dict[str, dict[str, Finding]]
    """By level, then by endpoint."""
    contrasts: tuple[Contrast, ...] = ()
    heterogeneity: dict[str, Heterogeneity] = {}
    """By endpoint."""
    pooled: dict[str, PooledEstimate] = {}
    """By endpoint."""
