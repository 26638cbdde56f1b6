"""The constants of the adverse observation that the guarded design-based intervals add to a weighted sample."""

import math
from dataclasses import dataclass
from fractions import Fraction

# Of the effective size of the class that sets the threshold of a tied curve point. A sample that lacks that class's
# rows of the largest weight overstates it.
THRESHOLD_SIZE_FACTOR = Fraction(2, 3)
DEFAULT_CLUSTER_FACTOR = 1.75
# Two nearly identical models share their failures, so a floor is capped at this multiple of the comparison's h.
MAX_SPREAD_FACTOR = 4


@dataclass(frozen=True)
class FailureFloor:
    """See `planlock.stats.intervals.compared_survey` for the symbols."""

    extreme_factor: float
    """u, the factor of q, which for scores and risks is the favoured side's own."""
    spread_factor: float = 0
    """v, the factor of that side's own h."""
    max_failure_count: float = math.inf
    """f: the floor shrinks if the other side has more than this many failures of the size q."""
    perfect_factor: float = 0
    """p replaces u for a side without failures, so that its limit allows for about three unobserved ones."""

    def __str__(self) -> str:
        count = f"{self.max_failure_count:g}".replace("inf", "∞")
        return f"u = {self.extreme_factor:g}, v = {self.spread_factor:g}, f = {count}, p = {self.perfect_factor:g}"


@dataclass(frozen=True)
class Guard:
    """See `planlock.stats.intervals.adverse_influence` for the symbols."""

    added_count: float
    """c, the number of added observations."""
    cluster_factor: float = DEFAULT_CLUSTER_FACTOR
    """a: a reversed cluster counts for at most this multiple of the largest observed influence."""
    spread_factor: float = 0
    """b, the factor of h."""
    extreme_factor: float = 1
    """e, the factor of q."""
    is_net: bool = False
    """Whether the other limit's influence is subtracted, since failures on both sides leave the estimate unskewed."""
    floor: FailureFloor | None = None
    """For a comparison: the least distance from the estimate to a limit."""

    def __str__(self) -> str:
        constants = (
            f"c = {self.added_count:g}, a = {self.cluster_factor:g}, e = {self.extreme_factor:g}, "
            f"b = {self.spread_factor:g}"
        )
        reduction = ". In the t interval, |g| is reduced by that of the other limit, to no less than a fifth"
        return ", ".join(map(str, filter(None, (constants, self.floor)))) + reduction * self.is_net


@dataclass(frozen=True)
class GuardTable:
    """The guard of each metric of a method."""

    default: Guard
    by_metric_name: frozendict[str, Guard] = frozendict()

    def get_guard(self, metric_name: str) -> Guard:
        return self.by_metric_name.get(metric_name, self.default)

    def __str__(self) -> str:
        exceptions = (f" For `{name}`, {guard}." for name, guard in self.by_metric_name.items())
        return f"Here {self.default}.{''.join(exceptions)}"
