"""Alignment of two masks on one voxel grid, by reordering, reversing and padding axes. Nothing is interpolated."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from planlock.designs.segmentation.mask import (
    SPACING_TOLERANCE,
    Mask,
    MaskError,
    format_spacing,
    validate_voxel_count,
)
from planlock.stats.statistic import FloatArray

# In voxels. Rounding in a header stays below it, and the shift between voxel corners and centres is twice as large.
_MAX_GRID_OFFSET = 0.25
_RESAMPLE_HINT = "Resample it to the grid of the reference. planlock never interpolates a mask."


class AlignedMasks(NamedTuple):
    """Two arrays of one shape, without axes of length 1."""

    reference: NDArray[Any]
    model: NDArray[Any]
    axes: list[int]
    """The axis of the reference file that each axis comes from. An axis that a 2D file lacks is 2."""


def align_masks(reference: Mask, model: Mask) -> AlignedMasks:
    """Return both masks on the smallest part of the reference's grid that covers them. Padding is background."""
    if reference.origin is not None and model.origin is not None:
        reference_voxels, model_voxels = _pad_to_common_grid(reference, model)
    else:
        _validate_same_array(reference, model)
        reference_voxels, model_voxels = reference.voxels, model.voxels
    axes = [axis for axis, length in enumerate(reference_voxels.shape) if length > 1] or [0]
    shape = [reference_voxels.shape[axis] for axis in axes]
    return AlignedMasks(reference_voxels.reshape(shape), model_voxels.reshape(shape), axes)


def get_voxel_steps(reference: Mask, axes: list[int], spacing: tuple[float, ...] | None) -> FloatArray:
    """Return the displacement in millimetres along each of `axes`, from the header or from `masks.spacing`."""
    if reference.spacing_error:
        raise reference.spacing_error
    planned_spacing = None
    if spacing and len(spacing) == reference.voxels.ndim > max(axes):
        planned_spacing = np.array(spacing)[axes]
    elif spacing and len(spacing) == len(axes):
        planned_spacing = np.array(spacing)
    if reference.steps is None:
        if planned_spacing is None:
            message = f"has {len(axes)} axes and no voxel size, and masks.spacing has {len(spacing or ())} numbers."
            raise MaskError(message, f"Give masks.spacing {len(axes)} numbers, or use NIfTI or NRRD.")
        return np.diag(planned_spacing)
    if max(axes) >= len(reference.steps):
        raise MaskError("is a 2D image, but a model's mask is a volume.", "Save both masks as volumes.")
    steps = reference.steps[axes]
    header_spacing = np.linalg.norm(steps, axis=1)
    if planned_spacing is not None and not np.allclose(header_spacing, planned_spacing, SPACING_TOLERANCE, 0):
        raise MaskError(
            f"has the voxel size {format_spacing(header_spacing)} mm in its header, "
            f"but masks.spacing is {format_spacing(planned_spacing)} mm.",
            "Correct the header, or remove masks.spacing.",
        )
    return steps


def _validate_same_array(reference: Mask, model: Mask) -> None:
    """Without positions, two masks are on one grid only if they have the same shape and the same steps."""
    if model.voxels.squeeze().shape != reference.voxels.squeeze().shape:
        raise MaskError(f"has shape {model.voxels.shape}, expected {reference.voxels.shape}.", _RESAMPLE_HINT)
    if reference.steps is None and model.steps is None:
        return
    if reference.steps is None or model.steps is None:
        raise MaskError("and its reference do not both have a voxel size.", "Save both in one format.")
    expected, actual = (
        reference.steps[np.array(reference.voxels.shape) > 1],
        model.steps[np.array(model.voxels.shape) > 1],
    )
    tolerance = SPACING_TOLERANCE * np.linalg.norm(expected, axis=1, keepdims=True)
    if actual.shape != expected.shape or not (abs(actual - expected) <= tolerance).all():
        raise _build_spacing_error(actual, expected)


