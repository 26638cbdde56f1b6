"""Maximum likelihood for logit P(event) = a + b x, under many columns of weights at once."""

import math
from dataclasses import dataclass

import numpy as np

from planlock.stats.statistic import BoolArray, FloatArray

# Newton's method squares its error, so after a step this small the fit is right to about twelve digits.
_STEP_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Likelihood:
    """Outcomes enter the likelihood only through two sums, so the points need not be the rows themselves."""

    x: FloatArray
    weights: FloatArray
    """Points by columns."""
    event_sums: FloatArray
    """Two by columns: the weighted sums of the outcome, and of the outcome times x."""
    free_slope: bool

    def select_columns(self, mask: BoolArray) -> Likelihood:
        return Likelihood(self.x, self.weights[:, mask], self.event_sums[:, mask], self.free_slope)

    def _compute_predictor(self, fit: FloatArray) -> FloatArray:
        predictor: FloatArray = self.x[:, None] * fit[1]
        predictor += fit[0]
        return predictor

    def _compute_moments(self, values: FloatArray, count: int) -> list[FloatArray]:
        # einsum, because the last digits of a matrix product depend on the number of threads.
        return [np.einsum("p,pc->c", self.x**power, values) for power in range(count)]

    def compute_log_likelihood(self, fit: FloatArray) -> FloatArray:
        softplus = np.logaddexp(0, self._compute_predictor(fit))
        return np.asarray((fit * self.event_sums).sum(axis=0) - (self.weights * softplus).sum(axis=0))

    def compute_newton_step(self, fit: FloatArray) -> FloatArray:
        """The change in (a, b); NaN where the information has vanished in rounding."""
        risk = np.exp(self._compute_predictor(-fit))
        risk += 1
        np.reciprocal(risk, out=risk)
        expected = self.weights * risk
        score = self.event_sums - self._compute_moments(expected, 2)
        expected *= 1 - risk
        total, first, second = self._compute_moments(expected, 3)
        floor = 1e-14 * self.event_sums[0]
        if not self.free_slope:
            return np.array([score[0] / np.where(total > floor, total, math.nan), np.zeros_like(total)])
        spread = second - first**2 / total
        slope = (score[1] - score[0] * first / total) / np.where(spread > floor, spread, math.nan)
        return np.array([(score[0] - first * slope) / total, slope])

    def maximize_likelihood(self, start: FloatArray, *, max_steps: int, use_step_halving: bool = False) -> FloatArray:
        """Return the maximising (a, b) of each column, or NaN where `max_steps` Newton iterations do not converge.

        With `use_step_halving`, a step is halved until it raises the likelihood, so that any `start` converges.
        """
        fits = np.full_like(self.event_sums, math.nan)
        pending_columns, remaining, fit = np.arange(fits.shape[1]), self, start
        with np.errstate(all="ignore"):
            for _ in range(max_steps):
                step = remaining.compute_newton_step(fit)
                if use_step_halving:
                    size = (np.abs(step) / (1 + np.abs(fit))).max(axis=0)
                    step = remaining._halve_step(fit, step)
                else:
                    size = np.abs(step).max(axis=0)
                fit = fit + step
                converged, unconverged = size < _STEP_TOLERANCE, size >= _STEP_TOLERANCE
                fits[:, pending_columns[converged]] = fit[:, converged]
                if not unconverged.any():
                    break
                if not unconverged.all():
                    pending_columns, remaining, fit = (
                        pending_columns[unconverged],
                        remaining.select_columns(unconverged),
                        fit[:, unconverged],
                    )
        return fits

    def _halve_step(self, fit: FloatArray, step: FloatArray) -> FloatArray:
        before = self.compute_log_likelihood(fit)
        floor = before - 1e-9 * (1 + np.abs(before))
        for _ in range(60):
            worse = self.compute_log_likelihood(fit + step) < floor
            if not worse.any():
                break
            step = np.where(worse, step / 2, step)
        return step
