"""Metrics at a horizon. Each is a function of the censoring weights u of the cases and the controls.

The weighted proportion of cases equals the Aalen-Johansen estimate, or one minus Kaplan-Meier without competing events.
"""

import math
from abc import abstractmethod
from functools import cached_property

import numpy as np
from scipy import special

from planlock.stats.metrics.logistic import Likelihood
from planlock.stats.metrics.risk import clip_risks
from planlock.stats.statistic import BoolArray, FloatArray, Sample
from planlock.stats.survival.censoring import TIME_COLUMN, CensoringWeights, HorizonOutcome
from planlock.stats.survival.statistic import (
    CLASS_REASON,
    ENDS_AT_HORIZON_NOTE,
    HORIZON_REASON,
    CensoredStatistic,
    Evaluation,
    build_undefined,
)


class HorizonStatistic(CensoredStatistic):
    """A statistic of the outcome at `horizon`. It is undefined unless a row is followed that long."""

    requires_follow_up = True
    """If False, it is also defined where the last row at risk has an event before the horizon."""

    def __init__(self, sample: Sample, horizon: float) -> None:
        super().__init__(sample)
        self.horizon = horizon
        self.outcome = HorizonOutcome(sample, horizon)
        self.notes = (ENDS_AT_HORIZON_NOTE,) if self.outcome.ends_at_horizon else ()

    @abstractmethod
    def evaluate_outcome(self, case_weights: FloatArray, weights: CensoringWeights) -> Evaluation:
        """Return the estimator at `case_weights`, whose censoring weights `weights` are complete."""

    @cached_property
    def observed_weights(self) -> CensoringWeights:
        return CensoringWeights(self.outcome, self.sampling_weights)

    def evaluate_weights(self, case_weights: FloatArray) -> Evaluation:
        is_observed = case_weights is self.sampling_weights
        weights = self.observed_weights if is_observed else CensoringWeights(self.outcome, case_weights)
        is_followed = not self.requires_follow_up or case_weights[self.outcome.reaches_horizon].any()
        if not (is_followed and weights.is_complete):
            return build_undefined(HORIZON_REASON.format(self.horizon))
        return self.evaluate_outcome(case_weights, weights)

    def list_group_weights(self) -> list[FloatArray]:
        return [self.observed_weights.values * mask for mask in (self.outcome.is_case, self.outcome.is_control)]


class WeightedMean(HorizonStatistic):
    """Σ u x / Σ u over the rows of `domain`, where x is `values`."""

    values: FloatArray | BoolArray
    domain: BoolArray | bool = True
    empty_domain_reason = ""

    def evaluate_outcome(self, case_weights: FloatArray, weights: CensoringWeights) -> Evaluation:
        domain_weights = weights.values * self.domain
        total = float(domain_weights.sum())
        if not total:
            return build_undefined(self.empty_domain_reason)
        mean = float((domain_weights * self.values).sum()) / total
        return Evaluation(mean, lambda: weights.propagate_gradient(self.domain * (self.values - mean) / total))

    def list_group_weights(self) -> list[FloatArray]:
        return [self.observed_weights.values * self.domain]


def _restrict_mean(mean: WeightedMean, values: BoolArray, domain: BoolArray, description: str) -> WeightedMean:
    mean.values, mean.domain = values, domain
    mean.empty_domain_reason = f"There is no {description}."
    return mean


def build_sensitivity(sample: Sample, horizon: float) -> WeightedMean:
    """The weighted proportion of cases with a positive result."""
    mean = WeightedMean(sample, horizon)
    return _restrict_mean(mean, sample.output, mean.outcome.is_case, "event by the horizon")


def build_specificity(sample: Sample, horizon: float) -> WeightedMean:
    """The weighted proportion of controls with a negative result."""
    mean = WeightedMean(sample, horizon)
    return _restrict_mean(mean, ~sample.output, mean.outcome.is_control, "subject without the event by the horizon")


def build_ppv(sample: Sample, horizon: float) -> WeightedMean:
    """The weighted proportion of cases among the positive results."""
    mean = WeightedMean(sample, horizon)
    return _restrict_mean(mean, mean.outcome.is_case, sample.output, "positive result with a known outcome")


def build_npv(sample: Sample, horizon: float) -> WeightedMean:
    """The weighted proportion of controls among the negative results."""
    mean = WeightedMean(sample, horizon)
    return _restrict_mean(mean, mean.outcome.is_control, ~sample.output, "negative result with a known outcome")


def build_brier_score(sample: Sample, horizon: float) -> WeightedMean:
    """Σ u (case - risk)² / n (Gerds and Schumacher, Biom J 2006;48:1029)."""
    mean = WeightedMean(sample, horizon)
    mean.values = (mean.outcome.is_case - sample.output) ** 2
    return mean


def build_cumulative_incidence(sample: Sample, horizon: float) -> WeightedMean:
    """The Aalen-Johansen estimate. Without competing events its sandwich variance is Greenwood's."""
    mean = WeightedMean(sample, horizon)
    mean.values = mean.outcome.is_case
    return mean


def build_group_incidence(sample: Sample, horizon: float) -> WeightedMean:
    """The cumulative incidence in a group of the cohort, all of whose members may have had an event by `horizon`."""
    mean = build_cumulative_incidence(sample, horizon)
    mean.requires_follow_up = False
    return mean


def build_survival(sample: Sample, horizon: float) -> WeightedMean:
    """The Kaplan-Meier probability of no event of either kind."""
    mean = WeightedMean(sample, horizon)
    mean.values = mean.outcome.is_beyond
    return mean


