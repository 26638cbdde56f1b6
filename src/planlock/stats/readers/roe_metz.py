"""A Roe-Metz model (Acad Radiol 1997;4:298) fitted to assumed values and Obuchowski-Rockette components.

A read's latent value is the reader's skill plus standard normal noise. Skill is normal, with reader and
reader × modality effects. Noise is the sum of case, case × modality, case × reader and residual effects. A proportion
counts latent values above 0, an AUC compares those of the two classes, a mean is linear in them, and a positive mean is
exponential in them.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import special
from scipy.optimize import least_squares

from planlock.stats.readers.variance import ReaderVarianceComponents
from planlock.stats.sizing.latent import RandomStream, compute_joint_probability
from planlock.stats.statistic import BoolArray, FloatArray

type MetricKind = Literal["auc", "proportion", "mean", "positive_mean"]
type NoiseCovariance = Callable[[float], float]
"""The covariance over cases of two terms of an estimate, given the fraction of their noise that is in common."""

_MAX_EXPONENT = 100.0
# The weight of the components that do not enter the variance of a difference, and so yield to those that do.
_NUISANCE_WEIGHT = 0.02
# Rows are the reader, reader × modality, case, case × modality, case × reader and residual effects. Columns are the
# pairs of reads of one case that share the effect: the same read, and those of Cov1, Cov2 and Cov3.
_SHARED_EFFECTS = np.array([[1, 1, 0, 0], [1, 0, 0, 0], [1, 1, 1, 1], [1, 0, 1, 0], [1, 1, 0, 0], [1, 0, 0, 0]])
_STANDALONE_VARIANCES = (0.0, 0.0, 1.0, 0.0, 0.0, 0.0)


@dataclass(frozen=True)
class RoeMetzModel:
    kind: MetricKind
    values: tuple[float, ...]
    """The true value of each side."""
    is_standalone: tuple[bool, ...]
    """For each side, whether it has the case effect alone, and so is equal for all readers."""
    variances: tuple[float, ...] = _STANDALONE_VARIANCES
    """Of the six effects of `_SHARED_EFFECTS`. The last four sum to 1."""
    scale: float = 1.0
    """For a mean: the SD of the noise in the units of the values or, for a positive mean, of their logarithms."""

    @property
    def _side_variances(self) -> FloatArray:
        return np.array([_STANDALONE_VARIANCES if flag else self.variances for flag in self.is_standalone])

    @property
    def _total_variances(self) -> FloatArray:
        """For each side, the variance of skill plus noise."""
        return np.asarray(1 + self._side_variances[:, :2].sum(axis=1))

    @property
    def _latent_means(self) -> FloatArray:
        """For each side of a proportion, the mean latent value. An AUC's separation is √2 times this."""
        return np.asarray(special.ndtri(self.values) * np.sqrt(self._total_variances))

    def draw_outputs(self, truth: BoolArray, reader_count: int, stream: RandomStream) -> FloatArray:
        """Return shape (sides, cases, readers): scores, values or, for a proportion, numbers that count if positive."""
        skill = self._draw_skill(reader_count, stream)
        return self._convert_to_outputs(skill, self._draw_noise(len(truth), reader_count, stream), truth)

    def _draw_effects(self, first_effect: int, shapes: list[tuple[int, int, int]], stream: RandomStream) -> FloatArray:
        sds = np.sqrt(self._side_variances.T[first_effect:, :, None, None])
        effects = (
            sd * stream.draw_normal(math.prod(shape)).reshape(shape) for sd, shape in zip(sds, shapes, strict=False)
        )
        return np.asarray(sum(effects))

    def _draw_skill(self, reader_count: int, stream: RandomStream) -> FloatArray:
        return self._draw_effects(0, [(sides, 1, reader_count) for sides in (1, len(self.values))], stream)

    def _draw_noise(self, case_count: int, reader_count: int, stream: RandomStream) -> FloatArray:
        shapes = [(sides, case_count, readers) for readers in (1, reader_count) for sides in (1, len(self.values))]
        return self._draw_effects(2, shapes, stream)

    def _convert_to_outputs(self, skill: FloatArray, noise: FloatArray, truth: BoolArray) -> FloatArray:
        values = np.reshape(self.values, (-1, 1, 1))
        if self.kind == "mean":
            return np.asarray(values + self.scale * (skill + noise))
        if self.kind == "positive_mean":
            log_means = self.scale**2 * self._total_variances[:, None, None] / 2
            return np.asarray(values * np.exp(self.scale * (skill + noise) - log_means))
        skill = skill + self._latent_means[:, None, None]
        return np.asarray(noise + (math.sqrt(2) * skill * truth[:, None] if self.kind == "auc" else skill))

    def compute_components(self, case_count: float, prevalence: float) -> ReaderVarianceComponents:
        """Return the exact components of a crossed study of `case_count` cases. Only an AUC uses `prevalence`."""
        within = np.mean(
            [
                [self._compute_covariances(side, side, pair, case_count, prevalence) for pair in (0, 2)]
                for side in range(len(self.values))
            ],
            axis=0,
        )
        (total_reader_variance, var_error), (_, cov2) = within.tolist()
        if len(self.values) == 1:
            return ReaderVarianceComponents(total_reader_variance, var_error, cov2)
        var_reader, cov1 = self._compute_covariances(0, 1, 1, case_count, prevalence)
        cov3 = self._compute_covariances(0, 1, 3, case_count, prevalence)[1]
        return ReaderVarianceComponents(var_reader, var_error, cov2, total_reader_variance - var_reader, cov1, cov3)

    def _compute_covariances(
        self, first: int, second: int, pair: int, case_count: float, prevalence: float
    ) -> tuple[float, float]:
        """Return the covariances over readers and over cases of two sides, for column `pair` of `_SHARED_EFFECTS`."""
        shared = np.sqrt(self._side_variances[[first, second]].prod(axis=0)) * _SHARED_EFFECTS[:, pair]
        skill_covariance, noise_covariance = float(shared[:2].sum()), float(shared[2:].sum())
        values = self.values[first], self.values[second]
        total_sd = math.sqrt(self._total_variances[[first, second]].prod())

        def compute_covariance(noise_fraction: float) -> float:
            covariance = skill_covariance + noise_fraction * noise_covariance
            if self.kind == "mean":
                return self.scale**2 * covariance
            if self.kind == "positive_mean":
                return math.prod(values) * math.expm1(min(self.scale**2 * covariance, _MAX_EXPONENT))
            return compute_joint_probability(*values, min(covariance / total_sd, 1.0)) - math.prod(values)

        reader_covariance = compute_covariance(0)
        return reader_covariance, self._compute_case_covariance(
            lambda fraction: compute_covariance(fraction) - reader_covariance, case_count, prevalence
        )

    def _compute_case_covariance(self, covariance: NoiseCovariance, case_count: float, prevalence: float) -> float:
        if self.kind != "auc":
            return covariance(1) / case_count
        # Two pairs of cases that have one case in common share half their noise.
        pair_count = case_count**2 * prevalence * (1 - prevalence)
        return (covariance(1) + (case_count - 2) * covariance(0.5)) / pair_count


