"""Intervals for correlations and Deming coefficients that do not assume normal values or a constant error SD."""

import math
from collections.abc import Callable

import numpy as np

from planlock.stats.agreement import moments
from planlock.stats.agreement.jackknife import compute_jackknife_values, compute_jackknife_z_values
from planlock.stats.agreement.moments import FISHER_Z, MomentStatistic
from planlock.stats.inference import LOG, Inference, NoIntervalError, build_wald_inference, combine_widest
from planlock.stats.intervals.effective_size import count_subjects
from planlock.stats.statistic import FloatArray, IndexArray


def _get_residual_df(unit: IndexArray) -> int:
    """Return K - 2 for K subjects."""
    subject_count = count_subjects(unit)
    if subject_count < 3:
        raise NoIntervalError(f"This interval needs at least three subjects; found {subject_count}.")
    return subject_count - 2


def compute_leverage_df(unit: IndexArray, sums: FloatArray) -> float:
    """Return (Σ h)² / Σ h², at most K - 2, where h is a unit's sum of squares of `sums` about their overall mean.

    This effective number of clusters (Carter, Schnepel and Steigerwald 2017, doi:10.1162/REST_a_00639) is small if a
    few subjects determine a slope.
    """
    max_df, leverage = _get_residual_df(unit), np.bincount(unit, (sums - sums.mean()) ** 2)
    return min(float(leverage.sum() ** 2 / (leverage**2).sum()), max_df) if leverage.any() else max_df


def _compute_jackknife_error(values: FloatArray) -> float:
    """Return the standard error from the jackknife `values`, or 0 if they differ only by rounding error."""
    if not np.isfinite(values).all():
        return math.nan
    is_constant = np.ptp(values) <= moments.ROUNDING * np.abs(values).max()
    return 0.0 if is_constant else math.sqrt((len(values) - 1) * values.var())


def _compute_jackknife_z_error(coefficient: MomentStatistic) -> float:
    return _compute_jackknife_error(compute_jackknife_z_values(coefficient))


def _infer_correlation(
    coefficient: MomentStatistic, compute_robust_error: Callable[[MomentStatistic], float]
) -> Inference:
    moments.validate_coefficient(coefficient)
    df = _get_residual_df(coefficient.unit)
    # A robust error is often too small in the samples that overstate the coefficient.
    error = max(compute_robust_error(coefficient), moments.compute_normal_z_error(coefficient))
    return build_wald_inference(coefficient.estimate, error, df=df, link=FISHER_Z)


def infer_jackknife_z(coefficient: MomentStatistic) -> Inference:
    """atanh(estimate) ± t(K - 2) times the larger of the jackknife SE over K subjects and the normal-theory SE."""
    return _infer_correlation(coefficient, _compute_jackknife_z_error)


def infer_sandwich_z(coefficient: MomentStatistic) -> Inference:
    """atanh(estimate) ± t(n - 2) times the larger of the sandwich SE and the normal-theory SE."""
    return _infer_correlation(coefficient, moments.compute_sandwich_z_error)


def _compute_deming_error(coefficient: MomentStatistic) -> float:
    if abs(moments.compute_pearson(coefficient.moments)[0]) > 1 - moments.ROUNDING:
        raise NoIntervalError("All points lie on one line, so the interval would have no width.")
    return _compute_jackknife_error(compute_jackknife_values(coefficient))


def infer_linnet_jackknife(coefficient: MomentStatistic) -> Inference:
    """The estimate ± t(K - 2) times its standard error from leaving out each of K subjects (Linnet 1993)."""
    df = _get_residual_df(coefficient.unit)
    return build_wald_inference(coefficient.estimate, _compute_deming_error(coefficient), df=df)


def infer_leverage_jackknife(coefficient: MomentStatistic) -> Inference:
    """Linnet's interval with `compute_leverage_df` of x + y as its degrees of freedom.

    The standard error of a slope b rises with it, so for b > 0 the interval also covers b exp(± t(K - 2) SE / b).
    """
    x, y = coefficient.sums.terms[:2]
    df = compute_leverage_df(coefficient.unit, x + y)
    estimate, error = coefficient.estimate, _compute_deming_error(coefficient)
    inference = build_wald_inference(estimate, error, df=df)
    if coefficient.compute_value is not moments.compute_deming_slope or estimate <= 0:
        return inference
    log_inference = build_wald_inference(estimate, error / estimate, df=_get_residual_df(coefficient.unit), link=LOG)
    return combine_widest(inference, log_inference)