def build_rmst(sample: Sample, horizon: float) -> WeightedMean:
    """The area under the Kaplan-Meier curve of `build_survival` up to `horizon`: the mean of min(T, horizon)."""
    mean = WeightedMean(sample, horizon)
    mean.values = np.minimum(sample.columns[TIME_COLUMN], horizon)
    return mean


class DynamicAuc(HorizonStatistic):
    """The weighted mean of ψ over the pairs of a case and a control (Blanche et al., Stat Med 2013;32:5381)."""

    is_concordance = True

    def __init__(self, sample: Sample, horizon: float) -> None:
        super().__init__(sample, horizon)
        self._rank = np.unique(sample.output, return_inverse=True)[1]

    def _compute_placements(self, row_weights: FloatArray) -> FloatArray:
        """Return the fraction of `row_weights` with a lower score than each row, counting ties as one half."""
        by_rank = np.bincount(self._rank, row_weights)
        cumulative = by_rank.cumsum()
        return np.asarray(((cumulative - by_rank / 2) / cumulative[-1])[self._rank])

    def evaluate_outcome(self, case_weights: FloatArray, weights: CensoringWeights) -> Evaluation:
        is_case = self.outcome.is_case
        cases, controls = weights.values * is_case, weights.values * ~is_case
        case_total, control_total = float(cases.sum()), float(controls.sum())
        if not (case_total and control_total):
            return build_undefined(CLASS_REASON)
        placements = self._compute_placements(controls)
        area = float((cases * placements).sum()) / case_total

        def compute_gradient() -> FloatArray:
            control_gradient = (1 - self._compute_placements(cases) - area) / control_total
            return weights.propagate_gradient(np.where(is_case, (placements - area) / case_total, control_gradient))

        return Evaluation(area, compute_gradient)


class ObservedExpected(HorizonStatistic):
    """The cumulative incidence over the mean predicted risk of all rows."""

    def evaluate_outcome(self, case_weights: FloatArray, weights: CensoringWeights) -> Evaluation:
        risks, is_case = self.sample.output, self.outcome.is_case
        expected = float((case_weights * risks).sum())
        if not expected:
            return build_undefined("Every predicted risk is 0.")
        ratio = float(weights.values[is_case].sum()) / expected
        return Evaluation(
            ratio, lambda: (weights.propagate_gradient(is_case.astype(np.float64)) - ratio * risks) / expected
        )


class CalibrationSlope(HorizonStatistic):
    """b in logit P(case) = a + b logit(risk), by logistic regression with the weights u."""

    def __init__(self, sample: Sample, horizon: float) -> None:
        super().__init__(sample, horizon)
        risks, notes = clip_risks(Sample(truth=self.outcome.is_case, output=sample.output, unit=sample.unit))
        self.notes += notes[:1]
        self._logits: FloatArray = special.logit(risks)

    def evaluate_outcome(self, case_weights: FloatArray, weights: CensoringWeights) -> Evaluation:
        is_case, row_weights = self.outcome.is_case, weights.values
        case_logits, control_logits = (self._logits[mask & (row_weights > 0)] for mask in (is_case, ~is_case))
        if not (len(case_logits) and len(control_logits)):
            return build_undefined(CLASS_REASON)
        if case_logits.min() >= control_logits.max() or case_logits.max() <= control_logits.min():
            return build_undefined("The risks are constant or separate the outcomes, so the slope has no estimate.")
        x = self._logits - np.average(self._logits, weights=row_weights)
        event_sums = np.array([[row_weights[is_case].sum()], [(row_weights * x)[is_case].sum()]])
        start = np.array([special.logit(event_sums[0] / weights.total), [0.0]])
        likelihood = Likelihood(x, row_weights[:, None], event_sums, free_slope=True)
        intercept, slope = likelihood.maximize_likelihood(start, max_steps=100, use_step_halving=True)[:, 0]
        if math.isnan(slope):
            return build_undefined("The risks vary too little, or lie too near 0 and 1, for a fit.")

        def compute_gradient() -> FloatArray:
            fitted = special.expit(intercept + slope * x)
            information = row_weights * fitted * (1 - fitted)
            centred = x - np.average(x, weights=information)
            return weights.propagate_gradient((is_case - fitted) * centred / (information * centred**2).sum())

        return Evaluation(slope, compute_gradient)


class NetBenefit(HorizonStatistic):
    """P (F - (1 - F) t / (1 - t)), where P is the proportion with a risk of at least t, and F their incidence."""

    def __init__(self, sample: Sample, horizon: float, risk_threshold: float) -> None:
        super().__init__(sample, horizon)
        self._odds = risk_threshold / (1 - risk_threshold)
        self._is_positive: BoolArray = sample.output >= risk_threshold
        self._incidence = build_group_incidence(sample.subset(self._is_positive), horizon)

    def evaluate_outcome(self, case_weights: FloatArray, weights: CensoringWeights) -> Evaluation:
        is_positive, total = self._is_positive, float(case_weights.sum())
        positive_fraction = float(case_weights[is_positive].sum()) / total
        if not positive_fraction:
            return Evaluation(0.0, lambda: np.zeros(len(case_weights)))
        incidence = self._incidence.evaluate_weights(case_weights[is_positive])
        if math.isnan(incidence.value):
            return build_undefined("No subject at or above the risk threshold is followed to the horizon.")
        # A closure over `self` would be a reference cycle, which keeps the arrays of a whole decision curve alive.
        odds = self._odds
        benefit = incidence.value * (1 + odds) - odds

        def compute_gradient() -> FloatArray:
            assert incidence.compute_gradient
            gradient = (is_positive - positive_fraction) * benefit / total
            gradient[is_positive] += positive_fraction * (1 + odds) * incidence.compute_gradient()
            return gradient

        return Evaluation(positive_fraction * benefit, compute_gradient)
