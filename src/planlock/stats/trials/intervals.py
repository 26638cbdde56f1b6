"""Intervals for a `StandardisedEffect`, and for unadjusted arms of clusters."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from planlock.catalogue.specs import Scale
from planlock.stats.comparisons import clustered_proportions
from planlock.stats.comparisons.unpaired_proportions import infer_miettinen_nurminen
from planlock.stats.inference import IDENTITY, LOG, Inference, NoIntervalError, build_wald_inference
from planlock.stats.statistic import RowMean, Sample
from planlock.stats.trials import glm
from planlock.stats.trials.arms import ArmComparison, ArmRows
from planlock.stats.trials.odds_ratio import infer_score
from planlock.stats.trials.sandwich import SandwichVariance, compute_sandwich_variance
from planlock.stats.trials.standardisation import StandardisedEffect, WorkingModel

type VarianceFunction = Callable[[StandardisedEffect, WorkingModel], SandwichVariance]


def build_effect_inference(effect: ArmComparison, variance: float, df: float = math.inf) -> Inference:
    """Return the Wald interval of a difference or, on the log scale, of a ratio."""
    link = IDENTITY if effect.scale == "difference" else LOG
    return build_wald_inference(effect.estimate, math.sqrt(max(variance, 0.0)), df=df, link=link)


def _infer_effect(compute_variance: VarianceFunction, effect: StandardisedEffect, scale: Scale) -> Inference:
    effect = effect.unadjusted_effect or effect
    rows = effect.rows
    unit_count = min(len(np.unique(rows.unit[mask & (rows.exposure > 0)])) for mask in rows.arm_masks)
    if unit_count < 2:
        raise NoIntervalError(f"A variance needs at least two independent units in each arm; found {unit_count}.")
    if effect.model is None:
        return _infer_constant_arm(effect, scale)
    if scale != "difference" and effect.arm_means.min() <= 0:
        raise NoIntervalError("The log of the ratio needs both standardised means above zero.")
    variance, df = compute_variance(effect, effect.model)
    if df < 1 - 1e-9:
        raise NoIntervalError("The model has too many terms for its rows: under one degree of freedom remains.")
    return build_effect_inference(effect, variance, df)


def _infer_constant_arm(effect: StandardisedEffect, scale: Scale) -> Inference:
    """An arm with no events, or only events, has no residual variance, so a score interval replaces the sandwich."""
    rows = effect.rows
    if effect.family is not glm.BINOMIAL or (rows.is_clustered and scale == "odds_ratio"):
        raise NoIntervalError("An arm has no events or only events, so its variance cannot be estimated.")
    if rows.is_clustered:
        return clustered_proportions.infer_unpaired_score(*rows.build_proportions(), scale)
    infer = infer_score if scale == "odds_ratio" else infer_miettinen_nurminen
    return infer(*rows.build_proportions(), scale)


def _compute_corrected_variance(exponent: float, effect: StandardisedEffect, model: WorkingModel) -> SandwichVariance:
    """The delta method on the corrected sandwich, plus the variance that is due to sampling the covariates.

    Liu and Xi, arXiv:2308.15688. The second term is zero for an ANCOVA difference and for a rate ratio.
    """
    roots = np.sqrt(model.working_weights)
    contrast = glm.project_rows(model.mean_gradients.T, effect.arm_weights)
    variance, df = compute_sandwich_variance(
        model.design * roots[:, None], model.residuals / roots, effect.unit[model.fitted_mask], contrast, exponent
    )
    unit_count = np.count_nonzero(np.bincount(effect.unit))
    influence = np.bincount(effect.unit, effect.compute_covariate_influence(model))
    return SandwichVariance(variance + float((influence**2).sum()) * unit_count / (unit_count - 1), df)


def _compute_ye_variance(effect: StandardisedEffect, model: WorkingModel) -> SandwichVariance:
    """Theorem 1 of Ye et al. (Stat Theory Relat Fields 2023;7:159) with sample covariances, as in R's beeca."""
    rows, predictions = effect.rows, model.predictions
    overall = np.cov(predictions)
    within = np.array([np.cov(rows.outcome[mask], predictions[:, mask])[0] for mask in rows.arm_masks])
    outcome_variances, cross = within[:, 0], within[:, 1:]
    fractions = np.array([mask.mean() for mask in rows.arm_masks])
    covariance = cross + cross.T - overall + np.diag((outcome_variances + np.diag(overall - 2 * cross)) / fractions)
    return SandwichVariance(float(effect.arm_weights @ covariance @ effect.arm_weights) / len(rows.unit), math.inf)


def _compute_least_squares_variance(effect: StandardisedEffect, model: WorkingModel) -> SandwichVariance:
    """The variance of ordinary least squares, which assumes one residual variance in both arms."""
    df = model.design.shape[0] - model.design.shape[1]
    contrast = glm.project_rows(model.mean_gradients.T, effect.arm_weights)
    return SandwichVariance(float((contrast**2).sum() * (model.residuals**2).sum()) / max(df, 1), df)


def _compute_uncorrected_variance(effect: StandardisedEffect, model: WorkingModel) -> SandwichVariance:
    scale_factor = 1.0 if effect.scale == "difference" else effect.estimate
    return SandwichVariance(float(((effect.compute_unit_influence() / scale_factor) ** 2).sum()), math.inf)


infer_cr2 = partial(_infer_effect, partial(_compute_corrected_variance, 0.5))
infer_cr3 = partial(_infer_effect, partial(_compute_corrected_variance, 1.0))
infer_ye = partial(_infer_effect, _compute_ye_variance)
infer_least_squares = partial(_infer_effect, _compute_least_squares_variance)
infer_sandwich = partial(_infer_effect, _compute_uncorrected_variance)


def _infer_unadjusted(exponent: float, first: RowMean, second: RowMean, scale: Scale) -> Inference:
    """The subject-average effect: a regression on the arm alone, with an independence working model."""
    rows = ArmRows.from_samples(
        *(Sample(truth=side.values, output=side.values, unit=side.unit) for side in (first, second))
    )
    is_binary = first.values.dtype == np.bool_
    effect = StandardisedEffect(rows, scale, glm.BINOMIAL if is_binary else glm.GAUSSIAN)
    if is_binary and scale == "difference" and effect.model:
        # The variance is the same, and the degrees of freedom are those of the usual linear probability model.
        effect = StandardisedEffect(rows, scale, glm.GAUSSIAN)
    return _infer_effect(partial(_compute_corrected_variance, exponent), effect, scale)


infer_unadjusted_cr2 = partial(_infer_unadjusted, 0.5)
infer_unadjusted_cr3 = partial(_infer_unadjusted, 1.0)
