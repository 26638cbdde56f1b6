"""The measures of one case, from the bytes of its masks."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from planlock.catalogue.measures import MEASURES, split_measure_name
from planlock.designs.segmentation.formats import parse_mask
from planlock.designs.segmentation.grid import align_masks, get_voxel_steps
from planlock.designs.segmentation.labels import (
    get_segment_labels,
    is_inverted,
    read_labels,
    select_labels,
    validate_same_palette,
)
from planlock.designs.segmentation.mask import Mask, MaskError
from planlock.protocol.masks import Masks
from planlock.stats.overlap import Overlap


class MaskFile(NamedTuple):
    name: str
    content: bytes


@dataclass(frozen=True)
class Case:
    settings: Masks
    reference: MaskFile
    models: Mapping[str, tuple[MaskFile, tuple[str, ...]]]
    """The mask and the measure names of each model."""


class PairScores(NamedTuple):
    """One model's mask against the reference."""

    measures: dict[str, float]
    both_empty: set[str]
    """The measures whose structure is in neither mask."""
    axis_count: int


@dataclass
class CaseScores:
    """Dictionaries by model name, in which None stands for the reference."""

    scores: dict[str, PairScores] = field(default_factory=dict)
    segments: dict[str | None, dict[str, int]] = field(default_factory=dict)
    errors: dict[str | None, tuple[str, ...]] = field(default_factory=dict)
    """A message and a hint."""
    has_inverted_reference: bool = False


class _ReferenceMaskError(MaskError):
    """An error in the reference that was found while scoring a model."""


def score_case(case: Case) -> CaseScores:
    result = CaseScores()
    try:
        reference = parse_mask(*case.reference)
        result.segments[None] = get_segment_labels(reference, case.settings)
    except MaskError as error:
        return CaseScores(errors={None: error.args})
    # With `structures`, the plan states which labels are foreground.
    result.has_inverted_reference = not case.settings.structures and is_inverted(reference, case.settings.ignore)
    for name, (file, measure_names) in case.models.items():
        try:
            mask = parse_mask(*file)
            result.segments[name] = get_segment_labels(mask, case.settings)
            result.scores[name] = compute_measures(reference, mask, measure_names, case.settings)
        except MaskError as error:
            result.errors[None if isinstance(error, _ReferenceMaskError) else name] = error.args
    return result


def compute_measures(reference: Mask, model: Mask, measure_names: tuple[str, ...], settings: Masks) -> PairScores:
    """Return the measures of `model` against `reference`. Raise `MaskError` if the masks cannot be compared."""
    if settings.structures:
        validate_same_palette(reference, model)
    aligned = align_masks(reference, model)
    box = find_bounding_box(aligned.reference, aligned.model)
    steps = np.eye(len(aligned.axes))
    with _convert_to_reference_error():
        if any(MEASURES[split_measure_name(name)[1]].needs_voxel_size for name in measure_names):
            steps = get_voxel_steps(reference, aligned.axes, settings.spacing)
        reference_labels = read_labels(aligned.reference[box], reference, settings, settings.ignore)
    model_voxels, is_ignored = aligned.model[box], None
    if settings.ignore:
        is_ignored = select_labels(reference_labels, settings.ignore)
        reference_labels, model_voxels = (
            np.where(is_ignored, 0, voxels) for voxels in (reference_labels, model_voxels)
        )
    model_labels = read_labels(model_voxels, model, settings)
    empty_distance = settings.empty_distance or float(np.linalg.norm(np.array(aligned.reference.shape) @ steps))
    overlaps: dict[str, Overlap] = {}
    scores = PairScores({}, set(), len(aligned.axes))
    for name in measure_names:
        structure, kind = split_measure_name(name)
        if structure not in overlaps:
            values = settings.structures.get(structure)
            first, second = (
                select_labels(labels, values) if values else labels != 0 for labels in (reference_labels, model_labels)
            )
            overlaps[structure] = Overlap(first, second, steps, settings.tolerance or 0.0, empty_distance, is_ignored)
        if not any(overlaps[structure].sizes):
            scores.both_empty.add(name)
        scores.measures[name] = _compute_measure(overlaps[structure], structure, kind, settings)
    return scores


@contextmanager
def _convert_to_reference_error() -> Iterator[None]:
    try:
        yield
    except MaskError as error:
        raise _ReferenceMaskError(*error.args) from error


def _compute_measure(overlap: Overlap, structure: str, kind: str, settings: Masks) -> float:
    if any(overlap.sizes) or settings.both_empty == "failure":
        return float(getattr(overlap, kind))
    if settings.both_empty == "refuse":
        message = f"and its reference both lack {structure or 'the structure'}, and masks.both_empty is `refuse`."
        raise MaskError(message, "Set masks.both_empty to `perfect`, `failure` or `exclude`.")
    # Under `exclude`, this value counts only in a comparison with a model whose mask is not empty.
    measure = MEASURES[kind]
    return max(measure.bounds) if measure.better == "higher" else min(measure.bounds)


def find_bounding_box(*masks: NDArray[Any]) -> tuple[slice, ...]:
    """Return the region that holds every label, with a margin so that a thin structure does not become a 2D image."""
    box = [slice(None)] * masks[0].ndim
    # From the slowest axis in memory to the fastest, so that each pass reads only what the previous one kept.
    for axis in np.argsort(masks[0].strides, kind="stable")[::-1].tolist():
        other_axes = tuple(other for other in range(len(box)) if other != axis)
        indices = np.flatnonzero(np.logical_or.reduce([mask[tuple(box)].any(axis=other_axes) for mask in masks]))
        box[axis] = slice(max(indices[0] - 1, 0), indices[-1] + 2) if len(indices) else slice(0, 1)
    return tuple(box)
