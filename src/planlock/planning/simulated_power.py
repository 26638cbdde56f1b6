"""Power of any endpoint, from seeded synthetic studies that are analysed with the planned method.

A study of n rows whose confidence limit lies at distance d from the true value would have excluded a null value at
distance g with n (d / g)² rows. The power at a size is the proportion of studies whose required size is at most that.
This scaling has to hold only locally, because each batch is drawn at the size that the earlier batches estimate.
Where the estimator is nearly linear, `linearization` gives the many studies from a few.
"""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from planlock.planning.endpoint_simulator import EndpointSimulator, compute_quantile
from planlock.planning.linearization import (
    approximate_studies,
    compute_influence_sums,
    is_expansion_accurate,
    rescale_influence_sums,
)
from planlock.protocol.nulls import get_null_hypotheses
from planlock.results.sizing import SizingBasis
from planlock.stats.infer import EstimationResult
from planlock.stats.intervals.effective_size import count_subjects
from planlock.stats.statistic import FloatArray
from planlock.synthetic.assumptions import CannotPlanError
from planlock.synthetic.size_functions import MAX_PLANNED_ROW_COUNT, TOO_MANY_ROWS_MESSAGE

_POWER_STUDY_COUNT = 2400
# Power at other sizes comes from studies that are drawn on a geometric grid of sizes with this ratio.
_GRID_RATIO = 1.5
_GRID_STUDY_COUNT = 800
_SATURATED_POWER = 0.98
# Studies from which a nearly linear estimator is approximated: at the solution, and at any other size.
_LINEAR_STUDY_COUNT = 64
_LINEAR_SEARCH_STUDY_COUNT = 16
_LINEAR_PILOT_ROW_COUNT = 800


