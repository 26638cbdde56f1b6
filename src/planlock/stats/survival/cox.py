"""The hazard ratio of two groups by Cox's or Fine and Gray's model, the log-rank test and a test of proportionality."""

import math
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from planlock.catalogue.specs import Scale, Side
from planlock.stats.statistic import FloatArray, Sample
from planlock.stats.survival.censoring import (
    CENSORED,
    EVENT,
    TIME_COLUMN,
    CensoringDistribution,
    TimeGrid,
    divide_or_zero,
)
from planlock.stats.survival.risk_sets import RiskSets
from planlock.stats.survival.statistic import CensoredStatistic, Evaluation, build_undefined
from planlock.stats.trials.columns import COVARIATES_COLUMN, STRATUM_COLUMN

_MAX_ITERATIONS = 60
_MAX_STEP = 3.0
_LIKELIHOOD_TOLERANCE = 1e-13
# Toward an infinite coefficient, Newton's steps do not shrink although the likelihood converges.
_MAX_FINAL_STEP = 1e-4


def _multiply_columns(left: FloatArray, right: FloatArray) -> FloatArray:
    # einsum, because the last digits of a matrix product depend on the number of threads.
    return np.asarray(np.einsum("ri,rj->ij", left, right))


class _PartialLikelihood:
    """The log partial likelihood and its derivatives at `coefficients`. Column 0 of `x` is the group."""

    def __init__(self, risk_sets: RiskSets, x: FloatArray, weights: FloatArray, coefficients: FloatArray) -> None:
        self.risk_sets, self.x, self.weights, self.coefficients = risk_sets, x, weights, coefficients
        predictor = (x * coefficients).sum(axis=1)
        self._risk = np.exp(predictor)[:, None]
        self._weighted_risk = self._risk * weights[:, None]
        sums = risk_sets.sum_rows(self._weighted_risk * np.c_[np.ones(len(x)), x])
        self._means = sums[:, 1:] / sums[:, :1]
        self._event_weights = risk_sets.event_weights[:, None]
        self._hazards = self._event_weights / sums[:, :1]
        events = risk_sets.events
        self.value = float((weights * predictor)[events].sum() - (self._event_weights * np.log(sums[:, :1])).sum())

    def compute_score(self, multiplier: FloatArray | float = 1.0) -> FloatArray:
        """Return the score vector, with each event's term scaled by `multiplier` of shape (events, 1)."""
        events = self.risk_sets.events
        terms = self.weights[events, None] * self.x[events] - self._event_weights * self._means
        return np.asarray((multiplier * terms).sum(axis=0))

    def compute_information(self, multiplier: FloatArray | float = 1.0) -> FloatArray:
        """Return the information matrix, with each event's term scaled by `multiplier` of shape (events, 1)."""
        expected = self._weighted_risk * self.risk_sets.sum_events(multiplier * self._hazards)
        weighted_means = multiplier * self._event_weights * self._means
        return _multiply_columns(expected * self.x, self.x) - _multiply_columns(weighted_means, self._means)

    @cached_property
    def covariance(self) -> FloatArray:
        """The generalised inverse of the information, so that collinear covariates need not be removed."""
        return np.linalg.pinv(self.compute_information(), rtol=1e-13, hermitian=True)

    def compute_residuals(self, direction: FloatArray, multiplier: FloatArray | float = 1.0) -> FloatArray:
        """Return the derivative of `direction` · `compute_score(multiplier)` by each case weight."""
        risk_sets, events = self.risk_sets, self.risk_sets.events
        values, means = ((matrix * direction).sum(axis=1, keepdims=True) for matrix in (self.x, self._means))
        hazards = multiplier * self._hazards
        event_terms = np.c_[hazards, hazards * means]
        sums = risk_sets.sum_events(event_terms)
        residuals = self._risk * (sums[:, 1:] - values * sums[:, :1])
        residuals[events] += multiplier * (values[events] - risk_sets.average_tied_events(means))
        if risk_sets.censoring is None:
            return residuals[:, 0]
        # A competing row enters a later risk set in proportion to G(t-) / G(T-).
        later = risk_sets.sum_later_events(event_terms)
        log_gradient = self._weighted_risk * (values * later[:, :1] - later[:, 1:])
        competing = risk_sets.sum_competing_rows(self._weighted_risk * np.c_[np.ones(len(values)), values])
        log_gradient[events] += hazards * (means * competing[:, :1] - competing[:, 1:])
        return np.asarray(residuals[:, 0] + risk_sets.censoring.propagate_gradient(log_gradient[:, 0]))