def _pad_to_common_grid(reference: Mask, model: Mask) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return both arrays in the axis order and direction of `reference`, padded to the region that covers both."""
    assert reference.origin is not None
    assert model.origin is not None
    (reference_voxels, reference_steps), (voxels, model_steps) = _to_volume(reference), _to_volume(model)
    # The position and the steps of the model's mask, in voxel indices of the reference.
    to_index = np.linalg.inv(reference_steps)
    start, steps = (model.origin - reference.origin) @ to_index, model_steps @ to_index
    is_spatial = np.array(voxels.shape) > 1
    steps, step_counts = steps[is_spatial], np.array(voxels.shape)[is_spatial] - 1
    unit_steps = np.rint(steps)
    step_error = np.linalg.norm((steps - unit_steps) @ reference_steps, axis=1)
    is_permutation = (abs(unit_steps).sum(axis=1) == 1).all() and (abs(unit_steps).sum(axis=0) <= 1).all()
    if not (
        is_permutation and (step_error <= SPACING_TOLERANCE * np.linalg.norm(model_steps[is_spatial], axis=1)).all()
    ):
        raise _build_spacing_error(model_steps[is_spatial], reference_steps[np.array(reference_voxels.shape) > 1])
    grid_offset = (abs(start - np.rint(start)) + step_counts @ abs(steps - unit_steps)).max()
    if not grid_offset <= _MAX_GRID_OFFSET:
        message = (
            f"is up to {grid_offset:.2g} voxels off the grid of its reference, and the maximum is {_MAX_GRID_OFFSET}."
        )
        raise MaskError(message, _RESAMPLE_HINT)
    voxels = np.flip(voxels.squeeze(), tuple(np.flatnonzero(unit_steps.sum(axis=1) < 0)))
    target_axes = abs(unit_steps).argmax(axis=1).tolist()
    voxels = np.moveaxis(voxels.reshape(voxels.shape + (1,) * (3 - voxels.ndim)), range(len(target_axes)), target_axes)
    offset = (np.rint(start) + step_counts @ np.minimum(unit_steps, 0)).astype(np.intp)
    if not offset.any() and voxels.shape == reference_voxels.shape:
        return reference_voxels, voxels
    # An array saved with a default origin or direction has lost its position, but would otherwise pass as cropped.
    has_default_origin = not (reference.origin.any() and model.origin.any())
    is_only_reversed = (unit_steps < 0).any() and not np.rint(start).any()
    if sorted(voxels.shape) == sorted(reference_voxels.shape) and (has_default_origin or is_only_reversed):
        message = "has the shape of its reference but covers another region, so its origin or direction is wrong."
        raise MaskError(message, "Save both masks with the header of the image.")
    low, high = np.minimum(offset, 0), np.maximum(offset + voxels.shape, reference_voxels.shape)
    validate_voxel_count((high - low).tolist())
    return (
        np.pad(reference_voxels, np.c_[-low, high - reference_voxels.shape]),
        np.pad(voxels, np.c_[offset - low, high - offset - voxels.shape]),
    )


def _to_volume(mask: Mask) -> tuple[NDArray[Any], FloatArray]:
    """Return the voxels with three axes, and an invertible 3 × 3 matrix of steps."""
    assert mask.steps is not None
    voxels = np.atleast_3d(mask.voxels)
    steps = np.zeros((3, 3))
    steps[: len(mask.steps)] = np.nan_to_num(mask.steps)
    is_unset = ~steps.any(axis=1)
    if is_unset.any():
        # A slice without a thickness gets a unit normal.
        steps[is_unset] = np.linalg.svd(steps).Vh[-is_unset.sum() :]
    return voxels, steps


def _build_spacing_error(actual: FloatArray, expected: FloatArray) -> MaskError:
    actual_text, expected_text = (format_spacing(np.linalg.norm(steps, axis=1)) for steps in (actual, expected))
    if actual_text == expected_text:
        message = "has the voxel size of its reference, but its axes have other directions or none."
        return MaskError(message, "Save both masks with the header of the image.")
    message = f"has another spacing or direction than its reference: {actual_text} mm, expected {expected_text} mm."
    return MaskError(message, _RESAMPLE_HINT)
