"""Intervals for a mean, and for other smooth statistics through their linearisation."""

import math

import numpy as np
from scipy import special

from planlock.catalogue.specs import NON_NEGATIVE, UNBOUNDED, Side
from planlock.stats.inference import (
    LOG,
    Inference,
    Link,
    NoIntervalError,
    build_wald_inference,
    clip_inference,
    combine_widest,
    invert_score_test,
    transform_inference,
)
from planlock.stats.intervals.max_influence import compute_max_subject_influence
from planlock.stats.intervals.variance import Sandwich
from planlock.stats.metrics.risk import StandardisedNetBenefit
from planlock.stats.statistic import FloatArray, RowMean, Statistic, SumsStatistic

_SQUARE = Link(lambda root: max(root, 0.0) ** 2, math.sqrt)


def infer_t(statistic: Statistic) -> Inference:
    """The estimate ± t(K - 1) times its sandwich standard error over K units: s / sqrt(n) for a mean of single rows."""
    if not math.isfinite(statistic.estimate):
        raise NoIntervalError(statistic.undefined_reason)
    sandwich = Sandwich.from_statistic(statistic)
    return build_wald_inference(statistic.estimate, math.sqrt(sandwich.variance), df=sandwich.df)


def infer_hall(statistic: Statistic) -> Inference:
    """The wider, on each side, of `infer_t` and the interval that refers T + a T² + a² T³ / 3 + a / 2 to t(K - 1).

    T is the studentised estimate and a = skewness / (3 sqrt(K)) (Hall, J R Stat Soc B 1992;54:221).
    """
    t_inference, sandwich = infer_t(statistic), Sandwich.from_statistic(statistic)
    corrected = build_hall_inference(statistic.estimate, math.sqrt(sandwich.variance), sandwich.df, sandwich.influence)
    return combine_widest(t_inference, corrected)


def build_hall_inference(estimate: float, error: float, df: float, influence: FloatArray) -> Inference:
    """Return Hall's interval for the standard error `error`, with the skewness of the units' `influence`."""
    a = float(((influence / np.linalg.norm(influence)) ** 3).sum()) / 3

    def compute_limit(alpha: float, side: Side) -> float:
        shifted = -side * float(special.stdtrit(df, alpha)) - a / 2
        root = math.cbrt(1 + 3 * a * shifted)
        # (root - 1) / a, in a form that stays exact as a nears zero.
        return estimate - error * 3 * shifted / (root * root + root + 1)

    def compute_p_value(null: float, side: Side) -> float:
        score = (estimate - null) / error
        return float(special.stdtr(df, -side * (score * (1 + a * score * (1 + a * score / 3)) + a / 2)))

    return Inference(compute_limit, compute_p_value)


def infer_rmse_hall(rmse: SumsStatistic) -> Inference:
    """The square roots of `infer_hall`'s limits for the mean squared error, the upper raised by the largest influence.

    Squares are so skewed that a sample usually lacks its share of large ones. The upper limit therefore allows for one
    more subject like the worst seen, as Fay and Feuer's does for a weighted rate (Stat Med 1997;16:791).
    """
    squares = RowMean(rmse.sums.terms[0], rmse.unit)
    observed, max_influence = infer_hall(squares), float(squares.compute_unit_influence().max())
    raised = transform_inference(
        observed, Link(lambda value: value - max_influence, lambda value: value + max_influence)
    )
    return transform_inference(clip_inference(combine_widest(observed, raised), NON_NEGATIVE), _SQUARE)


def infer_log_t(ratio: Statistic) -> Inference:
    """`infer_t` on the log scale."""
    if not 0 < ratio.estimate < math.inf:
        raise NoIntervalError("This method works on the log scale, so it needs an estimate above zero.")
    sandwich = Sandwich.from_statistic(ratio)
    return build_wald_inference(ratio.estimate, math.sqrt(sandwich.variance) / ratio.estimate, df=sandwich.df, link=LOG)


def infer_hall_or_score(benefit: StandardisedNetBenefit) -> Inference:
    """The wider, on each side, of `infer_hall` and of the score interval from x / sqrt(V + c max(x, 0)).

    x is the estimate minus the null value, and c the effect of one error. A lower truth means more errors, and so
    more variance than a sample without any shows.
    """
    sandwich, max_influence = Sandwich.from_statistic(benefit), compute_max_subject_influence(benefit)

    def compute_z(null: float) -> float:
        difference = benefit.estimate - null
        return difference / math.sqrt(sandwich.variance + max_influence * max(difference, 0))

    return combine_widest(
        infer_hall(benefit), invert_score_test(benefit.estimate, compute_z, UNBOUNDED, df=sandwich.df)
    )


def infer_betting(mean: RowMean) -> Inference:
    """A bound that holds at every sample size for values in [0, 1], however rare the extreme ones.

    If the mean is at most θ, the wealth Π (1 + c (x - θ) / θ) has an expectation of at most 1 for any stake c in
    [0, 1], and so has its average over stakes; by Markov's inequality its inverse is a p-value (Waudby-Smith and
    Ramdas, J R Stat Soc B 2024;86:1). The stakes are fixed, so the order of rows does not matter. A subject stakes in
    proportion to its rows.
    """
    if mean.values.min() < 0 or mean.values.max() > 1:
        raise NoIntervalError("The betting bound is for values from 0 to 1, and some lie outside.")
    rows = np.bincount(mean.unit)
    sizes = rows[rows > 0]
    means = np.bincount(mean.unit, mean.values)[rows > 0] / sizes
    # Halved until they suit the widest spread that the range allows.
    halvings = np.arange(max(math.ceil(math.log2(len(sizes)) / 2 - 1), 1))
    stakes = 0.99 * 0.5 ** halvings[:, None] * sizes / sizes.max()

    def compute_evidence(values: FloatArray, null: float) -> float:
        wealth = np.logaddexp.reduce(np.log1p(stakes * (values / null - 1)).sum(axis=1)) - math.log(len(stakes))
        return -float(special.ndtri_exp(-max(wealth, math.log(2))))

    def compute_z(null: float) -> float:
        # A bet against the observed mean never gains.
        return compute_evidence(means, null) if null < mean.estimate else -compute_evidence(1 - means, 1 - null)

    return invert_score_test(mean.estimate, compute_z, (0.0, 1.0))