def _maximize_likelihood(start: _PartialLikelihood) -> _PartialLikelihood | None:
    """Return the maximum by Newton's method with step halving, or None if the group's coefficient is infinite."""
    fit = start
    for _ in range(_MAX_ITERATIONS):
        step = fit.covariance @ fit.compute_score()
        step /= max(float(np.abs((fit.x * step).sum(axis=1)).mean()) / _MAX_STEP, 1.0)
        tolerance = _LIKELIHOOD_TOLERANCE * (1 + abs(fit.value))
        for halving_count in range(_MAX_ITERATIONS):
            with np.errstate(all="ignore"):
                coefficients = fit.coefficients + step / 2**halving_count
                candidate = _PartialLikelihood(fit.risk_sets, fit.x, fit.weights, coefficients)
            if fit.value - tolerance <= candidate.value < math.inf:
                break
        if candidate.value - fit.value <= 1000 * tolerance:
            return candidate if abs(step[0]) < _MAX_FINAL_STEP else None
        fit = candidate
    return None


class LogRankTest(NamedTuple):
    observed: float
    expected: float
    """Events in the first group."""
    variance: float


class HazardRatio(CensoredStatistic):
    """exp(β) for the rows of `first` against those of `second`.

    A competing event censors. With `is_subdistribution` it does not, and the model is Fine and Gray's
    (J Am Stat Assoc 1999;94:496), with one censoring distribution for all rows. Follow-up is censored at
    `horizon`, if there is one.
    """

    def __init__(
        self,
        first: Sample,
        second: Sample,
        scale: Scale = "ratio",
        *,
        horizon: float | None = None,
        is_subdistribution: bool = False,
    ) -> None:
        super().__init__(_censor_at_horizon(_concatenate_samples(first, second), horizon))
        columns, row_count = self.sample.columns, len(self.unit)
        self.is_subdistribution = is_subdistribution
        self.is_first = np.arange(row_count) < len(first.unit)
        self._stratum = columns.get(STRATUM_COLUMN, np.zeros(row_count, np.intp))
        covariates = columns.get(COVARIATES_COLUMN, np.empty((row_count, 0)))
        if row_count:
            covariates = covariates[:, np.ptp(covariates, axis=0) > 0]
            covariates = (covariates - covariates.mean(axis=0)) / covariates.std(axis=0)
        self._x: FloatArray = np.c_[self.is_first - 0.5, covariates]

    def _build_risk_sets(self, case_weights: FloatArray) -> RiskSets:
        time, status = self.sample.columns[TIME_COLUMN], self.sample.truth
        return RiskSets(time, status, self._stratum, case_weights, self.is_subdistribution)

    def _fit_model(self, case_weights: FloatArray) -> _PartialLikelihood | str:
        """Return the fit, or the reason why there is none."""
        event_weights = case_weights * (self.sample.truth == EVENT)
        if not (event_weights[self.is_first].any() and event_weights[~self.is_first].any()):
            return "It needs an event in each of the two groups."
        start = _PartialLikelihood(
            self._build_risk_sets(case_weights), self._x, case_weights, np.zeros(self._x.shape[1])
        )
        information = start.compute_information()
        explained = information[0, 1:] @ np.linalg.pinv(information[1:, 1:], rtol=1e-13) @ information[1:, 0]
        if information[0, 0] - explained <= 1e-9 * event_weights.sum():
            return "The strata or the covariates determine the group, so its effect cannot be separated from theirs."
        return (
            _maximize_likelihood(start) or "The partial likelihood has no maximum: the hazard ratio is 0 or infinite."
        )

    @cached_property
    def _observed_fit(self) -> _PartialLikelihood | str:
        return self._fit_model(self.sampling_weights)

    def evaluate_weights(self, case_weights: FloatArray) -> Evaluation:
        fit = self._observed_fit if case_weights is self.sampling_weights else self._fit_model(case_weights)
        if isinstance(fit, str):
            return build_undefined(fit)
        ratio = math.exp(fit.coefficients[0])
        return Evaluation(ratio, lambda: ratio * fit.compute_residuals(fit.covariance[0]))

    @property
    def model_variance(self) -> float:
        """The variance of the log of a finite estimate, from the information matrix."""
        assert not isinstance(self._observed_fit, str)
        return float(self._observed_fit.covariance[0, 0])

    def compute_log_rank_test(self) -> LogRankTest:
        """Sum over times and strata, with the variance d (n1 / n) (n0 / n) (n - d) / (n - 1). No weight applies."""
        ones = np.ones(len(self.unit))
        risk_sets = self._build_risk_sets(ones)
        if not len(risk_sets.events):
            return LogRankTest(0.0, 0.0, 0.0)
        at_risk, first_at_risk = risk_sets.sum_followed_rows(np.c_[ones, self.is_first]).T
        fraction = first_at_risk / at_risk
        variances = fraction * (1 - fraction) * divide_or_zero(at_risk - risk_sets.tie_count, at_risk - 1)
        return LogRankTest(float(self.is_first[risk_sets.events].sum()), float(fraction.sum()), float(variances.sum()))

    def compute_proportionality_p_value(self, *, robust: bool) -> float | None:
        """Return the two-sided p-value of the score test that the log hazard ratio is linear in 1 - S(t-).

        S is the pooled Kaplan-Meier curve (Grambsch and Therneau, Biometrika 1994;81:515). With `robust`, the variance
        of the score is the sandwich estimate over the units.
        """
        fit = self._observed_fit
        if isinstance(fit, str):
            return None
        # With the roles of events and censorings exchanged, this is the Kaplan-Meier curve but for the order of ties.
        time, is_event = self.sample.columns[TIME_COLUMN], self.sample.truth == EVENT
        grid = TimeGrid(np.where(is_event, time, np.nextafter(time, math.inf)), is_event)
        trend = 1 - CensoringDistribution(grid, self.sampling_weights).row_survival[fit.risk_sets.events, None]
        trend -= trend.mean()
        cross_information = fit.compute_information(trend)[0]
        adjustment = fit.covariance @ cross_information
        variance = float(fit.compute_information(trend**2)[0, 0] - cross_information @ adjustment)
        if variance <= 1e-9:
            return None
        if robust:
            residuals = fit.compute_residuals(np.eye(len(adjustment))[0], trend) - fit.compute_residuals(adjustment)
            cluster = self.design.cluster[self.unit] if self.design else self.unit
            variance = float((np.bincount(cluster, self.sampling_weights * residuals) ** 2).sum())
        return float(special.chdtrc(1, fit.compute_score(trend)[0] ** 2 / variance))


