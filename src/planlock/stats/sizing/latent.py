"""Latent normal variables, from which every synthetic output is made."""

import math
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np
from scipy import special
from scipy.optimize import brentq

from planlock.stats.statistic import FloatArray

_MAX_CORRELATION = 0.9999


class RandomStream:
    """The draws of one synthetic study, from a raw stream that no NumPy release changes.

    Each odd study mirrors the one before it, which lowers the Monte Carlo error of a proportion.
    """

    def __init__(self, seed: int, study: int) -> None:
        self._stream = np.random.PCG64([seed, study // 2])
        self._mirrored = study % 2 == 1

    def draw_uniform(self, count: int) -> FloatArray:
        uniforms = ((self._stream.random_raw(count) >> 12) + 0.5) * 2.0**-52
        return np.asarray(1 - uniforms if self._mirrored else uniforms)

    def draw_normal(self, count: int) -> FloatArray:
        return np.asarray(special.ndtri(self.draw_uniform(count)))

    def iter_replays[Item](self, items: Iterable[Item]) -> Iterator[Item]:
        """Yield each of `items` with the stream reset to its current position, so that all get the same draws."""
        state = self._stream.state
        for item in items:
            self._stream.state = state
            yield item


@cache
def _compute_quadrature_rule() -> tuple[FloatArray, FloatArray]:
    return np.polynomial.legendre.leggauss(32)


def compute_joint_probability(first: float, second: float, correlation: float) -> float:
    """The probability of both events, of probabilities `first` and `second`, at the latent `correlation`.

    Φ₂(h, k; r) = Φ(h) Φ(k) + ∫ exp(-(h² + k² - 2 h k sin t) / (2 cos² t)) dt / 2π from 0 to asin r
    (Drezner and Wesolowsky, J Stat Comput Simul 1990;35:101).
    """
    h, k = special.ndtri([first, second])
    nodes, weights = _compute_quadrature_rule()
    max_angle = math.asin(correlation)
    angle = max_angle * (nodes + 1) / 2
    density = np.exp(-(h * h + k * k - 2 * h * k * np.sin(angle)) / (2 * np.cos(angle) ** 2))
    return float(first * second + max_angle * (weights * density).sum() / (4 * math.pi))


def solve_latent_correlation(first: float, second: float, both: float) -> float:
    """Invert `compute_joint_probability`: return the tetrachoric correlation, clipped to ±0.9999."""

    def compute_excess(correlation: float) -> float:
        return compute_joint_probability(first, second, correlation) - both

    if compute_excess(_MAX_CORRELATION) <= 0:
        return _MAX_CORRELATION
    return (
        -_MAX_CORRELATION
        if compute_excess(-_MAX_CORRELATION) >= 0
        else float(brentq(compute_excess, -_MAX_CORRELATION, _MAX_CORRELATION))
    )


def complete_correlation_matrix(correlations: FloatArray) -> FloatArray:
    """Fills each NaN with the product along a path of stated correlations, or with 0 where there is no path."""
    matrix = correlations.copy()
    for between in range(len(matrix)):
        matrix = np.where(np.isnan(matrix), np.outer(matrix[between], matrix[between]), matrix)
    return np.nan_to_num(matrix)
