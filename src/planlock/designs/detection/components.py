"""Lesions and marks as the connected components of masks."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from planlock.designs.detection.values import LesionValues, MarkValues
from planlock.designs.segmentation.case import MaskFile, find_bounding_box
from planlock.designs.segmentation.files import read_mask_paths, read_verified_mask
from planlock.designs.segmentation.formats import parse_mask
from planlock.designs.segmentation.grid import align_masks
from planlock.designs.segmentation.mask import Mask, MaskError
from planlock.parallel import map_in_parallel
from planlock.protocol.detection import Lesions
from planlock.rows.context import LoadContext
from planlock.rows.groups import validate_constant_within_groups
from planlock.rows.rows import OutputKey, Rows
from planlock.stats.detection.matching import label_components, match_components
from planlock.stats.ragged import RaggedArray
from planlock.stats.statistic import FloatArray, IndexArray

# With these limits, the matrix of overlaps of one case takes at most 80 MB.
MAX_LESION_COUNT = 1_000
MAX_MARK_COUNT = 10_000


@dataclass(frozen=True)
class _Case:
    reference: MaskFile
    reference_column: str
    detection_maps: Mapping[str, MaskFile]
    """By column."""
    min_overlap: float


@dataclass
class _MatchedCase:
    lesion_count: int = 0
    marks: dict[str, tuple[FloatArray, IndexArray]] = field(default_factory=dict)
    """By column: the scores and the assignments."""
    errors: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """By column: a message and a hint."""


def _parse_non_negative_mask(file: MaskFile, max_component_count: int) -> tuple[Mask, int]:
    """Return the mask and the number of its components."""
    mask = parse_mask(*file)
    if not (mask.voxels.min() >= 0 and np.isfinite(mask.voxels.max())):
        raise MaskError("holds negative or non-finite values.", "Write 0 for the background and more elsewhere.")
    component_count = label_components(mask.voxels[find_bounding_box(mask.voxels)]).component_count
    if component_count > max_component_count:
        message = f"has {component_count:,} connected components, and the maximum is {max_component_count:,}."
        raise MaskError(message, "Set the background to exactly 0.")
    return mask, component_count


def _match_case(case: _Case) -> _MatchedCase:
    try:
        reference, lesion_count = _parse_non_negative_mask(case.reference, MAX_LESION_COUNT)
    except MaskError as error:
        return _MatchedCase(errors={case.reference_column: error.args})
    matched = _MatchedCase(lesion_count)
    for column, file in case.detection_maps.items():
        try:
            detection_map, _ = _parse_non_negative_mask(file, MAX_MARK_COUNT)
            aligned = align_masks(reference, detection_map)
            if detection_map.voxels.all():
                hint = "Give a detection map with one component for each mark, not a probability for each voxel."
                raise MaskError("has no voxel with the value 0.", hint)
        except MaskError as error:
            matched.errors[column] = error.args
            continue
        box = find_bounding_box(aligned.reference, aligned.model)
        lesions = label_components(aligned.reference[box])
        scores, assignments = match_components(lesions, aligned.model[box], case.min_overlap)
        if aligned.model.dtype == np.float32:
            # A score of 0.7 in single precision must reach a threshold of 0.7.
            scores = scores.astype(np.float32).astype(str).astype(np.float64)
        matched.marks[column] = scores, assignments
    return matched


def add_mask_detections(context: LoadContext, rows: Rows, source: Lesions) -> Rows:
    """Return `rows` with the components of the reference masks and of each model's detection maps, matched."""
    plan, table, files, reference_column = context.plan, context.table, context.files, str(source.mask)
    assert plan.matching
    min_overlap = plan.matching.min_overlap or 0.0
    columns = {name: str(model.marks.mask) for name, model in plan.models.items() if model.marks}
    paths = {column: read_mask_paths(table, files, column) for column in (reference_column, *columns.values())}
    if plan.data.reader:
        case_columns = [reference_column, *(columns[name] for name in columns if plan.models[name].standalone)]
        digests = [
            (column, np.array([files.masks.get(path or "", "") for path in paths[column]])) for column in case_columns
        ]
        message = "differs from the mask of the first read of this case, though no reader affects it."
        validate_constant_within_groups(table, rows.subject, digests, message, "Name one mask in all of a case's rows.")
    table.raise_if_errors()
    has_reference = np.array([path is not None for path in paths[reference_column]], np.bool_)
    row_indices = np.flatnonzero(has_reference).tolist()

    def iter_cases() -> Iterator[_Case]:
        for row in row_indices:
            row_paths = {column: column_paths[row] for column, column_paths in paths.items()}
            masks = {
                column: MaskFile(path, read_verified_mask(files, path)) for column, path in row_paths.items() if path
            }
            yield _Case(masks.pop(reference_column), reference_column, masks, min_overlap)

    results = map_in_parallel(
        _match_case,
        iter_cases(),
        total=len(row_indices),
        description="Matching masks",
        dask=context.dask,
        prefer="threads",
    )
    cases = dict(zip(row_indices, results, strict=True))
    rows_by_error = defaultdict(list)
    for row, case in cases.items():
        for column_error in case.errors.items():
            rows_by_error[column_error].append(row)
    for (column, (message, hint)), error_rows in rows_by_error.items():
        table.add_cell_errors(np.isin(np.arange(len(table)), error_rows), column, message, hint)
    table.raise_if_errors()

    lesion_counts = np.zeros(len(table), np.intp)
    lesion_counts[row_indices] = [case.lesion_count for case in cases.values()]
    truth = LesionValues.from_lesions(_build_component_numbers(lesion_counts), ~has_reference)
    outputs = {OutputKey(name): _collect_marks(cases, column, len(table)) for name, column in columns.items()}
    return replace(rows, truth=truth, outputs={**rows.outputs, **outputs})


def _build_component_numbers(counts: IndexArray) -> RaggedArray:
    return RaggedArray(counts, RaggedArray(counts, np.empty(counts.sum())).positions + 1)


def _collect_marks(cases: Mapping[int, _MatchedCase], column: str, row_count: int) -> MarkValues:
    marks_by_row = {row: case.marks[column] for row, case in cases.items() if column in case.marks}
    counts, is_missing = np.zeros(row_count, np.intp), np.ones(row_count, np.bool_)
    counts[list(marks_by_row)] = [len(scores) for scores, _ in marks_by_row.values()]
    is_missing[list(marks_by_row)] = False
    scores, assignments = map(np.concatenate, zip((np.empty(0), counts[:0]), *marks_by_row.values(), strict=True))
    numbers = _build_component_numbers(counts)
    return MarkValues.from_marks(numbers.row_indices, scores, assignments, numbers.values, is_missing)
