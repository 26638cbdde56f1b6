"""The marginal effect of the arm from a working model: each row is predicted under both arms, and then averaged."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import override

import numpy as np

from planlock.catalogue.specs import Scale
from planlock.stats.scales import compute_contrast, compute_log_gradient
from planlock.stats.statistic import BoolArray, FloatArray, Sample, zero_cancellation_error
from planlock.stats.trials import glm
from planlock.stats.trials.arms import EMPTY_ARM, ArmComparison, ArmRows

_CONFOUNDED = "The covariates determine the arm, so its effect cannot be separated from theirs."
_SEPARATED = "The working model has no finite coefficient for the arm (separation)."


@dataclass(frozen=True)
class WorkingModel:
    """A fit with a finite coefficient for the arm. Except in `predictions`, arrays cover the rows in `fitted_mask`."""

    fitted_mask: BoolArray
    design: FloatArray
    working_weights: FloatArray
    residuals: FloatArray
    predictions: FloatArray
    """Shape (2, all rows): the expected outcome for each unit of exposure under the test and the control arm."""
    mean_gradients: FloatArray
    """Shape (2, terms): the derivative of each arm's standardised mean by the coefficients."""


def _fit_working_model(family: glm.Family, rows: ArmRows) -> WorkingModel | None:
    """Return the fit, or None under separation that involves the arm.

    Rows that the covariates alone predict perfectly are left out of the fit, and have their own outcome as the
    prediction under both arms. That is the limit of the maximum likelihood estimate.
    """
    fitted_mask = rows.exposure > 0
    while basis := glm.build_basis(rows.covariates[fitted_mask], rows.is_test[fitted_mask]):
        outcome, exposure = rows.outcome[fitted_mask], rows.exposure[fitted_mask]
        coefficients, diverging_mask = glm.fit_glm(family, basis.columns, outcome, exposure)
        if not diverging_mask.any():
            break
        fitted_mask[fitted_mask] = ~diverging_mask
    else:
        return None
    predictor = glm.project_rows(basis.columns, coefficients)
    predictions, mean_gradients = np.tile(rows.outcome, (2, 1)), []
    for arm_index, arm_value in enumerate((1.0, 0.0)):
        shift = (arm_value - rows.is_test[fitted_mask]) * basis.arm_step
        arm_predictor = predictor + shift * coefficients[-1]
        predictions[arm_index, fitted_mask] = family.compute_mean(arm_predictor)
        slopes = exposure * family.compute_slope(arm_predictor) / rows.exposure.sum()
        gradient = glm.project_rows(basis.columns.T, slopes)
        gradient[-1] += (slopes * shift).sum()
        mean_gradients.append(gradient)
    residuals = outcome - exposure * family.compute_mean(predictor)
    return WorkingModel(
        fitted_mask=fitted_mask,
        design=basis.columns,
        working_weights=np.maximum(exposure * family.compute_slope(predictor), 1e-300),
        residuals=zero_cancellation_error(residuals, 1e-4 * np.abs(outcome).max()),
        predictions=predictions,
        mean_gradients=np.array(mean_gradients),
    )


