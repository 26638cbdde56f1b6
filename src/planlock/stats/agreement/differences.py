"""Limits of agreement, and the proportion within a tolerance. A difference is the model's value minus the reference."""

import math
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
from scipy import special

from planlock.catalogue.specs import Side
from planlock.stats.inference import Inference, NoIntervalError, build_wald_inference, invert_limits
from planlock.stats.statistic import FloatArray, GroupedWeightedSums, RowMean, Sample, SumsStatistic

AGREEMENT_QUANTILE = float(special.ndtri(0.975))
# A bound on the error of a difference of decimal numbers, relative to the sum of their absolute values.
_ROUNDING = 2 * float(np.finfo(float).eps)


def build_within_tolerance(sample: Sample, tolerance: float, relative: bool = False) -> RowMean:
    """The proportion with |difference| <= `tolerance`, times |reference| if `relative`, in decimal arithmetic."""
    magnitude = np.abs(sample.truth)
    limit = tolerance * magnitude if relative else tolerance
    return RowMean(np.abs(sample.output - sample.truth) <= limit + 2 * _ROUNDING * (magnitude + limit), sample.unit)


def build_extreme_rows(sample: Sample, rows: Sample, is_high: bool) -> Sample:
    """Return `rows` with values that are all within any tolerance if `is_high`, and otherwise all outside it."""
    return replace(rows, output=rows.truth if is_high else np.full(len(rows.unit), -math.inf))


