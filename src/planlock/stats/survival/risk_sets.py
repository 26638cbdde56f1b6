"""Sums over the risk sets of a Cox or Fine-Gray model, with Efron's treatment of tied events."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from planlock.stats.statistic import FloatArray, IndexArray
from planlock.stats.survival.censoring import (
    CENSORED,
    COMPETING,
    EVENT,
    CensoringDistribution,
    TimeGrid,
    divide_or_zero,
    sum_from_end,
)


def _sum_from_start(values: FloatArray) -> FloatArray:
    return values.cumsum(axis=0)


class RiskSets:
    """A linear map from rows to events, and its transpose. Values have the shape (rows or events, columns).

    The k-th of d tied events, from k = 0, counts each of those d rows with the weight 1 - k / d. In a model of the
    subdistribution, a row with a competing event at T stays in the risk set at t > T with the weight G(t-) / G(T-).
    """

    def __init__(
        self, time: FloatArray, status: IndexArray, stratum: IndexArray, weights: FloatArray, is_subdistribution: bool
    ) -> None:
        grid = TimeGrid(time, status == CENSORED)
        time_count = max(len(grid.times), 1)
        # A cell is one time within one stratum.
        cell_keys, self.cell = np.unique(stratum * time_count + grid.index, return_inverse=True)
        self._cell_count = len(cell_keys)
        self._stratum_starts = np.flatnonzero(np.diff(cell_keys // time_count, prepend=-1, append=-1))
        events = np.flatnonzero((status == EVENT) & (weights > 0))
        self.events = events[np.argsort(self.cell[events], stable=True)]
        """The row of each event, in the order of the cells."""
        self._event_cell = self.cell[self.events]
        self.tie_count = np.bincount(self._event_cell)[self._event_cell]
        tie_index = np.arange(len(events)) - np.searchsorted(self._event_cell, self._event_cell)
        self._tie_fraction = (tie_index / self.tie_count)[:, None]
        self.event_weights = self.average_tied_events(weights[self.events, None])[:, 0]
        self.censoring = None
        if is_subdistribution and (status == COMPETING).any():
            self.censoring = CensoringDistribution(grid, weights)
            self._event_survival = self.censoring.row_survival[self.events, None]
            self._competing_factor = divide_or_zero(1.0 * (status == COMPETING), self.censoring.row_survival)[:, None]

    def _sum_by_cell(self, cell: IndexArray, values: FloatArray) -> FloatArray:
        return np.array([np.bincount(cell, column, self._cell_count) for column in values.T], np.float64).T

    def _accumulate_in_strata(self, accumulate: Callable[[FloatArray], FloatArray], by_cell: FloatArray) -> FloatArray:
        return np.concatenate([accumulate(by_cell[start:stop]) for start, stop in pairwise(self._stratum_starts)])

    def _sum_tied_events(self, event_values: FloatArray) -> FloatArray:
        return np.asarray(self._sum_by_cell(self._event_cell, event_values)[self._event_cell])

    def average_tied_events(self, event_values: FloatArray) -> FloatArray:
        return np.asarray(self._sum_tied_events(event_values) / self.tie_count[:, None])

    def sum_followed_rows(self, row_values: FloatArray) -> FloatArray:
        """Return for each event the sum over the rows of its stratum with the same or a later time."""
        sums = self._accumulate_in_strata(sum_from_end, self._sum_by_cell(self.cell, row_values))
        return np.asarray(sums[self._event_cell])

    def sum_competing_rows(self, row_values: FloatArray) -> FloatArray:
        """Return for each event the weighted sum over the rows with an earlier competing event."""
        by_cell = self._sum_by_cell(self.cell, row_values * self._competing_factor)
        earlier = self._accumulate_in_strata(_sum_from_start, by_cell) - by_cell
        return np.asarray(self._event_survival * earlier[self._event_cell])

    def sum_later_events(self, event_values: FloatArray) -> FloatArray:
        """The transpose of `sum_competing_rows`."""
        by_cell = self._sum_by_cell(self._event_cell, event_values * self._event_survival)
        later = self._accumulate_in_strata(sum_from_end, by_cell) - by_cell
        return np.asarray(self._competing_factor * later[self.cell])

    def sum_rows(self, row_values: FloatArray) -> FloatArray:
        """Return for each event the weighted sum over its risk set."""
        sums = self.sum_followed_rows(row_values) - self._tie_fraction * self._sum_tied_events(row_values[self.events])
        return np.asarray(sums + self.sum_competing_rows(row_values) if self.censoring else sums)

    def sum_events(self, event_values: FloatArray) -> FloatArray:
        """The transpose of `sum_rows`: for each row, the weighted sum over the events in whose risk set it is."""
        by_cell = self._sum_by_cell(self._event_cell, event_values)
        sums: FloatArray = self._accumulate_in_strata(_sum_from_start, by_cell)[self.cell]
        sums[self.events] -= self._sum_tied_events(self._tie_fraction * event_values)
        return np.asarray(sums + self.sum_later_events(event_values) if self.censoring else sums)
