"""Conversion of the values in a mask file to the labels of the plan."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planlock.designs.segmentation.mask import Mask, MaskError
from planlock.protocol.masks import Masks
from planlock.stats.statistic import BoolArray

_MIN_INVERTED_BORDER_FRACTION = 0.9


def get_segment_labels(mask: Mask, settings: Masks) -> dict[str, int]:
    """Return the plan's label for each named segment of `mask`, by case-folded name.

    3D Slicer assigns label values separately in each file. A segment with the name of a structure therefore takes
    the label of that structure, and any other segment keeps its value.
    """
    if not settings.structures:
        return {}
    structure_labels = _get_structure_labels(settings.structures)
    labels = {name.casefold(): structure_labels.get(name.casefold(), value) for name, value in mask.segments.items()}
    if len(set(labels.values())) < len(labels):
        message = "has a segment that is not named in masks.structures, with the label value of one that is."
        raise MaskError(message, "Name each segment as its structure.")
    return labels


def read_labels(voxels: NDArray[Any], mask: Mask, settings: Masks, ignored: Collection[int] = ()) -> NDArray[Any]:
    """Return the labels in `voxels`, a region of `mask`. Each is 0, in `ignored` or a label of a structure."""
    labels = np.ascontiguousarray(voxels)
    if labels.dtype.kind == "f":
        rounded = np.rint(labels)
        if not (np.array_equal(rounded, labels) or (abs(labels - rounded) <= mask.label_tolerance).all()):
            raise MaskError("holds fractions or NaN, expected integer labels.", "Apply the model's threshold first.")
        labels = rounded
    segment_labels = get_segment_labels(mask, settings)
    replacements = {value: segment_labels.get(name.casefold(), value) for name, value in mask.segments.items()}
    if any(value != label for value, label in replacements.items()):
        labels = np.select(
            [labels == value for value in replacements], list(replacements.values()), labels.astype(np.int64)
        )
    _validate_labels(labels, settings, ignored)
    return labels


def select_labels(labels: NDArray[Any], values: Collection[int]) -> BoolArray:
    """Return where `labels` holds one of `values`. For a few values this is much faster than `np.isin`."""
    return np.asarray(np.logical_or.reduce([labels == value for value in values]))


def is_inverted(mask: Mask, ignored: Collection[int]) -> bool:
    """Return whether the non-zero voxels cover the border of `mask` and enclose its zeros, as a background does."""
    voxels = np.atleast_1d(mask.voxels.squeeze())
    faces = [np.moveaxis(voxels, axis, 0)[[0, -1]].ravel() for axis in range(voxels.ndim)]
    is_foreground = ~select_labels(np.rint(np.concatenate(faces)), {0, *ignored})
    return bool(is_foreground.mean() >= _MIN_INVERTED_BORDER_FRACTION and not voxels.all())


def validate_same_palette(reference: Mask, model: Mask) -> None:
    """Reject two palettes that give one colour different indices, as adaptive palettes do."""
    for index, colour in model.palette.items():
        if index and reference.palette.get(index) != colour and colour in reference.palette.values():
            message = f"has a palette whose index {index} has the colour of another index in its reference."
            raise MaskError(message, "Save the labels in greyscale, or with one fixed palette.")


def _get_structure_labels(structures: Mapping[str, tuple[int, ...]]) -> dict[str, int]:
    """Return the one label of each structure that no structure nested in it has, by case-folded name."""
    labels = {}
    for name, values in structures.items():
        nested = [other for other in structures.values() if set(other) < set(values)]
        own_labels = set(values).difference(*nested)
        if len(own_labels) == 1:
            labels[name.casefold()] = own_labels.pop()
    return labels


def _validate_labels(labels: NDArray[Any], settings: Masks, ignored: Collection[int]) -> None:
    expected = {value for values in settings.structures.values() for value in values}
    if not expected:
        scored = labels[~select_labels(labels, ignored)] if ignored else labels
        maximum = scored.max(initial=0)
        expected = {int(maximum)} if 0 < maximum < np.inf else set()
    expected_count = sum(np.count_nonzero(labels == value) for value in {*expected, *ignored})
    if np.count_nonzero(labels) > expected_count:
        unexpected = labels[~select_labels(labels, {0, *expected, *ignored})].min()
        message = f"holds the label {unexpected:g}, expected only {', '.join(map(str, sorted({0, *expected})))}."
        raise MaskError(message, "List every label under masks.structures, or a reference's under masks.ignore.")
