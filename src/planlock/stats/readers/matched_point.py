"""A standalone model's ROC point at one reader's sensitivity or specificity."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from planlock.stats.metrics.curve import CurvePoint
from planlock.stats.statistic import ONE_CLASS, FloatArray, ResampleCounts, RowMean, Sample, Statistic

READER_CALLS = "reader_calls"
"""The key of `Sample.columns` that holds the reader's positive results, in the sample of the standalone model."""


class MatchedPoint(CurvePoint):
    """The model's highest sensitivity among thresholds with at most as many false positives as the reader has."""

    def __init__(self, sample: Sample) -> None:
        self._reader_false_positives = sample.columns[READER_CALLS] & ~sample.truth
        negative_count = max(int((~sample.truth).sum()), 1)
        super().__init__(sample, 1 - int(self._reader_false_positives.sum()) / negative_count)

    def __call__(self, weights: ResampleCounts) -> FloatArray:
        raise NotImplementedError("A matched point has no resampling method; use `row_influence`.")

    @cached_property
    def window(self) -> FloatArray:
        """The 95% Wilson interval (z = 2) of the reader's false-positive rate, which has a width even at 0."""
        rate, count = float(self.false_rate), self.negatives.sum()
        half_width = 2 * math.sqrt(count * rate * (1 - rate) + 1)
        return np.asarray(np.clip((count * rate + 2 + np.array([-half_width, half_width])) / (count + 4), 0, 1))

    @cached_property
    def row_influence(self) -> FloatArray:
        """That of a fixed target, plus the curve's slope times the row's influence on the reader's rate."""
        slope = np.ptp(np.interp(self.window, *self.roc)) / np.ptp(self.window)
        rate_influence = (self._reader_false_positives - float(self.false_rate)) * ~self.truth / self.negatives.sum()
        return np.asarray(super().row_influence + slope * rate_influence)


def build_extreme_rows(sample: Sample, rows: Sample, is_high: bool) -> Sample:
    """Return `rows` with the highest or the lowest output and, on the model's side, the opposite reader's result."""
    row_count = len(rows.unit)
    if READER_CALLS not in rows.columns:
        return replace(rows, output=np.full(row_count, is_high))
    score = np.nextafter(sample.output.max(), np.inf) if is_high else np.nextafter(sample.output.min(), -np.inf)
    columns = frozendict({**rows.columns, READER_CALLS: np.full(row_count, not is_high)})
    return replace(rows, output=np.full(row_count, score), columns=columns)


def build_matched_sensitivity(sample: Sample) -> Statistic:
    """Return the model's sensitivity at the reader's specificity or, for the reader's own sample, the reader's."""
    if READER_CALLS in sample.columns:
        return MatchedPoint(sample)
    return RowMean(sample.output[sample.truth], sample.unit[sample.truth], ONE_CLASS)


def build_matched_specificity(sample: Sample) -> Statistic:
    """`build_matched_sensitivity` with the classes exchanged and the outputs reversed."""
    if READER_CALLS not in sample.columns:
        return build_matched_sensitivity(replace(sample, truth=~sample.truth, output=~sample.output))
    columns = frozendict({READER_CALLS: ~sample.columns[READER_CALLS]})
    return MatchedPoint(replace(sample, truth=~sample.truth, output=-sample.output, columns=columns))