class StandardisedEffect(ArmComparison):
    """The contrast of the two arms' standardised means (Ye et al., Stat Theory Relat Fields 2023;7:159).

    With a linear model the difference is the ANCOVA coefficient, and with a Poisson model the ratio is exp(β). Under
    separation the estimate is the unadjusted one if `allows_unadjusted`, and otherwise NaN.
    """

    def __init__(self, rows: ArmRows, scale: Scale, family: glm.Family, *, allows_unadjusted: bool = True) -> None:
        super().__init__(rows, scale)
        self.family, self.allows_unadjusted = family, allows_unadjusted

    @override
    def refit_rows(self, rows: ArmRows) -> StandardisedEffect:
        return StandardisedEffect(rows, self.scale, self.family, allows_unadjusted=self.allows_unadjusted)

    @cached_property
    def _rank(self) -> int:
        """The number of independent terms, or 0 if the arm is not among them."""
        at_risk = self.rows.exposure > 0
        basis = glm.build_basis(self.rows.covariates[at_risk], self.rows.is_test[at_risk])
        return basis.columns.shape[1] if basis else 0

    @cached_property
    def model(self) -> WorkingModel | None:
        return _fit_working_model(self.family, self.rows)

    @cached_property
    def unadjusted_effect(self) -> StandardisedEffect | None:
        """The comparison that replaces this one under separation, or None if none does."""
        if self.model or not (self.rows.covariates.size and self.allows_unadjusted and self._rank):
            return None
        return self.refit_rows(replace(self.rows, covariates=self.rows.covariates[:, :0]))

    @cached_property
    def arm_means(self) -> FloatArray:
        """The standardised mean of the test arm and of the control arm, or NaN."""
        rows = self.rows
        if self.model:
            return glm.project_rows(self.model.predictions, rows.exposure) / rows.exposure.sum()
        if self.unadjusted_effect or (self._rank and not rows.covariates.size):
            return np.array([rows.outcome[mask].sum() / rows.exposure[mask].sum() for mask in rows.arm_masks])
        return np.full(2, math.nan)

    @cached_property
    def estimate(self) -> float:
        return float(compute_contrast(list(self.arm_means), self.scale))

    @property
    def undefined_reason(self) -> str:  # type: ignore[override]
        if not self.rows.take_rows(np.flatnonzero(self.rows.exposure)).has_both_arms:
            return EMPTY_ARM
        if not self._rank:
            return _CONFOUNDED
        return _SEPARATED if np.isnan(self.arm_means).any() else "The ratio’s denominator is not above zero."

    @property
    def notes(self) -> tuple[str, ...]:  # type: ignore[override]
        rows, notes = self.rows, []
        if self.unadjusted_effect:
            notes.append(f"{_SEPARATED} As the plan specifies, the comparison is not adjusted.")
        elif self.model:
            if redundant_count := rows.covariates.shape[1] + 2 - self._rank:
                notes.append(
                    f"Covariate terms left out because they are constant or collinear with others: {redundant_count}."
                )
            if (~self.model.fitted_mask & (rows.exposure > 0)).any():
                notes.append("The covariates predict some outcomes perfectly. Those keep their value under both arms.")
        has_constant_arm = not (self.unadjusted_effect or self).model
        if self.family is glm.BINOMIAL and has_constant_arm and not np.isnan(self.arm_means).any():
            notes.append("An arm has no events or only events, so any interval is the score interval of proportions.")
        return tuple(notes)

    @cached_property
    def arm_weights(self) -> FloatArray:
        """The derivative of the difference, or of the log of the ratio, by each of `arm_means`."""
        first, second = compute_log_gradient(self.arm_means[0], self.arm_means[1], self.scale)
        return np.array([first, -second])

    def compute_covariate_influence(self, model: WorkingModel) -> FloatArray:
        """Return each row's influence on the difference or log ratio through the distribution of the covariates."""
        terms = self.arm_weights[:, None] * (model.predictions - self.arm_means[:, None])
        magnitude = 1e-3 * np.abs(self.arm_weights * self.arm_means).sum()
        return zero_cancellation_error(terms.sum(axis=0), magnitude) * self.rows.exposure / self.rows.exposure.sum()

    @cached_property
    def row_influence(self) -> FloatArray:
        if self.unadjusted_effect:
            return self.unadjusted_effect.row_influence
        model = self.model
        if model is None or (self.scale != "difference" and self.estimate <= 0):
            return np.zeros(len(self.unit))
        information = glm.multiply_columns(model.design * model.working_weights[:, None], model.design)
        direction = np.linalg.lstsq(information, glm.project_rows(model.mean_gradients.T, self.arm_weights))[0]
        influence = self.compute_covariate_influence(model)
        influence[model.fitted_mask] += glm.project_rows(model.design, direction) * model.residuals
        return influence if self.scale == "difference" else influence * self.estimate


def fit_adjusted_mean(first: Sample, second: Sample, scale: Scale) -> StandardisedEffect:
    return StandardisedEffect(ArmRows.from_samples(first, second), scale, glm.GAUSSIAN)


def fit_adjusted_proportion(
    first: Sample, second: Sample, scale: Scale, *, allows_unadjusted: bool = True
) -> StandardisedEffect:
    rows = ArmRows.from_samples(first, second)
    return StandardisedEffect(rows, scale, glm.BINOMIAL, allows_unadjusted=allows_unadjusted)


def fit_rates(first: Sample, second: Sample, scale: Scale, *, allows_unadjusted: bool = True) -> StandardisedEffect:
    rows = ArmRows.from_samples(first, second)
    return StandardisedEffect(rows, scale, glm.POISSON, allows_unadjusted=allows_unadjusted)
