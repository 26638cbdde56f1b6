"""Descriptive confidence intervals for the measures of a 2×2 table. The plan does not lock their methods."""

from collections.abc import Iterable

import numpy as np

from planlock.catalogue.methods import get_methods
from planlock.catalogue.metrics import METRICS
from planlock.catalogue.specs import NON_NEGATIVE, MethodSelector
from planlock.protocol.plan import Plan
from planlock.results.bands import BandEstimate
from planlock.stats.infer import Estimand, Resampling, evaluate_estimands
from planlock.stats.statistic import Sample


def _get_method_name(plan: Plan, metric_name: str) -> str:
    """These methods are fixed, and do not follow the catalogue's defaults, so that an audit can repeat them."""
    is_ratio = METRICS[metric_name].bounds == NON_NEGATIVE
    if plan.data.is_weighted:
        return "guarded_survey_t" if is_ratio else "guarded_survey_beta"
    if is_ratio:
        return "koopman"
    return "korn_graubard" if plan.data.is_clustered else "wilson"


def estimate_descriptive_metric(plan: Plan, metric_name: str, sample: Sample) -> BandEstimate:
    """Return a proportion or a likelihood ratio of `sample`, with its interval at the plan's confidence level."""
    data, metric = plan.data, METRICS[metric_name]
    selector = MethodSelector(metric.family, data.is_clustered, weighted=data.is_weighted)
    method = get_methods(selector)[_get_method_name(plan, metric_name)]
    (result,) = evaluate_estimands([Estimand(metric, method, (sample,))], Resampling(np.zeros(0, np.intp), 0, 0))
    limits = result.inference.compute_interval(plan.testing.confidence) if result.inference else (np.nan, np.nan)
    lower, upper = (limit if np.isfinite(limit) else None for limit in limits)
    return BandEstimate(
        method=method.name, confidence=plan.testing.confidence, estimate=result.estimate, lower=lower, upper=upper
    )


def estimate_descriptive_metrics(plan: Plan, metric_names: Iterable[str], sample: Sample) -> dict[str, BandEstimate]:
    return {name: estimate_descriptive_metric(plan, name, sample) for name in metric_names}