def list_variance_terms(components: ReaderVarianceComponents) -> FloatArray:
    """Return the reader, error and shared terms of `components` that determine the variance of the estimate."""
    reader_variance = components.var_reader if components.var_interaction is None else components.var_interaction
    shared_variance = max(components.cov2 - (components.cov3 or 0), 0)
    return np.array([max(reader_variance, 0), components.var_error - (components.cov1 or 0), shared_variance])


def fit_roe_metz_model[Model: RoeMetzModel](
    model: Model, pilot: ReaderVarianceComponents, case_count: float, prevalence: float
) -> Model:
    """Return `model` with the variances whose components at `case_count` cases are nearest to `pilot`.

    The assumed value and `prevalence` determine the error variance of an AUC or a proportion, so a comparison is fitted
    to the differences Var - Cov1 and Cov2 - Cov3.
    """
    noise_variance = pilot.var_error * case_count
    if model.kind == "positive_mean":
        noise_variance = math.log1p(noise_variance / np.mean(np.square(model.values)))
    model = replace(model, scale=math.sqrt(noise_variance))

    def build_model(parameters: FloatArray) -> Model:
        reader, interaction, shared_fraction, case_fraction, reader_fraction = parameters.tolist()
        shared = shared_fraction * case_fraction, shared_fraction * (1 - case_fraction)
        unshared = (1 - shared_fraction) * reader_fraction, (1 - shared_fraction) * (1 - reader_fraction)
        return replace(model, variances=(reader, interaction, *shared, *unshared))

    def list_targets(components: ReaderVarianceComponents) -> FloatArray:
        nuisance = [max(components.var_reader, 0), components.var_error - components.cov2]
        return np.append(list_variance_terms(components), _NUISANCE_WEIGHT * np.array(nuisance))

    def compute_residuals(parameters: FloatArray) -> FloatArray:
        fitted = build_model(parameters).compute_components(case_count, prevalence)
        return (list_targets(fitted) - list_targets(pilot)) / pilot.var_error

    bounds = (np.zeros(5), [np.inf, np.inf, 1, 1, 1])
    return build_model(least_squares(compute_residuals, [0.01, 0.01, 0.5, 0.5, 0.3], bounds=bounds, max_nfev=200).x)
