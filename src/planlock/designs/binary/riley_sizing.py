"""The precision of a risk model's endpoints, by the criteria of Riley et al. (Stat Med 2021;40:4230)."""

import math
from collections.abc import Callable

import numpy as np
from scipy import special

from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.sizing import Assume
from planlock.stats.sizing import riley
from planlock.stats.statistic import FloatArray
from planlock.synthetic.fitting import compute_assumed_logits
from planlock.synthetic.size_functions import PrecisionFunction

_NET_BENEFIT_VARIANCES = {
    "net_benefit": riley.compute_net_benefit_variance,
    "standardised_net_benefit": riley.compute_standardised_net_benefit_variance,
}


def build_riley_precision(plan: Plan, endpoint: Endpoint, assume: Assume) -> PrecisionFunction | None:
    """Return None unless a criterion applies: one model's risks on independent rows, with the inputs that it needs."""
    if endpoint.comparison_kind != "single" or plan.data.is_clustered or plan.data.is_weighted:
        return None
    if not any(plan.models[name].probability for name in endpoint.model_names):
        return None
    compute_variance = _select_variance_function(plan, endpoint, assume)
    if compute_variance is None:
        return None

    def compute_half_width(row_count: float) -> float:
        half_width = riley.compute_half_width(
            compute_variance(row_count), row_count, plan.get_confidence_level(endpoint)
        )
        # The criterion for O:E is on the log scale.
        return assume.value * math.sinh(min(half_width, 100)) if endpoint.metric == "observed_expected" else half_width

    return PrecisionFunction("riley", compute_half_width)


def _select_variance_function(plan: Plan, endpoint: Endpoint, assume: Assume) -> Callable[[float], float] | None:
    prevalence, logits = plan.sample_size.positive_proportion, compute_assumed_logits(plan)
    if endpoint.metric == "calibration_slope" and logits is not None:
        slope_variance = riley.compute_calibration_slope_variance(logits, assume.value)
        return lambda row_count: slope_variance
    if not prevalence:
        return None
    if endpoint.metric == "observed_expected":
        return lambda row_count: riley.compute_log_observed_expected_variance(prevalence)
    if endpoint.metric == "auc" and logits is not None:
        return lambda row_count: riley.compute_c_statistic_variance(assume.value, prevalence, row_count)
    if endpoint.metric in _NET_BENEFIT_VARIANCES and not endpoint.prevalence and (threshold := endpoint.risk_threshold):
        sensitivity, specificity = assume.sensitivity, assume.specificity
        if logits is not None:
            implied_sensitivity, implied_specificity = _compute_implied_rates(logits, threshold)
            sensitivity, specificity = sensitivity or implied_sensitivity, specificity or implied_specificity
        if sensitivity and specificity:
            variance = _NET_BENEFIT_VARIANCES[endpoint.metric](sensitivity, specificity, prevalence, threshold)
            return lambda row_count: variance
    return None


def _compute_implied_rates(logits: FloatArray, threshold: float) -> tuple[float, float]:
    """Return the sensitivity and the specificity at `threshold` of calibrated risks with these `logits`."""
    risks = special.expit(logits)
    true_positives = riley.compute_expectation(np.where(risks >= threshold, risks, 0))
    true_negatives = riley.compute_expectation(np.where(risks < threshold, 1 - risks, 0))
    return true_positives / riley.compute_expectation(risks), true_negatives / riley.compute_expectation(1 - risks)
