"""Logistic recalibration of the outcome on logit(risk) (Cox, Biometrika 1958;45:562).

A resample's fit needs only weighted sums of smooth functions of logit(risk). Within a narrow panel such a function
equals its interpolating polynomial to about ten digits, so each row's weight is distributed over a few nodes in one
pass, and Newton's method then runs on the nodes however many rows there are.
"""

import math
from functools import cached_property

import numpy as np
from numpy.polynomial import chebyshev
from scipy import special

from planlock.stats.metrics.logistic import Likelihood
from planlock.stats.metrics.risk import clip_risks
from planlock.stats.statistic import ONE_CLASS, BoolArray, FloatArray, IndexArray, ResampleCounts, Sample, Statistic
lazy from planlock.stats.resampling import kernels

_NODES = chebyshev.chebpts1(10)
_TO_LAGRANGE = np.linalg.inv(chebyshev.chebvander(_NODES, len(_NODES) - 1))
_CACHED_ROWS = 4096
# On the scale of the linear predictor. The logistic function's poles at ±iπ bound the error near 8^-10.
_PANEL_WIDTH = 1.6
# The most rows times resamples that an exact fit holds at once.
_EXACT_CELLS = 2**20


class _Panels:
    """Interpolation nodes that replace the rows in any fit whose absolute slope is at most `max_slope`."""

    def __init__(self, x: FloatArray, sample: Sample, max_slope: float) -> None:
        self.max_slope = max_slope
        width = _PANEL_WIDTH / max_slope
        order = np.argsort(x, kind="stable")
        x, truth, self.unit = x[order], sample.truth[order], sample.unit[order]
        cell = np.floor(x / width)
        first = np.flatnonzero(np.diff(cell, prepend=-math.inf))
        self.starts = np.append(first, len(x))
        panel = np.repeat(np.arange(len(first)), np.diff(self.starts))
        nodes = (cell[first] + (1 + _NODES[:, None]) / 2) * width
        self.terms = np.empty((len(x), 2 + len(_NODES)))
        self.terms[:, 0], self.terms[:, 1] = truth, truth * x
        node_weights = self.terms[:, 2:]
        for start in range(0, len(x), _CACHED_ROWS):
            rows = slice(start, start + _CACHED_ROWS)
            polynomials = chebyshev.chebvander(2 * (x[rows] / width - cell[rows]) - 1, len(_NODES) - 1)
            node_weights[rows] = np.einsum("rd,dn->nr", polynomials, _TO_LAGRANGE).T
        # Where a panel has no more distinct values than nodes, the values are its nodes.
        rank = np.cumsum(np.diff(x, prepend=-math.inf) > 0)
        node_index: IndexArray = rank - rank[first][panel]
        distinct = node_index[self.starts[1:] - 1] + 1
        exact_rows = np.flatnonzero(distinct[panel] <= len(_NODES))
        (
            node_weights[exact_rows],
            node_weights[exact_rows, node_index[exact_rows]],
            nodes[node_index[exact_rows], panel[exact_rows]],
        ) = 0, 1, x[exact_rows]
        self.used = np.arange(len(_NODES))[:, None] < distinct
        self.nodes = nodes[self.used]

    def build_likelihood(self, weights: ResampleCounts, free_slope: bool) -> Likelihood:
        totals = kernels.compute_group_sums(weights, self.unit, self.starts, self.terms)
        return Likelihood(self.nodes, totals[3:][self.used], totals[1:3].sum(axis=1), free_slope)


