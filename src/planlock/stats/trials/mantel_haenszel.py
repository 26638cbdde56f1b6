"""Mantel-Haenszel estimates of a common risk difference, risk ratio or odds ratio."""

import math
from functools import cached_property
from typing import override

import numpy as np

from planlock.catalogue.specs import NON_NEGATIVE, Scale
from planlock.stats.comparisons.contrast import compute_z_score
from planlock.stats.inference import Inference, NoIntervalError, invert_score_test
from planlock.stats.scales import compute_contrast
from planlock.stats.statistic import BoolArray, FloatArray, IndexArray
from planlock.stats.trials.arms import ArmComparison, ArmRows
from planlock.stats.trials.intervals import build_effect_inference


def _compute_terms(cells: FloatArray, scale: Scale) -> FloatArray:
    """Return each stratum's term in the numerator and in the denominator, from `cells` of shape (4, strata)."""
    a, b, c, d = cells
    if scale == "difference":
        terms = a * d - b * c, (a + b) * (c + d)
    elif scale == "ratio":
        terms = a * (c + d), c * (a + b)
    else:
        terms = a * d, b * c
    return np.asarray(terms / cells.sum(axis=0))


class MantelHaenszel(ArmComparison):
    """Σ numerator / Σ denominator over strata. A stratum that lacks an arm adds zero to both."""

    @override
    def refit_rows(self, rows: ArmRows) -> MantelHaenszel:
        return MantelHaenszel(rows, self.scale)

    @cached_property
    def _row_cells(self) -> tuple[IndexArray, IndexArray]:
        """Each row's index on the two axes of `cells`."""
        rows = self.rows
        return 2 * ~rows.is_test + (rows.outcome == 0), np.unique(rows.stratum, return_inverse=True)[1]

    @cached_property
    def cells(self) -> FloatArray:
        """Shape (4, strata): events and non-events of the test arm (a, b), then of the control arm (c, d)."""
        cell, stratum = self._row_cells
        counts = np.bincount(4 * stratum + cell, minlength=4 * (stratum.max(initial=-1) + 1))
        return counts.reshape(-1, 4).T.astype(np.float64)

    @cached_property
    def _incomplete_mask(self) -> BoolArray:
        return np.asarray(_compute_terms(self.cells, "difference")[1] == 0)

    @cached_property
    def terms(self) -> FloatArray:
        return _compute_terms(self.cells, self.scale)

    @cached_property
    def estimate(self) -> float:
        return float(compute_contrast(list(self.terms.sum(axis=1)), "ratio"))

    @property
    def undefined_reason(self) -> str:  # type: ignore[override]
        return (
            "No stratum has rows in both arms." if self._incomplete_mask.all() else "The ratio’s denominator is zero."
        )

    @property
    def notes(self) -> tuple[str, ...]:  # type: ignore[override]
        notes = []
        if self._incomplete_mask.any():
            count, total = self._incomplete_mask.sum(), len(self._incomplete_mask)
            notes.append(f"Strata that lack an arm, and so have no weight: {count:,} of {total:,}.")
        if self.scale != "difference" and self.estimate in (0, math.inf):
            notes.append("The ratio is zero or infinite, so the interval inverts the test of its estimating equation.")
        return tuple(notes)

    @cached_property
    def row_influence(self) -> FloatArray:
        # A complex step differentiates the rational terms without cancellation.
        steps = (self.cells + 1e-20j * np.eye(4)[:, index, None] for index in range(4))
        slopes = np.array([_compute_terms(cells, self.scale).imag * 1e20 for cells in steps])
        return np.asarray((slopes[:, 0] - self.estimate * slopes[:, 1])[self._row_cells] / self.terms[1].sum())


def infer_wald(effect: MantelHaenszel, scale: Scale) -> Inference:
    """The Wald interval on a variance that holds for both sparse and large strata.

    Difference: Sato, Biometrics 1989;45:1323. Log ratio: Greenland and Robins, Biometrics 1985;41:55. Log odds ratio:
    Robins, Breslow and Greenland, Biometrics 1986;42:311.
    """
    a, b, c, d = effect.cells
    test_count, control_count, total = a + b, c + d, a + b + c + d
    numerator, denominator = effect.terms.sum(axis=1).tolist()
    if scale == "difference":
        slope = test_count**2 * c - control_count**2 * a + test_count * control_count * (control_count - test_count) / 2
        constant = ((a * d + c * b) / (2 * total)).sum()
        return build_effect_inference(effect, (effect.estimate * (slope / total**2).sum() + constant) / denominator**2)
    concordant, discordant = (a + d) / total, (b + c) / total
    if scale == "ratio":
        spread = float(((test_count * control_count * (a + c) - a * c * total) / total**2).sum())
    else:
        spread = float(((discordant + 1 / total) * effect.terms[0] + (concordant + 1 / total) * effect.terms[1]).sum())
    if not (numerator and denominator):
        return _invert_estimating_equation(effect, spread)
    if scale == "ratio":
        return build_effect_inference(effect, spread / (numerator * denominator))
    shares = effect.terms[0] / numerator + effect.terms[1] / denominator
    return build_effect_inference(effect, (shares * (concordant / numerator + discordant / denominator)).sum() / 2)


def _invert_estimating_equation(effect: MantelHaenszel, spread: float) -> Inference:
    """Inverts (R - ψ S) / sqrt(ψ W), which is finite where R or S is zero."""
    if spread <= 0:
        raise NoIntervalError("The variance is zero, so this method gives no interval.")
    numerator, denominator = effect.terms.sum(axis=1).tolist()
    return invert_score_test(
        effect.estimate, lambda null: compute_z_score(numerator - null * denominator, null * spread), NON_NEGATIVE
    )
