"""Weighted rows on which an estimator equals its value in a `SurvivalPopulation`.

The latent score runs over a grid. Each node has one row for each status, weighted by that status's probability given
the score, so the accuracy does not depend on the risk. Only the time within a status is sampled, from one sequence.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from planlock.designs.survival.population import SurvivalPopulation
from planlock.protocol.allocation import compute_arm_fractions
from planlock.stats.statistic import FloatArray, IndexArray
from planlock.stats.survival.censoring import CENSORED, COMPETING, EVENT

_NODE_COUNT = 16_384
_MAX_SCORE = 6.0
_SCORES = _MAX_SCORE * ((2 * np.arange(_NODE_COUNT) + 1) / _NODE_COUNT - 1)
# The estimators' convergence criteria presume weights on the scale of row counts.
_TOTAL_WEIGHT = 1e6
_SCORE_WEIGHTS = _TOTAL_WEIGHT * special.softmax(-(_SCORES**2) / 2)
# Multiples of the golden ratio are evenly spread over every run of consecutive nodes.
_TIME_QUANTILES = (np.arange(_NODE_COUNT) + 0.5) * (math.sqrt(5) - 1) / 2 % 1


class QuadratureRows(NamedTuple):
    arm: IndexArray
    score: FloatArray
    """The latent score, which is standard normal."""
    time: FloatArray
    status: IndexArray
    weight: FloatArray
    """The expected row count in a study of `_TOTAL_WEIGHT` rows over all arms."""


def _compute_arm_outcomes(
    population: SurvivalPopulation, arm: int, correlation: float, censoring_range: tuple[float, float], horizon: float
) -> tuple[FloatArray, FloatArray]:
    """Return the times and the probabilities given the score, by status (event, competing, censored) and node.

    With the cumulative incidence F, the event occurs by t with the probability F(t | s) = Φ((Φ⁻¹(F(t)) + r s) / d) for
    the score s, where r is `correlation` and d² = 1 - r². A competing event does with the probability
    (1 - F(∞ | s)) (1 - exp(-λ t)), for the total hazard λ.
    """
    shortest, longest = censoring_range
    hazards, end_time = population.get_hazards(arm), min(horizon, longest)
    mean, residual_sd = -correlation * _SCORES, math.sqrt(1 - correlation**2)

    def compute_incidences(time: FloatArray | float) -> tuple[FloatArray, FloatArray]:
        event_bound, final_bound = (special.ndtri(hazards.compute_incidence(bound)) for bound in (time, math.inf))
        competing = special.ndtr((mean - final_bound) / residual_sd) * -np.expm1(-hazards.total * time)
        return special.ndtr((event_bound - mean) / residual_sd), competing

    def compute_uncensored_probability(time: FloatArray) -> FloatArray | float:
        return np.minimum((longest - time) / (longest - shortest), 1.0) if longest > shortest else 1.0

    event_probability, competing_probability = compute_incidences(end_time)
    latent_event = mean + residual_sd * special.ndtri(_TIME_QUANTILES * event_probability)
    # The bound removes rounding error where the incidence is close to its maximum.
    event_time = np.fmin(hazards.compute_event_time(latent_event), end_time)
    competing_time = -np.log1p(_TIME_QUANTILES * math.expm1(-hazards.total * end_time)) / hazards.total
    censoring_time = np.minimum(shortest + (longest - shortest) * _TIME_QUANTILES, end_time)
    probabilities = [
        event_probability * compute_uncensored_probability(event_time),
        competing_probability * compute_uncensored_probability(competing_time),
        1 - np.add(*compute_incidences(censoring_time)),
    ]
    return np.array([event_time, competing_time, censoring_time]), np.array(probabilities)


def build_quadrature_rows(
    population: SurvivalPopulation, arms: list[int], correlation: float, horizon: float | None, *, censored: bool
) -> QuadratureRows:
    """Return the rows of `arms`, followed up to `horizon`, with a score that has `OutputParameters.correlation`.

    Unless they are `censored` as `population.follow_up` states, all are followed to `horizon`, which is then required.
    """
    follow_up, horizon = population.follow_up, horizon or math.inf
    censoring_range = (follow_up.shortest, follow_up.longest) if censored else (horizon, horizon)
    outcomes = [_compute_arm_outcomes(population, arm, correlation, censoring_range, horizon) for arm in arms]
    times, probabilities = (np.array(arrays) for arrays in zip(*outcomes, strict=True))
    weights = np.asarray(compute_arm_fractions(population.plan))[arms, None, None] * probabilities * _SCORE_WEIGHTS
    is_possible = weights > 0
    arm_index, status_index, node = np.nonzero(is_possible)
    status = np.array([EVENT, COMPETING, CENSORED])[status_index]
    return QuadratureRows(np.array(arms)[arm_index], _SCORES[node], times[is_possible], status, weights[is_possible])