class SimulatedPower:
    """The power function at the one-sided `level`, which is most accurate near `target_power`."""

    basis: SizingBasis = "simulated"
    sizes_averaged = 16

    def __init__(self, simulator: EndpointSimulator, level: float, target_power: float) -> None:
        self._simulator, self._level, self._target_power = simulator, level, target_power
        self._endpoint = simulator.endpoint
        self._sizes_by_grid_step: dict[int, FloatArray] = {}
        self._transform, self._true_value = simulator.transform, simulator.true_value
        assert self._endpoint.hypothesis
        self._nulls = get_null_hypotheses(self._endpoint)
        self._required_estimate = self._endpoint.hypothesis.estimate_must_reach

    def _list_criteria(self, result: EstimationResult) -> list[float]:
        """Return the confidence limit against each null hypothesis, and the estimate if it has a requirement."""
        assert result.inference
        criteria = [result.inference.limit(self._level, side) for _, side in self._nulls]
        if self._required_estimate is not None:
            criteria.append(result.estimate or 0.0)
        return [self._transform(value) for value in criteria]

    def _compute_size_factors(self, criteria: Sequence[float | FloatArray]) -> FloatArray:
        """Return the required size over the drawn size, for the `criteria` of one study or of many."""
        thresholds = [null for null, _ in self._nulls]
        if self._required_estimate is not None:
            thresholds.append(self._required_estimate)
        distance_ratios = [
            (self._true_value - observed) / (self._true_value - self._transform(threshold))
            for observed, threshold in zip(criteria, thresholds, strict=True)
        ]
        return np.asarray(np.maximum(np.max(distance_ratios, axis=0), 0.0) ** 2)

    def _compute_size_factor(self, result: EstimationResult) -> float:
        return float(self._compute_size_factors(self._list_criteria(result)))

    def _approximate_required_sizes(self, row_count: float, study_count: int) -> FloatArray | None:
        """Return the required sizes of approximate studies of `row_count` rows, or None if they would be inaccurate."""
        if not self._simulator.is_nearly_linear:
            return None
        drawn_count, results = self._simulator.draw_results(row_count, range(0, 2 * study_count, 2))
        influence_sums = rescale_influence_sums(self._simulator.row_influence_sums, drawn_count)
        if not is_expansion_accurate(influence_sums):
            return None
        errors, variances, criteria = [], [], []
        for result in results:
            if result is None:
                return None
            errors.append(self._simulator.compute_error(result.statistics))
            # The usual K / (K - 1) makes the variance of a mean of K units unbiased.
            unit_count = min(count_subjects(statistic.unit) for statistic in result.statistics)
            variance = compute_influence_sums(result.statistics, result.estimand.scale)[0]
            variances.append(variance * unit_count / max(unit_count - 1, 1))
            criteria.append(self._list_criteria(result))
        approximations = approximate_studies(
            influence_sums, np.array(errors), np.array(variances), list(np.transpose(criteria))
        )
        return None if approximations is None else drawn_count * self._compute_size_factors(approximations)

    def _approximate_solution(self) -> tuple[int, FloatArray] | None:
        """Search with few studies until the size settles, and then solve there with many."""
        row_count, study_count = float(_LINEAR_PILOT_ROW_COUNT), _LINEAR_SEARCH_STUDY_COUNT
        for attempt in range(7):
            required_counts = self._approximate_required_sizes(row_count, study_count)
            if required_counts is None and attempt == 1:
                # Scaling down from the pilot understates a small size, at which the approximation may not apply yet.
                row_count *= 1.4
                continue
            if required_counts is None:
                return None
            drawn_count = min(row_count, self._simulator.max_row_count)
            row_count = compute_quantile(required_counts, self._target_power)
            if row_count > MAX_PLANNED_ROW_COUNT:
                raise CannotPlanError(TOO_MANY_ROWS_MESSAGE)
            change = abs(min(row_count, self._simulator.max_row_count) / drawn_count - 1)
            if study_count == _LINEAR_STUDY_COUNT and change < 0.1:
                return math.ceil(row_count), required_counts
            study_count = _LINEAR_STUDY_COUNT if attempt and change < 0.2 else _LINEAR_SEARCH_STUDY_COUNT
        return None

    @cached_property
    def _solution(self) -> tuple[int, FloatArray]:
        return self._approximate_solution() or self._simulator.solve_row_count(
            self._compute_size_factor, self._target_power, _POWER_STUDY_COUNT
        )

    def _compute_required_sizes(self, grid_step: int) -> FloatArray:
        """Return the required sizes of studies that are drawn `grid_step` steps above the solution."""
        solved_count, required_counts = self._solution
        row_count = solved_count * _GRID_RATIO**grid_step
        if not grid_step or min(row_count, solved_count) >= self._simulator.max_row_count:
            return required_counts
        if grid_step not in self._sizes_by_grid_step:
            sizes = self._approximate_required_sizes(row_count, _LINEAR_SEARCH_STUDY_COUNT)
            if sizes is None:
                drawn_count, factors = self._simulator.evaluate_studies(
                    row_count, range(_GRID_STUDY_COUNT), self._compute_size_factor
                )
                sizes = drawn_count * factors
            self._sizes_by_grid_step[grid_step] = sizes
        return self._sizes_by_grid_step[grid_step]

    def __call__(self, rows: float) -> float:
        """Interpolate between the two nearest grid steps, whose scaling errors have opposite signs."""
        solved_count, required_counts = self._solution
        scaled_power = float(np.mean(required_counts <= rows))
        # Scaling understates a high power, so there is little to correct above `_SATURATED_POWER`.
        if abs(rows / solved_count - 1) < 0.05 or (scaled_power >= _SATURATED_POWER and rows > solved_count):
            return scaled_power
        lower_step, upper_weight = divmod(math.log(rows / solved_count, _GRID_RATIO), 1)
        weights = {int(lower_step): 1 - upper_weight, int(lower_step) + 1: upper_weight}
        return sum(
            weight * float(np.mean(self._compute_required_sizes(step) <= rows)) for step, weight in weights.items()
        )

    def find_required_rows(self, target: float) -> int:
        return self._solution[0]