def fit_subdistribution_model(
    first: Sample, second: Sample, scale: Scale, *, horizon: float | None = None
) -> HazardRatio:
    return HazardRatio(first, second, scale, horizon=horizon, is_subdistribution=True)


def _censor_at_horizon(sample: Sample, horizon: float | None) -> Sample:
    if horizon is None:
        return sample
    time = sample.columns[TIME_COLUMN]
    columns = frozendict({**sample.columns, TIME_COLUMN: np.minimum(time, horizon)})
    return replace(sample, truth=np.where(time > horizon, CENSORED, sample.truth), columns=columns)


def _concatenate_samples(first: Sample, second: Sample) -> Sample:
    arrays = {
        name: np.concatenate([value, getattr(second, name)])
        for name, value in vars(first).items()
        if isinstance(value, np.ndarray)
    }
    columns = {name: np.concatenate([values, second.columns[name]]) for name, values in first.columns.items()}
    return replace(first, columns=frozendict(columns), **arrays)  # type: ignore[arg-type]


def compute_log_rank_p_value(ratio: HazardRatio, side: Side) -> float | None:
    """Return the one-sided p-value for a hazard ratio on `side` of 1, or None if the test has no variance."""
    observed, expected, variance = ratio.compute_log_rank_test()
    return float(special.ndtr(side * (expected - observed) / math.sqrt(variance))) if variance else None
