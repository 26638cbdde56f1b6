"""Roe-Metz models of free-response data, in which a case has several sites: lesions, or possible false positives.

A site's noise is √icc times that of its case plus √(1 - icc) times its own, and each has the effects of `roe_metz`.
"""

import math
from dataclasses import dataclass, replace
from typing import Self, override

import numpy as np
from scipy import special
from scipy.optimize import brentq

from planlock.stats.readers.roe_metz import NoiseCovariance, RoeMetzModel
from planlock.stats.sizing.latent import RandomStream
from planlock.stats.statistic import BoolArray, FloatArray, IndexArray

# Sites for each expected false positive. A case's count cannot exceed the sites, which limits its dispersion.
_SITES_PER_FALSE_POSITIVE = 8
_MIN_SITE_COUNT = 6


@dataclass(frozen=True, kw_only=True)
class SiteModel(RoeMetzModel):
    """A proportion of sites, or an AUC whose positive cases have several sites and whose negative cases have one.

    With c(f) the covariance of two terms that share the fraction f of their noise, a mean over the sites of n cases
    has the covariance d (w c(1) + (1 - w) c(icc)) / n. For weights u that sum to U in a case, d = E U² / (E U)² and
    w = E Σu² / E U². An AUC has such a term for each class and one for the pairs, as any two-sample U-statistic.
    """

    site_correlation: float
    """icc."""
    size_factor: float = 1.0
    """d."""
    same_site_probability: float = 1.0
    """w."""

    def with_lesion_counts(self, mean_count: float, *, weight_by_case: bool) -> Self:
        """Return the model in which a positive case has 1 + Poisson(`mean_count` - 1) sites."""
        extra_mean = mean_count - 1
        if weight_by_case:
            return replace(self, same_site_probability=float(special.exprel(-extra_mean)))
        mean_square = mean_count**2 + extra_mean
        return replace(self, size_factor=mean_square / mean_count**2, same_site_probability=mean_count / mean_square)

    def draw_site_outputs(
        self, site_case: IndexArray, is_lesion: BoolArray, reader_count: int, stream: RandomStream
    ) -> FloatArray:
        """Return `draw_outputs` with shape (sides, sites, readers), for sites in the cases `site_case`."""
        skill = self._draw_skill(reader_count, stream)
        case_noise = self._draw_noise(int(site_case.max(initial=0)) + 1, reader_count, stream)[:, site_case]
        site_noise = self._draw_noise(len(site_case), reader_count, stream)
        noise = math.sqrt(self.site_correlation) * case_noise + math.sqrt(1 - self.site_correlation) * site_noise
        return self._convert_to_outputs(skill, noise, is_lesion)

    @override
    def _compute_case_covariance(self, covariance: NoiseCovariance, case_count: float, prevalence: float) -> float:
        def average_over_sites(compute_term: NoiseCovariance) -> float:
            weight = self.same_site_probability
            return self.size_factor * (weight * compute_term(1) + (1 - weight) * compute_term(self.site_correlation))

        if self.kind != "auc":
            return average_over_sites(covariance) / case_count
        positive_count, negative_count = case_count * prevalence, case_count * (1 - prevalence)
        negative_term = covariance(0.5)
        positive_term = average_over_sites(lambda fraction: covariance(fraction / 2))
        pair_term = average_over_sites(lambda fraction: covariance((1 + fraction) / 2) - negative_term) - positive_term
        return (positive_term + pair_term / negative_count) / positive_count + negative_term / negative_count


@dataclass(frozen=True, kw_only=True)
class FalsePositiveModel(SiteModel):
    """The number of marked sites among the `site_count` of each case. `values` are the probabilities for one site."""

    site_count: int

    @classmethod
    def from_counts(
        cls, means: tuple[float, ...], is_standalone: tuple[bool, ...], count_variance: float
    ) -> FalsePositiveModel:
        """Return the model with these mean counts, whose site correlation comes nearest to `count_variance`."""
        site_count = _MIN_SITE_COUNT + math.ceil(_SITES_PER_FALSE_POSITIVE * max(means))

        def build_model(correlation: float) -> FalsePositiveModel:
            return cls(
                "proportion",
                tuple(mean / site_count for mean in means),
                is_standalone,
                site_correlation=correlation,
                same_site_probability=1 / site_count,
                site_count=site_count,
            )

        def compute_excess(correlation: float) -> float:
            return build_model(correlation).compute_components(1, 1).var_error - count_variance

        if compute_excess(0) >= 0:
            return build_model(0.0)
        return build_model(1.0 if compute_excess(1) <= 0 else brentq(compute_excess, 0, 1))

    @override
    def _compute_covariances(
        self, first: int, second: int, pair: int, case_count: float, prevalence: float
    ) -> tuple[float, float]:
        over_readers, over_cases = super()._compute_covariances(first, second, pair, case_count, prevalence)
        return self.site_count**2 * over_readers, self.site_count**2 * over_cases


@dataclass(frozen=True, kw_only=True)
class FrocPointModel(SiteModel):
    """The mean lesion sensitivity at `rates` false positives per case.

    A lesion with the latent value z is found from exp(-spread z) false positives per case. These are a Poisson process
    that all reads of a case share, so the rates r and s observed in n cases have the covariance min(r, s) / n. The
    slopes of the FROC curves carry that to the sensitivities, by the delta method.
    """

    rates: tuple[float, ...]
    spread: float

    @property
    def _offsets(self) -> FloatArray:
        return np.asarray(np.log(self.rates) / self.spread)

    @property
    @override
    def _total_variances(self) -> FloatArray:
        """Includes the variance among the rates' thresholds, which are treated as normal in the covariances."""
        return np.asarray(super()._total_variances + self._offsets.var())

    @property
    @override
    def _latent_means(self) -> FloatArray:
        offsets, sds = self._offsets, np.sqrt(super()._total_variances)
        means = super()._latent_means - offsets.mean()
        # Newton's method removes the small error of the normal approximation.
        for _ in range(2):
            deviates = (means[:, None] + offsets) / sds[:, None]
            means -= (special.ndtr(deviates).mean(axis=1) - self.values) * sds / _compute_density(deviates).mean(axis=1)
        return means

    @override
    def _compute_covariances(
        self, first: int, second: int, pair: int, case_count: float, prevalence: float
    ) -> tuple[float, float]:
        over_readers, over_cases = super()._compute_covariances(first, second, pair, case_count * prevalence, 1.0)
        rates, sds = np.array(self.rates), np.sqrt(super()._total_variances)[:, None]
        densities = _compute_density((self._latent_means[:, None] + self._offsets) / sds)
        slopes = densities / (sds * self.spread * rates * len(rates))
        return over_readers, over_cases + float(
            slopes[first] @ np.minimum.outer(rates, rates) @ slopes[second]
        ) / case_count


def _compute_density(deviates: FloatArray) -> FloatArray:
    return np.asarray(np.exp(-(deviates**2) / 2) / math.sqrt(2 * math.pi))