class AgreementLimit(SumsStatistic):
    """bias + `quantile` × SD (Bland and Altman, Stat Methods Med Res 1999;8:135).

    With several pairs for a subject, the bias is the mean of the subjects' means, and SD² is their variance plus
    (1 - 1 / m) times the mean square within subjects, for the harmonic mean m of the numbers of pairs (Zou, Stat
    Methods Med Res 2013;22:630).
    """

    def __init__(self, quantile: float, sample: Sample) -> None:
        self.quantile = quantile
        differences, unit = sample.output - sample.truth, sample.unit
        self.sample = sample
        self._origin = float(differences.mean()) if len(unit) else 0.0
        self._rounding_error = 4 * _ROUNDING * float((np.abs(sample.output) + np.abs(sample.truth)).max(initial=0))
        weight = 1 / np.bincount(unit)[unit]
        subject_mean = np.bincount(unit, differences - self._origin)[unit] * weight
        deviation = differences - self._origin - subject_mean
        terms = weight, weight * subject_mean, weight * subject_mean**2, weight**2, deviation**2
        super().__init__(GroupedWeightedSums(unit, *terms), self._compute_limit, "It needs at least two subjects.")

    def _compute_components(self, totals: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
        """Return the bias, and the parts of SD² from between and from within subjects."""
        row_count, subject_count, total, square_total, reciprocal_total, within_total = totals[:, 0]
        mean = total / subject_count
        between = np.maximum(square_total - total * mean, 0) / (subject_count - 1)
        within = (1 - reciprocal_total / subject_count) * within_total / np.maximum(row_count - subject_count, 0.5)
        return mean + self._origin, np.where(subject_count > 1.5, between, math.nan), within

    def _compute_limit(self, totals: FloatArray) -> FloatArray:
        bias, between, within = self._compute_components(totals)
        return np.asarray(bias + self.quantile * np.sqrt(between + within))

    @cached_property
    def components(self) -> tuple[float, float, float]:
        """The observed bias, and the parts of SD² from between and from within subjects."""
        bias, between, within = (float(value[0]) for value in self._compute_components(self.sums.observed))
        return bias, between, within

    def compute_positive_sd(self) -> float:
        """Return the SD of the differences. Raise `NoIntervalError` if it is no more than rounding error."""
        sd = math.sqrt(sum(self.components[1:]))
        if sd <= self._rounding_error:
            raise NoIntervalError("All differences are equal, so the interval would have no width.")
        return sd


build_lower_limit = partial(AgreementLimit, -AGREEMENT_QUANTILE)
build_upper_limit = partial(AgreementLimit, AGREEMENT_QUANTILE)


def infer_noncentral_t(limit: AgreementLimit) -> Inference:
    """Exact for normal differences: (true limit - bias) sqrt(n) / SD has the distribution t(n - 1, z sqrt(n))."""
    count, bias = len(limit.unit), limit.components[0]
    error, noncentrality = limit.compute_positive_sd() / math.sqrt(count), limit.quantile * math.sqrt(count)

    def compute_limit(alpha: float, side: Side) -> float:
        return bias + side * error * float(special.nctdtrit(count - 1, side * noncentrality, alpha))

    def compute_p_value(null: float, side: Side) -> float:
        p_value = float(special.nctdtr(count - 1, side * noncentrality, side * (null - bias) / error))
        # SciPy returns NaN where a tail underflows.
        return float(side * (null - limit.estimate) > 0) if math.isnan(p_value) else p_value

    return Inference(compute_limit, compute_p_value)


def infer_bland_altman(limit: AgreementLimit) -> Inference:
    """The limit ± t(n - 1) SD sqrt(1 / n + z² / (2 (n - 1)))."""
    count = len(limit.unit)
    error = limit.compute_positive_sd() * math.sqrt(1 / count + limit.quantile**2 / (2 * (count - 1)))
    return build_wald_inference(limit.estimate, error, df=count - 1)


def _estimate_kurtosis(sample: Sample) -> float:
    """Return the larger of the differences' kurtosis and 3 mean(s⁴) / mean(s²)², which is at least 3.

    s is the least-squares line of |difference - its mean| on x + y. The second term is the kurtosis of normal
    differences whose SD is proportional to s. It is the less variable of the two if the SD rises with the value.
    """
    differences, sums = sample.output - sample.truth, sample.output + sample.truth
    deviations, sums = np.abs(differences - differences.mean()), sums - sums.mean()
    fitted = deviations.mean() + sums * (sums @ deviations) / (sums @ sums or 1.0)
    return max(
        float(factor * np.mean(squares**2) / np.mean(squares) ** 2)
        for factor, squares in ((1, deviations**2), (3, fitted**2))
    )


def _build_mover_inference(limit: AgreementLimit, df_factor: float) -> Inference:
    sd, (_, between, within) = limit.compute_positive_sd(), limit.components
    subject_count = np.count_nonzero(np.bincount(limit.unit))
    # Below one degree of freedom, chi-squared quantiles underflow.
    components = [
        (part, max(df_factor * df, 1.0) / 2)
        for part, df in ((between, subject_count - 1), (within, len(limit.unit) - subject_count))
        if df
    ]

    def compute_limit(alpha: float, side: Side) -> float:
        is_sd_lower = side * limit.quantile > 0
        invert_gamma = special.gammainccinv if is_sd_lower else special.gammaincinv
        changes = [part * (shape / invert_gamma(shape, alpha) - 1) for part, shape in components]
        # For alpha near 0.5 a lower chi-squared limit exceeds the estimate. Its distance would then rise with alpha.
        distance = math.hypot(*(min(change, 0.0) if is_sd_lower else change for change in changes))
        sd_limit = math.sqrt(max(sd**2 - distance, 0.0) if is_sd_lower else sd**2 + distance)
        bias_distance = float(special.ndtri(alpha)) * math.sqrt(between / subject_count)
        return limit.estimate - side * math.hypot(bias_distance, limit.quantile * (sd_limit - sd))

    return invert_limits(compute_limit)


def infer_mover(limit: AgreementLimit) -> Inference:
    """Zou's MOVER interval, from normal limits for the bias and chi-squared limits for each variance component."""
    return _build_mover_inference(limit, 1.0)


def infer_mover_kurtosis(limit: AgreementLimit) -> Inference:
    """Zou's interval with its degrees of freedom times 2 / (kurtosis - 1), and at least 1.

    A sample variance has a relative variance near (kurtosis - 1) / n, and a chi-squared variable one of 2 / df.
    """
    limit.compute_positive_sd()
    return _build_mover_inference(limit, 2 / (_estimate_kurtosis(limit.sample) - 1))
