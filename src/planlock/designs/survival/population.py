"""A population with constant hazards, in which each model's output is correlated with the event time.

Event times and outputs are linked by a Gaussian copula, so a model's discrimination leaves the assumed risk unchanged.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy import special

from planlock.protocol.plan import Plan
from planlock.protocol.survival import FollowUpAssumptions
from planlock.stats.sizing.latent import RandomStream
from planlock.stats.statistic import FloatArray, IndexArray
from planlock.stats.survival.censoring import CENSORED, COMPETING, EVENT


@dataclass(frozen=True)
class OutputParameters:
    correlation: float = 0.5
    """Between the model's latent score and the latent earliness of the event."""
    shift: float = 0.0
    """Added to the score, or to the logit of the risk."""
    slope: float = 1.0
    """The calibration slope."""


@dataclass(frozen=True)
class LatentRows:
    """Standard normal values, one for each row."""

    arm: IndexArray
    event: FloatArray
    competing: FloatArray
    censoring: FloatArray
    errors: Mapping[str, FloatArray]
    """By model."""


@dataclass(frozen=True)
class Hazards:
    """Those of one arm, or of each row."""

    event: FloatArray
    total: FloatArray
    subdistribution_ratio: FloatArray

    def compute_incidence(self, time: FloatArray | float) -> FloatArray:
        """Return F(t) = 1 - (1 - event / total × (1 - exp(-total × t))) ^ subdistribution_ratio."""
        incidence = self.event / self.total * -np.expm1(-self.total * time)
        return np.asarray(1 - (1 - incidence) ** self.subdistribution_ratio)

    def compute_event_time(self, latent_event: FloatArray) -> FloatArray:
        """Return the t at which F(t) = Φ(`latent_event`). It is infinite where a competing event occurs instead."""
        quantile = (1 - special.ndtr(-latent_event) ** (1 / self.subdistribution_ratio)) * self.total / self.event
        return np.asarray(-special.log1p(-np.minimum(quantile, 1.0)) / self.total)


@dataclass(frozen=True)
class SurvivalPopulation:
    plan: Plan
    follow_up: FollowUpAssumptions
    hazard_factors: Mapping[int, float] = field(default_factory=dict)
    """By arm code: the factor on the assumed hazard of the event, where it is not 1."""
    subdistribution_ratios: Mapping[int, float] = field(default_factory=dict)
    """By arm code, where it is not 1."""
    error_correlation: float = 0.5
    """Between two models, given the event time."""
    outputs: Mapping[str, OutputParameters] = field(default_factory=dict)

    def draw_latent_rows(self, arm: IndexArray, draw_normal: Callable[[], FloatArray]) -> LatentRows:
        """`draw_normal` returns a new standard normal value for each row."""
        event, competing, censoring, shared = (draw_normal() for _ in range(4))
        weight = self.error_correlation
        errors = {name: weight**0.5 * shared + (1 - weight) ** 0.5 * draw_normal() for name in sorted(self.plan.models)}
        return LatentRows(arm, event, competing, censoring, errors)

    def draw_subject_rows(self, subject: IndexArray, arm: IndexArray, stream: RandomStream) -> LatentRows:
        """Return latent rows that have the correlation `sample_size.icc` within each `subject`."""
        icc = (self.plan.sample_size.icc or 0.0) if self.plan.data.is_clustered else 0.0

        def draw_normal() -> FloatArray:
            values = stream.draw_normal(len(subject))
            if not icc:
                return values
            return math.sqrt(1 - icc) * values + math.sqrt(icc) * stream.draw_normal(subject[-1] + 1)[subject]

        return self.draw_latent_rows(arm, draw_normal)

    def get_hazards(self, arm: IndexArray | int) -> Hazards:
        event_hazard, competing_hazard = self.follow_up.hazards
        codes = range(int(np.max(arm)) + 1)
        factors = np.array([self.hazard_factors.get(code, 1.0) for code in codes])[arm]
        ratios = np.array([self.subdistribution_ratios.get(code, 1.0) for code in codes])[arm]
        return Hazards(event_hazard * factors, event_hazard * factors + competing_hazard, ratios)

    def get_output_parameters(self, name: str) -> OutputParameters:
        return self.outputs.get(name, OutputParameters())

    def compute_outcomes(self, latent: LatentRows) -> tuple[FloatArray, IndexArray]:
        """Return each row's time and status. The event time is a quantile of the cumulative incidence."""
        hazards = self.get_hazards(latent.arm)
        event_time = hazards.compute_event_time(latent.event)
        has_event = np.isfinite(event_time)
        time = np.where(has_event, event_time, -np.log1p(-special.ndtr(latent.competing)) / hazards.total)
        status = np.where(has_event, EVENT, COMPETING)
        shortest, longest = self.follow_up.shortest, self.follow_up.longest
        censoring_time = shortest + (longest - shortest) * special.ndtr(latent.censoring)
        return np.minimum(time, censoring_time), np.where(time <= censoring_time, status, CENSORED)

    def compute_output(self, latent: LatentRows, name: str, horizon: float | None) -> FloatArray:
        """Return what the table of model `name` would hold: a risk at `horizon`, a score, or a result as 1 or 0."""
        correlation = self.get_output_parameters(name).correlation
        score = (1 - correlation**2) ** 0.5 * latent.errors[name] - correlation * latent.event
        return self.convert_to_output(score, latent.arm, name, horizon)

    def convert_to_output(self, score: FloatArray, arm: IndexArray, name: str, horizon: float | None) -> FloatArray:
        """Return `compute_output` of rows with the given latent `score` and `arm`."""
        model, parameters = self.plan.models[name], self.get_output_parameters(name)
        correlation, residual_sd = parameters.correlation, (1 - parameters.correlation**2) ** 0.5
        if model.label:
            return np.asarray(1.0 * (score + parameters.shift >= 0))
        if model.score:
            return np.asarray((model.threshold or 0.0) + model.sign * (score + parameters.shift))
        risk_horizon = horizon if horizon and model.risk_columns else self._get_risk_horizon(name)
        incidence = self.get_hazards(np.arange(arm.max() + 1)).compute_incidence(risk_horizon)
        probit = (special.ndtri(incidence)[arm] + max(abs(correlation), 1e-3) * score) / residual_sd
        logit = special.log_ndtr(probit) - special.log_ndtr(-probit)
        return np.asarray(special.expit(logit / parameters.slope + parameters.shift))

    def _get_risk_horizon(self, name: str) -> float:
        """Return the horizon to which the one probability column of model `name` refers."""
        for endpoint in self.plan.endpoints.values():
            if name in endpoint.model_names and endpoint.spec.input_kind == "probability" and endpoint.horizon:
                return endpoint.horizon
        return self.follow_up.time
