"""The readers' average of a metric."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from planlock.stats.statistic import NO_ROWS, FloatArray, ResampleCounts, Sample, Statistic


class ReaderAverage(Statistic):
    """The mean of each reader's own metric. A unit is a case, which a reader reads at most once."""

    def __init__(self, metric: Callable[..., Statistic], sample: Sample, **parameters: object) -> None:
        reader = np.zeros_like(sample.unit) if sample.group is None else sample.group
        self.by_reader = {
            code: metric(replace(sample, group=None).subset(np.flatnonzero(reader == code)), **parameters)
            for code in np.unique(reader).tolist()
        }
        parts = self.by_reader.values()
        self.values = np.array([part.estimate for part in parts])
        self.unit = np.concatenate([sample.unit[:0], *(part.unit for part in parts)])
        self.notes = tuple(note for part in parts for note in part.notes)
        undefined = {code: part for code, part in self.by_reader.items() if not math.isfinite(part.estimate)}
        self.undefined_reason = NO_ROWS
        if undefined:
            code, part = next(iter(undefined.items()))
            prefix = "No reader has a value" if len(undefined) == len(parts) else f"Reader {code + 1} has no value"
            self.undefined_reason = f"{prefix}. {part.undefined_reason}"

    def __call__(self, weights: ResampleCounts) -> FloatArray:
        return np.asarray(np.mean([part(weights) for part in self.by_reader.values()], axis=0))

    @cached_property
    def estimate(self) -> float:
        # An exact sum, so that the order in which readers are numbered cannot matter.
        return math.fsum(self.values) / len(self.values) if len(self.values) else math.nan

    @cached_property
    def row_influence(self) -> FloatArray:
        return np.concatenate([part.row_influence for part in self.by_reader.values()]) / len(self.values)
