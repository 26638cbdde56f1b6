"""A table of synthetic cells that satisfy every part of the plan that reads their column."""

import copy
import csv
import io
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from planlock.protocol.column_uses import find_derivation, iter_row_filters
from planlock.protocol.conditions import Condition, ValueSet
from planlock.protocol.plan import Plan
from planlock.protocol.scalars import normalize_label
from planlock.protocol.subgroup import Grouping
from planlock.stats.sizing.latent import RandomStream
from planlock.stats.statistic import FloatArray, IndexArray
from planlock.synthetic.column_domains import build_column_domain
from planlock.synthetic.column_labels import ColumnLabels, build_column_labels, format_cell_number
from planlock.synthetic.draw import SimulatedRows

type Cells = NDArray[np.object_]

RARE_FRACTION = 0.02
"""The fraction of subjects that each exclusion removes, and of outputs that are indeterminate."""
_DISSENT_PROBABILITY = 0.1


def iter_groupings(plan: Plan, column: str) -> Iterator[Grouping]:
    """Yield the groupings of the plan's subgroups that divide `column`."""
    for subgroup in plan.subgroups.values():
        for grouping in subgroup.groupings:
            if normalize_label(grouping.column) == normalize_label(column):
                yield grouping


def _list_compared_columns(plan: Plan) -> set[str]:
    """Return the normalised names of the columns in which a missing or an indeterminate cell could be bad data."""
    columns = [
        *plan.data.derive,
        *filter(None, [plan.data.weight]),
        *(column for derivation in plan.data.derive.values() for column in derivation.operands),
    ]
    for row_filter in iter_row_filters(plan):
        columns += [column for column, values in row_filter.where.items() if isinstance(values, Condition)]
    return set(map(normalize_label, columns))


