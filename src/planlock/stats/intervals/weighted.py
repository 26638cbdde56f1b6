"""The published design-based intervals for one weighted estimate, or for the difference or ratio of two."""

import math
from collections.abc import Sequence

from scipy import special

from planlock.catalogue.specs import NON_NEGATIVE, UNBOUNDED, Scale, Side
from planlock.stats.design_variance import compute_design_variance
from planlock.stats.inference import (
    IDENTITY,
    LOG,
    LOGIT,
    Inference,
    Link,
    NoIntervalError,
    build_wald_inference,
    invert_limits,
)
from planlock.stats.intervals.proportion import invert_binomial_test
from planlock.stats.scales import compute_contrast
from planlock.stats.statistic import Statistic

BOUNDS_BY_LINK = {IDENTITY: UNBOUNDED, LOG: NON_NEGATIVE, LOGIT: (0.0, 1.0)}


def get_contrast_link(scale: Scale) -> Link:
    return IDENTITY if scale == "difference" else LOG


def compute_estimate(statistics: Sequence[Statistic], scale: Scale) -> float:
    estimate = float(compute_contrast([statistic.estimate for statistic in statistics], scale))
    if not math.isfinite(estimate):
        raise NoIntervalError("A design-based interval needs a finite estimate.")
    return estimate


def build_t_inference(estimate: float, standard_error: float, df: int, link: Link) -> Inference:
    """link(`estimate`) ± t(`df`) times the delta-method error. `standard_error` is on the estimate's own scale."""
    low, high = BOUNDS_BY_LINK[link]
    if not low < estimate < high:
        raise NoIntervalError(f"The estimate is {estimate:g}, at an end of its range, where this method has no limits.")
    derivative = {IDENTITY: 1.0, LOG: estimate, LOGIT: estimate * (1 - estimate)}[link]
    return build_wald_inference(estimate, standard_error / derivative, df=df, link=link)


def _infer_t(statistics: Sequence[Statistic], link: Link, scale: Scale = "difference") -> Inference:
    estimate = compute_estimate(statistics, scale)
    return build_t_inference(estimate, *compute_design_variance(statistics, scale), link)


def infer_t(statistic: Statistic) -> Inference:
    """θ ± t(df) SE, with the design's degrees of freedom."""
    return _infer_t([statistic], IDENTITY)


def infer_log_t(statistic: Statistic) -> Inference:
    """log θ ± t(df) SE / θ."""
    return _infer_t([statistic], LOG)


def infer_logit_t(statistic: Statistic) -> Inference:
    """logit θ ± t(df) SE / (θ (1 - θ)), as `survey::svyciprop(method = "xlogit")`."""
    return _infer_t([statistic], LOGIT)


def infer_contrast_t(first: Statistic, second: Statistic, scale: Scale) -> Inference:
    """The difference, or the logarithm of the ratio, ± t(df) SE, from the difference of the influence values."""
    return _infer_t([first, second], get_contrast_link(scale), scale)


def infer_korn_graubard(proportion: Statistic) -> Inference:
    """Clopper-Pearson limits at the size p (1 - p) / SE² × (t(n - 1) / t(df))², for n rows.

    Korn and Graubard, Surv Methodol 1998;24:193, as `survey::svyciprop(method = "beta")`.
    """
    estimate, (standard_error, df) = proportion.estimate, compute_design_variance([proportion])
    if not (standard_error and 0 < estimate < 1):
        raise NoIntervalError("The standard error is zero, so the effective sample size is undefined.")

    def compute_limit(alpha: float, side: Side) -> float:
        quantile_ratio = float(special.stdtrit(len(proportion.unit) - 1, alpha) / special.stdtrit(df, alpha))
        size = estimate * (1 - estimate) * (quantile_ratio / standard_error) ** 2
        return invert_binomial_test(size * estimate, size * (1 - estimate)).limit(alpha, side)

    return invert_limits(compute_limit)
