"""The observed risk and the likelihood ratio in each of a model's risk bands."""

from typing import Literal

from planlock.results.estimate import Interval
from planlock.results.record import Prose, Record


class BandEstimate(Interval):
    estimate: float | None


class RiskBand(Record):
    name: str
    positive: int
    negative: int
    """Unweighted row counts by reference class."""
    risk: BandEstimate
    likelihood_ratio: BandEstimate


class TrendTest(Record):
    """A descriptive, two-sided test of a linear trend in risk over equally spaced bands."""

    method: Literal["cochran_armitage", "sandwich_slope", "survey_slope"]
    statistic: float | None = None
    """z or t. It is positive if the risk increases with the model's output."""
    p_value: float | None = None
    reason: Prose = None


class RiskBands(Record):
    """Among the rows that have both a reference and an output."""

    bands: tuple[RiskBand, ...]
    trend: TrendTest
