"""Criteria for validating a risk model (Riley et al., Stat Med 2021;40:4230).

Each function gives a variance times the number of subjects.
"""

import math

import numpy as np
from scipy import special

from planlock.stats.intervals.auc import compute_newcombe_variance_factor
from planlock.stats.statistic import FloatArray

_LATENT = np.linspace(-8, 8, 3201)
_WEIGHTS = np.exp(-(_LATENT**2) / 2) / np.exp(-(_LATENT**2) / 2).sum()


def tabulate_normal_logits(mean: float, sd: float) -> FloatArray:
    """Logits of risks, as nodes for `compute_expectation`."""
    return mean + sd * _LATENT


def tabulate_beta_logits(a: float, b: float) -> FloatArray:
    risks = special.betaincinv(a, b, special.ndtr(_LATENT))
    return np.asarray(special.logit(np.clip(risks, 1e-15, 1 - 1e-15)))


def compute_expectation(values: FloatArray) -> float:
    return float((_WEIGHTS * values).sum())


def compute_log_observed_expected_variance(prevalence: float) -> float:
    """(1 - φ) / φ, for ln(O/E)."""
    return (1 - prevalence) / prevalence


def compute_calibration_slope_variance(logits: FloatArray, slope: float) -> float:
    """Iα / (Iα Iβ - Iαβ²), from the information of one subject in a logistic regression with no offset."""
    information = special.expit(slope * logits) * special.expit(-slope * logits)
    alpha, mixed, beta = (compute_expectation(information * logits**power) for power in range(3))
    return alpha / (alpha * beta - mixed**2)


def compute_c_statistic_variance(area: float, prevalence: float, subjects: float) -> float:
    """C (1 - C) [1 + (N / 2 - 1) ((1 - C) / (2 - C) + C / (1 + C))] / (N φ (1 - φ)), after Newcombe."""
    return (
        area
        * (1 - area)
        * compute_newcombe_variance_factor(area, subjects)
        / (subjects * prevalence * (1 - prevalence))
    )


def compute_standardised_net_benefit_variance(
    sensitivity: float, specificity: float, prevalence: float, threshold: float
) -> float:
    """Marsh's variance, with w = (1 - φ) t / (φ (1 - t)).

    That is se (1 - se) / φ + w² sp (1 - sp) / (1 - φ) + w² (1 - sp)² / (φ (1 - φ)).
    """
    weight = (1 - prevalence) / prevalence * threshold / (1 - threshold)
    negative_term = specificity * (1 - specificity) + (1 - specificity) ** 2 / prevalence
    return sensitivity * (1 - sensitivity) / prevalence + weight**2 * negative_term / (1 - prevalence)


def compute_net_benefit_variance(sensitivity: float, specificity: float, prevalence: float, threshold: float) -> float:
    """The variance of a row's benefit, which is 1 for a true positive and -t / (1 - t) for a false one.

    Riley's criterion is for the standardised form only. This one follows from the definition.
    """
    true_positive_fraction, false_positive_fraction, odds = (
        prevalence * sensitivity,
        (1 - prevalence) * (1 - specificity),
        threshold / (1 - threshold),
    )
    return (
        true_positive_fraction
        + false_positive_fraction * odds**2
        - (true_positive_fraction - false_positive_fraction * odds) ** 2
    )


def compute_half_width(variance: float, subjects: float, confidence: float) -> float:
    return float(special.ndtri((1 + confidence) / 2)) * math.sqrt(variance / subjects)
