"""Two proportions on different rows."""

import math
from functools import partial
from typing import Literal, NamedTuple, Self

from planlock.catalogue.specs import NON_NEGATIVE, Scale
from planlock.stats.comparisons.contrast import PROPORTION_DIFFERENCE_BOUNDS, compute_z_score
from planlock.stats.comparisons.mover import build_mover_inference
from planlock.stats.inference import Inference, invert_score_test
from planlock.stats.intervals.proportion import infer_wilson
from planlock.stats.scales import compute_contrast
from planlock.stats.statistic import RowMean

_MAX_SOLVED_DIFFERENCE = 1 - 1e-5
# `widening` applies the correction only where it widens the interval.
type SkewnessCorrection = Literal["full", "widening"]


class Count(NamedTuple):
    """Events among rows. Effective counts need not be whole."""

    events: float
    rows: float

    @classmethod
    def from_mean(cls, proportion: RowMean) -> Self:
        return cls(int(proportion.values.sum()), len(proportion.values))

    @property
    def proportion(self) -> float:
        return self.events / self.rows

    def compute_variance(self, proportion: float) -> float:
        return proportion * (1 - proportion) / self.rows

    def compute_third_moment(self, proportion: float) -> float:
        """The third central moment."""
        return self.compute_variance(proportion) * (1 - 2 * proportion) / self.rows


def _solve_mle_at_difference(first: Count, second: Count, null: float) -> float:
    """Return the MLE of the second proportion given that the first exceeds it by `null`: a root of a cubic."""
    if abs(null) > _MAX_SOLVED_DIFFERENCE:
        # Two roots merge at ±1 and lose their digits, but the root's relative position in its range has converged.
        solved = math.copysign(_MAX_SOLVED_DIFFERENCE, null)
        position = (_solve_mle_at_difference(first, second, solved) - max(0, -solved)) / (1 - _MAX_SOLVED_DIFFERENCE)
        return max(0, -null) + position * (1 - abs(null))
    total, events = first.rows + second.rows, first.events + second.events
    b = ((first.rows + 2 * second.rows) * null - total - events) / (3 * total)
    c = ((second.rows * null - total - 2 * second.events) * null + events) / total
    d = second.events * null * (1 - null) / total
    q = b**3 - b * c / 2 + d / 2
    p = math.sqrt(max(b * b - c / 3, 0))
    cosine = min(max(q / p**3, -1), 1) if p else 0
    root = 2 * p * math.cos((math.pi + math.acos(cosine)) / 3) - b
    return min(max(root, 0, -null), 1, 1 - null)


def _solve_mle_at_ratio(first: Count, second: Count, null: float) -> float:
    """Return the MLE of the second proportion given that the first is `null` times it: a root of a quadratic."""
    events = first.events + second.events
    b = (first.rows + second.events) * null + first.events + second.rows
    root = math.sqrt(max(b * b - 4 * (first.rows + second.rows) * null * events, 0))
    return min(2 * events / (b + root), 1, 1 / null)


def _correct_skewness(z: float, skewness: float, correction: SkewnessCorrection) -> float:
    """Return the root u of u + skewness (u² - 1) / 6 = z. For |z| <= 1, which no claim concerns, return z.

    Gart and Nam, Biometrics 1988;44:323 for the ratio and 1990;46:637 for the difference.
    """
    size, bend = abs(z), math.copysign(1, z) * skewness / 6
    if size <= 1 or (bend <= 0 and correction == "widening"):
        return z
    return math.copysign(2 * (size + bend) / (1 + math.sqrt(max(1 + 4 * bend * (size + bend), 0))), z)


def invert_unpaired_score_test(
    first: Count,
    second: Count,
    scale: Scale,
    inflation: float = 1.0,
    *,
    correction: SkewnessCorrection | None = None,
    df: float = math.inf,
) -> Inference:
    """Inverts (p1 - p2 - δ) / sqrt(V1 + V2), or (p1 - R p2) / sqrt(V1 + R² V2), with the variances times `inflation`.

    Each V is binomial at the maximum likelihood proportions under the null value. With an inflation of 1 these are the
    intervals of Mee (Biometrics 1984;40:1175) and Koopman (Biometrics 1984;40:513). `correction` corrects the
    statistic for its skewness.
    """

    def compute_z(null: float) -> float:
        if scale == "difference":
            factor, shift, proportion = 1.0, null, _solve_mle_at_difference(first, second, null)
        else:
            factor, shift, proportion = null, 0.0, _solve_mle_at_ratio(first, second, null)
        other = factor * proportion + shift
        variance = inflation * (first.compute_variance(other) + factor**2 * second.compute_variance(proportion))
        score = compute_z_score(first.proportion - factor * second.proportion - shift, variance)
        if not (correction and score):
            return score
        return _correct_skewness(
            score,
            (first.compute_third_moment(other) - factor**3 * second.compute_third_moment(proportion)) / variance**1.5,
            correction,
        )

    bounds = PROPORTION_DIFFERENCE_BOUNDS if scale == "difference" else NON_NEGATIVE
    return invert_score_test(
        float(compute_contrast((first.proportion, second.proportion), scale)), compute_z, bounds, df=df
    )


def infer_miettinen_nurminen(
    first: RowMean, second: RowMean, scale: Scale, *, correction: SkewnessCorrection | None = None
) -> Inference:
    """The score interval with the variance times N / (N - 1) (Miettinen and Nurminen, Stat Med 1985;4:213)."""
    total = len(first.values) + len(second.values)
    return invert_unpaired_score_test(
        Count.from_mean(first), Count.from_mean(second), scale, total / (total - 1), correction=correction
    )


infer_guarded_score = partial(infer_miettinen_nurminen, correction="widening")
# The skewness-corrected asymptotic score interval (Laud, Pharm Stat 2017;16:334).
infer_scas = partial(infer_miettinen_nurminen, correction="full")


def infer_newcombe(first: RowMean, second: RowMean, scale: Scale) -> Inference:
    """MOVER on Wilson's limits: method 10 of Newcombe, Stat Med 1998;17:873."""
    return build_mover_inference(
        (first.estimate, second.estimate), (infer_wilson(first), infer_wilson(second)), scale=scale
    )