class SyntheticTable:
    """Columns of text for the subjects of `rows`. The first write to a column is kept, and later ones are ignored."""

    def __init__(self, plan: Plan, rows: SimulatedRows, stream: RandomStream) -> None:
        self.plan, self.rows, self.stream = plan, rows, stream
        self.subject = rows.subject
        self.subject_names = [f"synthetic-{subject}" for subject in rows.subject]
        self.reference_codes = rows.truth.astype(np.intp)
        """The reference class of each row, once the reference is written."""
        self.allows_missing = True
        """Whether `write_output` makes a few cells missing or indeterminate."""
        self.subject_level_columns: set[str] = set(filter(None, [plan.data.weight]))
        """Columns in which every row of a subject gets the cell of its first row."""
        self._columns: dict[str, tuple[str, Cells]] = {}
        # `select_view` replaces `plan`, and a column must satisfy every view.
        self.whole_plan = plan
        self._labels: dict[str, ColumnLabels] = {}
        self._compared_columns = _list_compared_columns(plan)

    def select_view(self, view_plan: Plan, rows: SimulatedRows) -> SyntheticTable:
        """Return a table that writes into the same columns, for another plan and other draws of the same subjects."""
        table = copy.copy(self)
        table.plan, table.rows, table.reference_codes = view_plan, rows, rows.truth.astype(np.intp)
        return table

    def get_column_labels(self, column: str) -> ColumnLabels:
        if column not in self._labels:
            self._labels[column] = build_column_labels(self.whole_plan, column)
        return self._labels[column]

    def get_allowed_values(self, column: str) -> list[str]:
        """Return the values that `column` may hold, or an empty list if it may hold any number."""
        labels = self.get_column_labels(column)
        return labels.examples if labels.is_closed else []

    def has_column(self, column: str) -> bool:
        return normalize_label(column) in self._columns

    def draw_subject_uniforms(self) -> FloatArray:
        """Return one uniform draw for each row, equal within a subject."""
        return self.stream.draw_uniform(self.subject[-1] + 1)[self.subject]

    def set_column(self, column: str | None, cells: Sequence[str] | Cells) -> None:
        if not column:
            return
        array = np.array(cells, object)
        if column in self.subject_level_columns:
            array = array[np.searchsorted(self.subject, self.subject)]
        self._columns.setdefault(normalize_label(column), (column, array))

    def get_column(self, column: str) -> Cells:
        """Return the cells that were written to `column`. Changing them changes the table."""
        return self._columns[normalize_label(column)][1]

    def draw_labels(self, column: str, codes: IndexArray, labels_by_code: Sequence[Sequence[str] | Condition]) -> Cells:
        """Return for each row a random one of the labels of its code, among those that `column` allows."""
        column_labels, uniforms = self.get_column_labels(column), self.draw_subject_uniforms()
        cells = np.empty(len(codes), object)
        for code, labels in enumerate(labels_by_code):
            choices = np.array(column_labels.select_matches(labels), object)
            cells[codes == code] = choices[(uniforms[codes == code] * len(choices)).astype(np.intp)]
        return cells

    def format_numbers(self, column: str, values: FloatArray, digit_count: int = 8) -> Cells:
        """Return `values` as text with the plan's decimal mark, restricted to the domain of `column`."""
        if allowed := self.get_allowed_values(column):
            # A score that is also a subgroup takes its levels, in the order in which they are listed.
            ranks = np.searchsorted(np.sort(values), values)
            return np.array(allowed, object)[ranks * len(allowed) // len(values)]
        values = build_column_domain(self.whole_plan, column).restrict_values(values)
        cells = np.array([format_cell_number(self.plan, value, digit_count) for value in values.tolist()], object)
        return np.where(np.isnan(values), "", cells)

    def choose_values(self, weights: Mapping[str, float]) -> Cells:
        """Return one key of `weights` for each subject, with a probability proportional to its weight."""
        cumulative = np.cumsum(list(weights.values()))
        indices = np.searchsorted(cumulative, self.draw_subject_uniforms() * cumulative[-1])
        return np.asarray(np.array(list(weights), object)[indices])

    def add_indeterminate(self, column: str, cells: Cells, labels: ValueSet, uniforms: FloatArray) -> Cells:
        """Return `cells` with one of the indeterminate `labels` wherever `uniforms` is below `RARE_FRACTION`."""
        # A column that a subgroup cuts may hold only numbers.
        if not labels or any(grouping.cuts for grouping in iter_groupings(self.plan, column)):
            return cells
        if normalize_label(column) in self._compared_columns:
            return cells
        indeterminate = self.draw_labels(column, np.zeros_like(self.subject), [labels])
        return np.where(uniforms < RARE_FRACTION, indeterminate, cells)

    def write_output(self, column: str, cells: Cells, indeterminate_labels: ValueSet = ()) -> None:
        """Write `cells`, with a few indeterminate and missing values if the plan provides for them."""
        uniforms = self.stream.draw_uniform(len(cells))
        if self.allows_missing and normalize_label(column) not in self._compared_columns:
            cells = self.add_indeterminate(column, cells, indeterminate_labels, uniforms)
            if self.plan.data.on_missing != "refuse":
                cells = np.where(uniforms > 1 - RARE_FRACTION / 2, "", cells)
        self.set_column(column, cells)

    def write_reference_labels(self, codes: IndexArray, labels_by_code: Sequence[Sequence[str] | Condition]) -> None:
        """Write the reference column, or each column of a panel whose majority gives `codes`."""
        reference = self.plan.reference
        assert reference
        self.reference_codes = codes
        uniforms = self.draw_subject_uniforms()
        for member_index, column in enumerate(reference.label_columns):
            dissents = (self.draw_subject_uniforms() < _DISSENT_PROBABILITY) & (member_index == 2)
            cells = self.draw_labels(column, (codes + dissents) % len(labels_by_code), labels_by_code)
            self.set_column(column, self.add_indeterminate(column, cells, reference.indeterminate, uniforms))

    def to_csv(self) -> bytes:
        text = io.StringIO()
        file_columns = [entry for name, entry in self._columns.items() if not find_derivation(self.plan.data, name)]
        headers, columns = zip(*file_columns, strict=True)
        csv.writer(text, quoting=csv.QUOTE_ALL).writerows([headers, *zip(*columns, strict=True)])
        return text.getvalue().encode()
