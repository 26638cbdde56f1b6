"""Scores the masks of every case, and checks that the cases are consistent with each other."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from planlock.catalogue.measures import split_measure_name
from planlock.designs.segmentation.case import Case, CaseScores, MaskFile, score_case
from planlock.designs.segmentation.files import read_mask_paths, read_verified_mask
from planlock.designs.segmentation.values import MaskValues
from planlock.parallel import map_in_parallel
from planlock.protocol.conditions import list_named_labels
from planlock.protocol.masks import Masks
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan
from planlock.protocol.reference import Reference
from planlock.rows.rows import ColumnValues, OutputKey
from planlock.tables.source import DataFiles
from planlock.tables.table import Table

# The row index, the model name (None for the reference), and the message with its hint.
type CaseError = tuple[int, str | None, tuple[str, ...]]


def score_masks(table: Table, files: DataFiles, plan: Plan, dask: str | None) -> dict[OutputKey, ColumnValues]:
    """Return the measures of each model with `mask`, with NaN where a mask is missing. Errors are added to `table`."""
    models = {name: model for name, model in plan.models.items() if model.mask}
    settings = plan.masks or Masks()
    assert plan.reference
    sources: dict[str | None, Reference | Model] = {None: plan.reference}
    sources.update(models.items())
    paths = {
        name: read_mask_paths(table, files, str(source.mask), list_named_labels(source.indeterminate))
        for name, source in sources.items()
    }
    table.raise_if_errors()
    rows = [row for row, path in enumerate(paths[None]) if path]

    def iter_cases() -> Iterator[Case]:
        for row in rows:
            row_paths = {name: column[row] for name, column in paths.items()}
            masks = {name: MaskFile(path, read_verified_mask(files, path)) for name, path in row_paths.items() if path}
            requests = {name: (masks[name], tuple(model.measures)) for name, model in models.items() if name in masks}
            yield Case(settings, masks[None], requests)

    results = map_in_parallel(
        score_case, iter_cases(), total=len(rows), description="Scoring masks", dask=dask, prefer="threads"
    )
    cases = dict(zip(rows, results, strict=True))
    rows_by_error = defaultdict(list)
    for row, name, error in _iter_errors(cases):
        rows_by_error[str(sources[name].mask), error].append(row)
    for (column, (message, hint)), error_rows in rows_by_error.items():
        table.add_cell_errors(np.isin(np.arange(len(table)), error_rows), column, message, hint)
    outputs: dict[OutputKey, ColumnValues] = {}
    for name, model in models.items():
        scores = {row: case.scores[name] for row, case in cases.items() if name in case.scores}
        is_indeterminate = table.parse_labels(str(model.mask), list_named_labels(model.indeterminate)) >= 0
        axis_count = np.zeros(len(table), np.intp)
        axis_count[list(scores)] = [pair.axis_count for pair in scores.values()]
        for measure in model.measures:
            values, is_excluded = np.full(len(table), np.nan), np.zeros(len(table), np.bool_)
            values[list(scores)] = [pair.measures[measure] for pair in scores.values()]
            if settings.both_empty == "exclude":
                is_excluded[list(scores)] = [measure in pair.both_empty for pair in scores.values()]
            outputs[OutputKey(name, measure)] = MaskValues(
                values, is_indeterminate, is_excluded=is_excluded, axis_count=axis_count
            )
    return outputs


def _iter_inversion_errors(cases: Mapping[int, CaseScores]) -> Iterator[CaseError]:
    """One structure may fill its image. If most do, the background would be scored, with a Dice close to 1."""
    rows = [row for row, case in cases.items() if case.has_inverted_reference]
    if len(rows) > len(cases) / 2:
        message = "is non-zero along its border and 0 inside, as most references are, but the background must be 0."
        hint = "Invert the masks or, if the structure does surround its holes, list its label under masks.structures."
        yield from ((row, None, (message, hint)) for row in rows)


def _iter_errors(cases: Mapping[int, CaseScores]) -> Iterator[CaseError]:
    """Yield each case's own errors, and those of cases that contradict an earlier case."""
    yield from _iter_inversion_errors(cases)
    label_by_segment: dict[str, int] = {}
    first_axis_count = None
    for row, case in cases.items():
        yield from ((row, name, error) for name, error in case.errors.items())
        for name, segments in case.segments.items():
            if any(label_by_segment.setdefault(segment, label) != label for segment, label in segments.items()):
                message = "has a segment whose label value differs from that of the same segment in another file."
                yield row, name, (message, "Name each structure in masks.structures as its segment.")
        for name, pair in case.scores.items():
            if any(split_measure_name(measure)[1] == "volume_error" for measure in pair.measures):
                first_axis_count = first_axis_count or pair.axis_count
                if pair.axis_count != first_axis_count:
                    message = f"is {pair.axis_count}D, and an earlier mask is {first_axis_count}D."
                    yield row, name, (message, "volume_error cannot average mm² with mm³. Save every case alike.")