class Recalibration(Statistic):
    """b in logit P(event) = a + b logit(risk), or a where b is fixed at 1.

    Where the risks separate the classes the likelihood has no maximum, and the slope is infinite.
    """

    def __init__(self, sample: Sample, *, free_slope: bool) -> None:
        self.sample = sample
        self.unit = sample.unit
        self.free_slope = free_slope
        risks, self.notes = clip_risks(sample)
        logits = special.logit(risks)
        # Centring keeps the information matrix well conditioned, and leaves the slope as it is.
        self.x = logits - logits.mean() if free_slope and len(logits) else logits
        weight = sample.sampling_weight
        # A weighted sample is never resampled. Its weights are scaled to a mean of 1, as the tolerances assume.
        self._weight = weight / weight.mean() if weight is not None and len(weight) else np.ones(len(logits))
        self._fit = self._compute_exact_fits(self._weight[:, None])
        self.undefined_reason = ONE_CLASS
        if sample.truth.any() and not sample.truth.all():
            self.undefined_reason = (
                "The risks separate the two classes completely, so the slope has no finite estimate."
                if math.isinf(self.estimate)
                else "The risks vary too little, or lie too near 0 and 1, for a fit."
            )

    def __call__(self, weights: ResampleCounts) -> FloatArray:
        fits = np.full((2, weights.shape[1]), math.nan)
        if math.isfinite(self.estimate):
            fits = self._panels.build_likelihood(weights, self.free_slope).maximize_likelihood(self._fit, max_steps=8)
            fits[:, np.abs(fits[1]) > self._panels.max_slope] = math.nan
        unsolved = np.flatnonzero(np.isnan(fits[0]))
        batch = 1 + _EXACT_CELLS // (len(self.x) + 1)
        for start in range(0, len(unsolved), batch):
            columns = unsolved[start : start + batch]
            fits[:, columns] = self._compute_exact_fits(weights[:, columns][self.unit].astype(np.float64))
        return np.asarray(fits[int(self.free_slope)])

    def _compute_exact_fits(self, row_weights: FloatArray) -> FloatArray:
        truth, x = self.sample.truth, self.x[:, None]
        events, others = row_weights * truth[:, None], row_weights * ~truth[:, None]
        with np.errstate(divide="ignore", invalid="ignore"):
            log_odds = np.log(events.sum(axis=0) / others.sum(axis=0))
        fits = np.array([log_odds, np.full_like(log_odds, math.nan if self.free_slope else 1)])
        solvable = np.isfinite(log_odds)
        if self.free_slope:
            rising, falling = (solvable & _is_separated(x, *pair) for pair in ((others, events), (events, others)))
            fits[1] = np.select(
                [rising & falling, rising, falling, solvable], [math.nan, math.inf, -math.inf, 0], math.nan
            )
            solvable &= ~rising & ~falling
        elif solvable.any():
            fits[0] -= special.logit(special.expit(x).mean())
        if solvable.any():
            event_sums = np.array([events.sum(axis=0), (events * x).sum(axis=0)])
            likelihood = Likelihood(self.x, row_weights, event_sums, self.free_slope).select_columns(solvable)
            fits[:, solvable] = likelihood.maximize_likelihood(fits[:, solvable], max_steps=100, use_step_halving=True)
        return fits

    @cached_property
    def _panels(self) -> _Panels:
        error = math.sqrt((self.compute_unit_influence() ** 2).sum()) if self.free_slope else 0
        return _Panels(self.x, self.sample, max(1.25 * abs(self._fit[1, 0]) + 5 * error, 0.1))

    @cached_property
    def estimate(self) -> float:
        return float(self._fit[int(self.free_slope), 0])

    @cached_property
    def row_influence(self) -> FloatArray:
        """Each row's score, times the inverse of the information."""
        risk = special.expit(self._fit[0] + self._fit[1] * self.x)
        variance = self._weight * risk * (1 - risk)
        leverage = self.x - np.average(self.x, weights=variance) if self.free_slope else 1.0
        return np.asarray(self._weight * (self.sample.truth - risk) * leverage / (variance * leverage**2).sum())


def _is_separated(x: FloatArray, lower: FloatArray, upper: FloatArray) -> BoolArray:
    """For each column, whether no row weighted in `lower` has a larger x than any row weighted in `upper`."""
    highest = np.where(lower > 0, x, -math.inf).max(axis=0, initial=-math.inf)
    return np.asarray(highest <= np.where(upper > 0, x, math.inf).min(axis=0, initial=math.inf))


def build_calibration_slope(sample: Sample) -> Recalibration:
    """b in logit P(event) = a + b logit(risk)."""
    return Recalibration(sample, free_slope=True)


def build_calibration_intercept(sample: Sample) -> Recalibration:
    """a in logit P(event) = a + logit(risk)."""
    return Recalibration(sample, free_slope=False)
