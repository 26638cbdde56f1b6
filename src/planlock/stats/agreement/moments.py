"""Coefficients that are functions of the means and the covariance matrix of the reference x and the model's value y."""

import math
from collections.abc import Callable
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy import special

from planlock.catalogue.specs import Side
from planlock.stats.inference import Inference, Link, NoIntervalError, build_wald_inference, invert_limits
from planlock.stats.intervals.variance import Sandwich
from planlock.stats.statistic import FloatArray, GroupedWeightedSums, Sample, SumsStatistic, zero_cancellation_error

FISHER_Z = Link(lambda value: math.atanh(value) if abs(value) < 1 else math.copysign(math.inf, value), math.tanh)
ROUNDING = 1e-12


class Moments(NamedTuple):
    """Each field has one entry for each resample. Variances and the covariance are divided by `pair_count`."""

    pair_count: FloatArray
    x_mean: FloatArray
    y_mean: FloatArray
    x_variance: FloatArray
    y_variance: FloatArray
    covariance: FloatArray


def _compute_mean_squares(moments: Moments) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return the mean squares of subjects, methods and error in the two-way analysis of variance."""
    factor, total = moments.pair_count / (moments.pair_count - 1) / 2, moments.x_variance + moments.y_variance
    method_square = moments.pair_count * (moments.y_mean - moments.x_mean) ** 2 / 2
    return factor * (total + 2 * moments.covariance), method_square, factor * (total - 2 * moments.covariance)


def compute_icc(moments: Moments) -> FloatArray:
    """ICC(A,1) = (MSR - MSE) / (MSR + MSE + 2 (MSC - MSE) / n) (McGraw and Wong, Psychol Methods 1996;1:30)."""
    subjects, methods, error = _compute_mean_squares(moments)
    return np.asarray(
        ((subjects - error) / (subjects + error + 2 * (methods - error) / moments.pair_count)).clip(-1, 1)
    )


def compute_ccc(moments: Moments) -> FloatArray:
    """2 Sxy / (Sxx + Syy + (mean y - mean x)²) (Lin, Biometrics 1989;45:255)."""
    squared_bias = (moments.y_mean - moments.x_mean) ** 2
    return (2 * moments.covariance / (moments.x_variance + moments.y_variance + squared_bias)).clip(-1, 1)


def compute_pearson(moments: Moments) -> FloatArray:
    return np.asarray((moments.covariance / np.sqrt(moments.x_variance * moments.y_variance)).clip(-1, 1))


def compute_deming_slope(moments: Moments, error_ratio: float = 1.0) -> FloatArray:
    """(λ Syy - Sxx + sqrt((Sxx - λ Syy)² + 4 λ Sxy²)) / (2 λ Sxy) (Linnet, Clin Chem 1993;39:424).

    λ = `error_ratio` is the error variance of x over that of y. NaN where Sxy is 0.
    """
    excess = error_ratio * moments.y_variance - moments.x_variance
    root = np.sqrt(excess**2 + 4 * error_ratio * moments.covariance**2)
    # The two forms are equal, and each avoids cancellation for one sign of `excess`.
    slope = np.where(
        excess > 0, (excess + root) / (2 * error_ratio * moments.covariance), 2 * moments.covariance / (root - excess)
    )
    return np.where(moments.covariance == 0, math.nan, slope)


def compute_deming_intercept(moments: Moments, error_ratio: float = 1.0) -> FloatArray:
    return moments.y_mean - compute_deming_slope(moments, error_ratio) * moments.x_mean


class MomentStatistic(SumsStatistic):
    """`compute_value(moments, **parameters)` of the rows of `sample`."""

    def __init__(self, compute_value: Callable[..., FloatArray], sample: Sample, **parameters: float) -> None:
        self.compute_value = compute_value
        # Centring on an observed value keeps a constant column exactly zero.
        self._origin = [
            np.sort(values)[len(values) // 2] if len(values) else 0.0 for values in (sample.truth, sample.output)
        ]
        x, y = sample.truth - self._origin[0], sample.output - self._origin[1]
        super().__init__(
            GroupedWeightedSums(sample.unit, x, y, x * x, y * y, x * y),
            lambda totals: compute_value(self._compute_moments(totals), **parameters),
            "It needs a reference and a model’s value that both vary, and vary together.",
        )

    def _compute_moments(self, totals: FloatArray) -> Moments:
        count = totals[0, 0]
        x, y, xx, yy, xy = totals[1:, 0] / count
        x_variance, y_variance = zero_cancellation_error(xx - x * x, xx), zero_cancellation_error(yy - y * y, yy)
        # A covariance that is only rounding error would give a Deming slope near 1e16.
        is_correlated = (x_variance > 0) & (y_variance > 0) & (np.abs(xy - x * y) > ROUNDING * np.sqrt(abs(xx * yy)))
        covariance = np.where(is_correlated, xy - x * y, 0.0)
        return Moments(count, x + self._origin[0], y + self._origin[1], x_variance, y_variance, covariance)

    @cached_property
    def moments(self) -> Moments:
        return self._compute_moments(self.sums.observed)


build_icc = partial(MomentStatistic, compute_icc)
build_ccc = partial(MomentStatistic, compute_ccc)
build_pearson = partial(MomentStatistic, compute_pearson)
build_deming_slope = partial(MomentStatistic, compute_deming_slope)
build_deming_intercept = partial(MomentStatistic, compute_deming_intercept)


def validate_coefficient(coefficient: MomentStatistic) -> None:
    if len(coefficient.unit) < 4:
        raise NoIntervalError(f"This interval needs at least four pairs; found {len(coefficient.unit)}.")
    if abs(coefficient.estimate) > 1 - ROUNDING:
        raise NoIntervalError("The coefficient is at the end of its range, where this method gives no interval.")
    if not (coefficient.moments.x_variance[0] and coefficient.moments.y_variance[0]):
        raise NoIntervalError("The reference or the model’s value is constant, so this method gives no interval.")


def infer_icc_f(icc: MomentStatistic) -> Inference:
    """McGraw and Wong's F interval for ICC(A,1), with Satterthwaite's degrees of freedom."""
    validate_coefficient(icc)
    subjects, methods, error = (float(square[0]) for square in _compute_mean_squares(icc.moments))
    count = len(icc.unit)
    odds = 2 * icc.estimate / (count * (1 - icc.estimate))
    method_term, error_term = odds * methods, (1 + odds * (count - 1)) * error
    df = (method_term + error_term) ** 2 / (method_term**2 + error_term**2 / (count - 1))
    if not df >= 0.5:
        raise NoIntervalError(f"Satterthwaite’s degrees of freedom are {df:.2g}, too few for the F interval.")

    def compute_limit(alpha: float, side: Side) -> float:
        quantile = (
            1 / special.fdtri(df, count - 1, alpha) if side is Side.ABOVE else special.fdtri(count - 1, df, alpha)
        )
        denominator = quantile * (2 * methods + (count - 2) * error) + count * subjects
        return max(float(count * (subjects - quantile * error) / denominator), -1.0)

    return invert_limits(compute_limit)


def compute_normal_z_error(coefficient: MomentStatistic) -> float:
    """Return the standard error of atanh(`coefficient`) for independent, bivariate normal pairs.

    It is 1 / sqrt(n - 3) for Pearson's correlation. The CCC, and the ICC that differs from it by O(1 / n), have Lin's,
    as corrected in Biometrics 2000;56:324.
    """
    count, x_mean, y_mean, x_variance, y_variance, covariance = (float(value[0]) for value in coefficient.moments)
    if coefficient.compute_value is compute_pearson:
        return 1 / math.sqrt(count - 3)
    value = float(compute_ccc(coefficient.moments)[0])
    sd_product, squared_bias = math.sqrt(x_variance * y_variance), (y_mean - x_mean) ** 2
    accuracy, shift = 2 * sd_product / (x_variance + y_variance + squared_bias), squared_bias / sd_product
    variance = (
        (1 - (covariance / sd_product) ** 2) * accuracy**2 * (1 - value**2)
        + 2 * value**2 * accuracy * (1 - value) * shift
        - (value * accuracy * shift) ** 2 / 2
    ) / (count - 2)
    return math.sqrt(max(variance, 0.0)) / (1 - value**2)


def compute_sandwich_z_error(coefficient: MomentStatistic) -> float:
    """Return the sandwich standard error of atanh(`coefficient`)."""
    return math.sqrt(Sandwich.from_statistic(coefficient).variance) / (1 - coefficient.estimate**2)


def infer_fisher_z(coefficient: MomentStatistic) -> Inference:
    """atanh(estimate) ± z times its normal-theory standard error."""
    validate_coefficient(coefficient)
    return build_wald_inference(coefficient.estimate, compute_normal_z_error(coefficient), link=FISHER_Z)
