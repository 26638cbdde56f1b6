"""Procedures that divide one alpha among several hypotheses. A hypothesis that cannot be met comes with p = 1."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from planlock.stats.statistic import BoolArray, FloatArray

# Takes the index of the hypothesis just rejected, or -1 at the start. Returns each hypothesis's fraction of alpha.
type WeightUpdate = Callable[[int], FloatArray]


@dataclass(frozen=True)
class Adjustment:
    """A hypothesis is rejected when its adjusted p-value is at most alpha."""

    adjusted_p_values: FloatArray
    levels: FloatArray
    """The alpha that each p-value was last compared with; 0 if none reached it."""
    order: list[int]
    """The hypotheses in the order in which they were decided."""
    initial_levels: FloatArray | None = None
    """For a weighted Bonferroni procedure, the levels before any rejection."""


def adjust_co_primary(p: FloatArray, alpha: float) -> Adjustment:
    """The intersection-union test: each at the full alpha (Berger, Technometrics 1982;24:295)."""
    return Adjustment(p, np.full(len(p), alpha), list(range(len(p))))


def adjust_bonferroni(p: FloatArray, alpha: float) -> Adjustment:
    """min(1, m p)."""
    levels = np.full(len(p), alpha / len(p))
    return Adjustment(np.minimum(len(p) * p, 1), levels, list(range(len(p))), levels)


def adjust_holm(p: FloatArray, alpha: float) -> Adjustment:
    """Equal weights among the hypotheses not yet rejected (Holm, Scand J Stat 1979;6:65)."""
    return _run_step_down(
        p, alpha, _build_weight_update(len(p), lambda remaining: remaining / max(int(remaining.sum()), 1))
    )


def adjust_fixed_sequence(p: FloatArray, alpha: float) -> Adjustment:
    """All of alpha for the first hypothesis not yet rejected (Westfall and Krishen, J Stat Plan Inf 2001;99:25)."""
    return _run_step_down(
        p, alpha, _build_weight_update(len(p), lambda remaining: 1.0 * (remaining & (remaining.cumsum() == 1)))
    )


def adjust_graphical(p: FloatArray, alpha: float, weights: FloatArray, transitions: FloatArray) -> Adjustment:
    """Algorithm 2 of Bretz et al., Stat Med 2009;28:586.

    Rejecting j gives w_l + w_j g_jl, and g_lk becomes (g_lk + g_lj g_jk) / (1 - g_lj g_jl).
    """
    w, g = weights.copy(), transitions.copy()

    def update_weights(j: int) -> FloatArray:
        if j >= 0:
            w[:] += w[j] * g[j]
            denominator = (1 - g[:, j] * g[j])[:, None]
            g[:] = np.divide(g + np.outer(g[:, j], g[j]), denominator, out=np.zeros_like(g), where=denominator > 0)
            w[j] = g[j] = g[:, j] = 0
            np.fill_diagonal(g, 0)
            # A near-zero divisor magnifies rounding, which must never create alpha.
            g[:] /= np.maximum(g.sum(axis=1, keepdims=True), 1)
        return w.copy()

    return _run_step_down(p, alpha, update_weights)


def adjust_hochberg(p: FloatArray, alpha: float) -> Adjustment:
    """The i-th smallest of m p-values against alpha / (m - i + 1) (Hochberg, Biometrika 1988;75:800)."""
    return _run_step_up(p, alpha, np.arange(len(p), 0, -1.0))


def adjust_benjamini_hochberg(p: FloatArray, alpha: float) -> Adjustment:
    """The i-th smallest of m p-values against i alpha / m (Benjamini and Hochberg, J R Stat Soc B 1995;57:289)."""
    return _run_step_up(p, alpha, len(p) / np.arange(1.0, len(p) + 1))


def _build_weight_update(count: int, rule: Callable[[BoolArray], FloatArray]) -> WeightUpdate:
    remaining = np.ones(count, np.bool_)

    def update_weights(rejected: int) -> FloatArray:
        if rejected >= 0:
            remaining[rejected] = False
        return rule(remaining)

    return update_weights


def _run_step_down(p: FloatArray, alpha: float, update_weights: WeightUpdate) -> Adjustment:
    """Takes the smallest p / w in turn. The running maximum of those ratios is the adjusted p-value."""
    adjusted, levels, remaining = np.ones(len(p)), np.zeros(len(p)), list(range(len(p)))
    order: list[int] = []
    weights, running_max = update_weights(-1), 0.0
    initial_levels = alpha * weights
    while remaining:
        current_weights = weights[remaining]
        if running_max <= alpha:
            levels[remaining] = alpha * current_weights
        ratios = np.divide(
            p[remaining], current_weights, out=np.full(len(remaining), np.inf), where=current_weights > 0
        )
        order.append(remaining.pop(int(ratios.argmin())))
        adjusted[order[-1]] = running_max = min(max(running_max, ratios.min()), 1)
        weights = update_weights(order[-1])
    return Adjustment(adjusted, levels, order, initial_levels)


def _run_step_up(p: FloatArray, alpha: float, factors: FloatArray) -> Adjustment:
    """From the largest p-value down; the first to clear its level is rejected with all smaller ones, at that level."""
    order = np.argsort(p, kind="stable")[::-1]
    factors = factors[::-1]
    adjusted, levels = np.empty(len(p)), np.empty(len(p))
    adjusted[order] = np.minimum(np.minimum.accumulate(p[order] * factors), 1)
    retained = int((adjusted > alpha).sum())
    levels[order] = alpha / factors[np.minimum(np.arange(len(p)), retained)]
    return Adjustment(adjusted, levels, order.tolist())
