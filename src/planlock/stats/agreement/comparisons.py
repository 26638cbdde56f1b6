"""The difference between two models, or two arms, in a limit of agreement, a correlation or a Deming coefficient."""

import math

import numpy as np
from scipy import special

from planlock.catalogue.specs import Scale, Side
from planlock.stats.agreement.jackknife import compute_jackknife_values, compute_jackknife_z_values
from planlock.stats.agreement.moments import MomentStatistic, validate_coefficient
from planlock.stats.comparisons.contrast import build_wald_contrast
from planlock.stats.inference import Inference, NoIntervalError, combine_widest, invert_limits
from planlock.stats.statistic import FloatArray, SumsStatistic, zero_cancellation_error

# The first grid has steps of 2 degrees. Each further grid spans two steps of the previous one.
_ANGLE_OFFSETS = [np.linspace(-math.pi, math.pi, 181) / 90**level for level in range(3)]
# Smaller deviations on Fisher's z scale are rounding error.
_MIN_Z_DEVIATION = 1e-9


def _compute_jackknife_deviations(first: SumsStatistic, second: SumsStatistic) -> FloatArray:
    """Return the difference without each subject of either side, minus the mean of those differences."""
    units = np.union1d(first.unit, second.unit)
    values = np.array([[first.estimate], [second.estimate]]).repeat(len(units), axis=1)
    for side_values, statistic in zip(values, (first, second), strict=True):
        side_values[np.isin(units, statistic.unit)] = compute_jackknife_values(statistic)
    if not np.isfinite(values).all():
        raise NoIntervalError("Without one of the subjects an estimate is undefined, so the jackknife has no variance.")
    differences = values[0] - values[1]
    deviations = differences - differences.mean()
    is_constant = not zero_cancellation_error(deviations, float(np.abs(values).max())).any()
    return np.zeros(len(units)) if is_constant else np.asarray(deviations)


def infer_jackknife_difference(first: SumsStatistic, second: SumsStatistic, scale: Scale) -> Inference:
    """The difference ± t(K - 1) times its standard error from leaving out each of K subjects."""
    squares = _compute_jackknife_deviations(first, second) ** 2
    df = len(squares) - 1
    return build_wald_contrast(first.estimate, second.estimate, scale, df * float(squares.mean()), df=df)


def infer_satterthwaite_difference(first: SumsStatistic, second: SumsStatistic, scale: Scale) -> Inference:
    """The jackknife interval with 2 K / (g - (K - 3) / (K - 1)) degrees of freedom, at most K - 1.

    g is the kurtosis of the K jackknife values. These are Satterthwaite's degrees of freedom of their variance. Each
    limit is at least as far out as that of the t(K - 1) interval moved by 2 s SE, where s = Σe³ / (Σe²)^1.5 is the
    skewness of the estimate, from the subjects' deletion effects e. Johnson's correction (J Am Stat Assoc 1978;73:536)
    is 1.45 s at an alpha of 2.5%; the larger constant is planlock's, as a sample understates its skewness.
    """
    deviations = _compute_jackknife_deviations(first, second)
    squares = deviations**2
    count, mean_square = len(squares), float(squares.mean())
    kurtosis = float(np.mean((squares / mean_square) ** 2)) if mean_square else math.inf
    df = min(2 * count / (kurtosis - (count - 3) / (count - 1)), count - 1)
    variance = (count - 1) * mean_square
    inference = build_wald_contrast(first.estimate, second.estimate, scale, variance, df=df)
    # Leaving out a subject moves the estimate against its effect.
    skewness = -float((squares * deviations).sum()) / float(squares.sum()) ** 1.5
    moved_estimate = first.estimate + 2 * skewness * math.sqrt(variance)
    return combine_widest(
        inference, build_wald_contrast(moved_estimate, second.estimate, scale, variance, df=count - 1)
    )


def infer_profile_z(first: MomentStatistic, second: MomentStatistic, scale: Scale) -> Inference:
    """The range of tanh(z1) - tanh(z2) over the ellipse (z - ẑ)ᵀ V⁻¹ (z - ẑ) <= t², where ẑ = atanh(estimates).

    V is the jackknife covariance over the K subjects of both models. This is the profile likelihood interval for a
    bivariate normal ẑ, and at a null value of 0 it is the t test of ẑ1 - ẑ2. t has K / 4 degrees of freedom. These are
    Satterthwaite's 2 K / (g - 1) for g = 9, the kurtosis of a normal pair's influence on Fisher's z.
    """
    validate_coefficient(first)
    validate_coefficient(second)
    values = np.array([compute_jackknife_z_values(first), compute_jackknife_z_values(second)])
    subject_count = values.shape[1]
    deviations = values - values.mean(axis=1, keepdims=True)
    if np.abs(deviations[0] - deviations[1]).max() < _MIN_Z_DEVIATION:
        raise NoIntervalError("The difference does not vary between subjects, so the interval would have no width.")
    # axes @ axes.T = V, also if V is singular.
    axes = np.linalg.qr(deviations.T, mode="r").T * math.sqrt((subject_count - 1) / subject_count)
    centre = np.arctanh([[first.estimate], [second.estimate]])

    def compute_limit(alpha: float, side: Side) -> float:
        radius, angle = -float(special.stdtrit(subject_count / 4, alpha)), 0.0
        # The difference has no stationary point, so its extremes are on the boundary.
        for offsets in _ANGLE_OFFSETS:
            angles = angle + offsets
            coefficients = np.tanh(centre + radius * axes @ np.array([np.cos(angles), np.sin(angles)]))
            differences = side * (coefficients[0] - coefficients[1])
            angle = angles[differences.argmin()]
        return side * float(differences.min())

    return invert_limits(compute_limit)
