"""Parsers from the bytes of a mask file to a `Mask`."""

import gzip
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import nrrd
lazy from nibabel.nifti1 import Nifti1Header, Nifti1Image
lazy from nibabel.nifti2 import Nifti2Image
lazy from PIL import Image

from planlock.designs.segmentation.mask import (
    SPACING_TOLERANCE,
    Mask,
    MaskError,
    format_spacing,
    validate_voxel_count,
)
from planlock.errors import build_missing_extra_error
from planlock.stats.statistic import FloatArray

# By unit prefix, after case folding, which turns the micro sign into a Greek mu.
_MILLIMETRES_BY_PREFIX = {
    "": 1000.0,
    **dict.fromkeys(["c", "centi"], 10.0),
    **dict.fromkeys(["m", "milli"], 1.0),
    **dict.fromkeys(["u", "μ", "micro"], 1e-3),
    **dict.fromkeys(["n", "nano"], 1e-6),
}
# By NIfTI unit code. Most writers leave the code at 0 and mean millimetres.
_MILLIMETRES_BY_NIFTI_CODE = {0: 1.0, 1: 1000.0, 2: 1.0, 3: 1e-3}
_UNKNOWN_UNIT_ERROR = ("has a length unit other than m, cm, mm, µm or nm.", "Export it with its voxel size in mm.")
_CHANNEL_HINT = "Save one label map for each case, such as the argmax over the channels."


def _parse_nifti(content: bytes) -> Mask:
    stream: Any = io.BytesIO(content)
    if content.startswith(b"\x1f\x8b"):
        stream = gzip.GzipFile(fileobj=stream)
    image_type: Any = Nifti1Image if Nifti1Header.may_contain_header(stream.read(348)) else Nifti2Image  # type: ignore[no-untyped-call]
    stream.seek(0)
    image = image_type.from_stream(stream)
    validate_voxel_count(image.shape)
    header, axis_count = image.header, min(image.ndim, 3)
    unit_code = int(header["xyzt_units"]) % 8
    grid = image.affine[:3].T * _MILLIMETRES_BY_NIFTI_CODE.get(unit_code, 1.0)
    is_spatial = np.array(image.shape[:axis_count]) > 1
    spacing_error = _compare_spacings(
        ("the sform", np.linalg.norm(image.affine[:3, :axis_count], axis=0)[is_spatial]),
        ("pixdim", np.abs(header["pixdim"][1 : axis_count + 1])[is_spatial]),
    )
    # Float labels that are saved under an integer data type are off by up to half of scl_slope.
    slope = abs(float(image.dataobj.slope))
    is_quantized = header.get_data_dtype().kind in "iu" and slope < 0.5
    return Mask(
        np.asanyarray(image.dataobj),
        steps=grid[:axis_count],
        origin=grid[3] if header["sform_code"] or header["qform_code"] else None,
        spacing_error=spacing_error if unit_code in _MILLIMETRES_BY_NIFTI_CODE else MaskError(*_UNKNOWN_UNIT_ERROR),
        label_tolerance=Mask.label_tolerance + (slope / 2 if is_quantized else 0),
    )


def _parse_nrrd(content: bytes) -> Mask:
    stream = io.BytesIO(content)
    # pynrrd drops the non-ASCII bytes of the lines that it decodes itself, which turns µm into m.
    header = nrrd.read_header(line.decode(errors="replace") for line in stream)
    if header.keys() & {"data file", "datafile"}:
        raise MaskError("has a detached data file, which is not hashed.", "Save it as one .nrrd file.")
    validate_voxel_count(header["sizes"])
    voxels = nrrd.read_data(header, stream)
    segments = {
        header[key].strip(): int(header[value_key])
        for key in header
        if re.fullmatch(r"Segment\d+_Name", key) and (value_key := key.replace("Name", "LabelValue")) in header
    }
    if "space directions" in header:
        return _orient_nrrd(Mask(voxels, segments=segments), header)
    if "spacings" not in header:
        return Mask(voxels, segments=segments)
    scales, unit_error = _convert_units(header.get("units", header.get("space units", ["mm"])))
    return Mask(voxels, np.diag(header["spacings"] * scales), spacing_error=unit_error, segments=segments)


def _orient_nrrd(mask: Mask, header: dict[str, Any]) -> Mask:
    """Return `mask` with the `space directions` and the `space origin` of `header`, in RAS millimetres."""
    steps = np.array(header["space directions"], np.float64)
    is_spatial = ~np.isnan(steps).all(axis=1)
    if (np.array(mask.voxels.shape)[~is_spatial] > 1).any():
        raise MaskError("has a channel axis, such as the layers of overlapping segments.", _CHANNEL_HINT)
    voxels, steps = mask.voxels.squeeze(tuple(np.flatnonzero(~is_spatial))), steps[is_spatial]
    scales, spacing_error = _convert_units(header.get("space units", header.get("units", ["mm"])))
    if "spacings" in header and not spacing_error:
        spacing_error = _compare_spacings(
            ("`space directions`", np.linalg.norm(steps, axis=1)), ("`spacings`", abs(header["spacings"][is_spatial]))
        )
    space = header.get("space", "left-posterior-superior")
    directions = space.split("-") if "-" in space else list(space)
    signs = [-1 if direction[0].lower() in "lpi" else 1 for direction in directions]
    to_ras = np.diag(signs if len(signs) == 3 else [1, 1, 1])[: steps.shape[1]] * scales[:, None]
    origin = header.get("space origin", np.zeros(steps.shape[1]))
    return replace(mask, voxels=voxels, steps=steps @ to_ras, origin=origin @ to_ras, spacing_error=spacing_error)


def _convert_units(units: Sequence[str]) -> tuple[FloatArray, MaskError | None]:
    """Return the millimetres in each of `units`. If one is unknown, return ones and an error."""
    scales = []
    for unit in units:
        name = unit.strip('" ').casefold() or "mm"
        match = re.fullmatch(r"(.*?)(?:m|meters?|metres?|(?<=micro)ns?)", name)
        if not match or match[1] not in _MILLIMETRES_BY_PREFIX:
            return np.ones(1), MaskError(*_UNKNOWN_UNIT_ERROR)
        scales.append(_MILLIMETRES_BY_PREFIX[match[1]])
    return np.array(scales), None


def _compare_spacings(first: tuple[str, FloatArray], second: tuple[str, FloatArray]) -> MaskError | None:
    """Return an error if the voxel sizes in two named fields of one header differ. NaN is an unset size."""
    (first_name, first_spacing), (second_name, second_spacing) = first, second
    if (np.isclose(first_spacing, second_spacing, rtol=SPACING_TOLERANCE, atol=0) | np.isnan(second_spacing)).all():
        return None
    return MaskError(
        f"has the voxel size {format_spacing(first_spacing)} in {first_name}, "
        f"but {format_spacing(second_spacing)} in {second_name}.",
        "Correct the field that is wrong, in the reference and in the model's mask.",
    )


def _parse_png(content: bytes) -> Mask:
    image = Image.open(io.BytesIO(content), formats=["PNG"])
    validate_voxel_count(image.size)
    voxels = np.asarray(image)
    if image.mode == "P":
        return Mask(voxels, palette=_read_palette(image, voxels))
    if voxels.ndim == 2:
        return Mask(voxels)
    has_alpha = "A" in image.mode
    colours = voxels[..., :-1] if has_alpha else voxels
    if (has_alpha and (voxels[..., -1] != 255).any()) or (colours != colours[..., :1]).any():
        raise MaskError("holds colours or transparency, not labels.", "Save it in greyscale or with a palette.")
    return Mask(colours[..., 0])


def _read_palette(image: Any, voxels: NDArray[Any]) -> dict[int, tuple[int, ...]]:
    """Return the RGB colour of each index in use, with black for transparent. Index 0 must be the background."""
    image.apply_transparency()
    entries = np.array(image.getpalette("RGBA")).reshape(-1, 4)
    colours = np.where(entries[:, 3:] > 0, entries[:, :3], 0)
    palette = {index: tuple(colours[index].tolist()) for _, index in image.getcolors()}
    is_on_border = not (voxels[[0, -1]].all() and voxels[:, [0, -1]].all())
    has_other_black = any(not any(colour) for colour in palette.values())
    if any(palette.get(0, ())) and (has_other_black or not is_on_border):
        message = "has a palette whose index 0 seems to be a structure, but index 0 must be the background."
        raise MaskError(message, "Save the labels in greyscale, or with a fixed palette.")
    return palette


def _parse_numpy(content: bytes) -> Mask:
    voxels = np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
    validate_voxel_count(voxels.shape)
    return Mask(voxels)


PARSERS: dict[str, Callable[[bytes], Mask]] = {
    ".nii": _parse_nifti,
    ".nii.gz": _parse_nifti,
    ".nrrd": _parse_nrrd,
    ".png": _parse_png,
    ".npy": _parse_numpy,
}


def parse_mask(file_name: str, content: bytes) -> Mask:
    """Return the mask in `content`, with at most three axes. Raise `MaskError` unless it is one label map."""
    parser = next(parser for suffix, parser in PARSERS.items() if file_name.lower().endswith(suffix))
    try:
        mask = parser(content)
    except ImportError as error:
        raise build_missing_extra_error("Reading masks", "imaging") from error
    except MaskError:
        raise
    except Exception as error:
        # Each library has its own exceptions for a damaged file, and their text can quote the file.
        raise MaskError("is damaged, or not in the format of its suffix.", "Export it again.") from error
    shape = mask.voxels.shape
    if len(shape) < 2 or not mask.voxels.size or mask.voxels.dtype.kind not in "buif":
        message = f"has shape {shape} and type {mask.voxels.dtype.name}, expected a 2D or 3D array of numbers."
        raise MaskError(message, "Save one label map for each case.")
    mask = _drop_extra_axes(mask)
    _validate_not_one_hot(mask.voxels)
    if mask.steps is not None:
        steps = mask.steps[np.array(mask.voxels.shape) > 1]
        if not (np.isfinite(steps).all() and np.linalg.det(steps @ steps.T) > 0):
            raise MaskError("has a voxel size that is zero or not finite.", "Export it again with its geometry.")
    return mask


def _drop_extra_axes(mask: Mask) -> Mask:
    """Remove axes of length 1, such as a batch or a channel axis, until three axes remain."""
    voxels, steps = mask.voxels, mask.steps
    while voxels.ndim > 3:
        # NIfTI has steps for its first three axes only, and the others are not spatial.
        first_candidate = 3 if steps is not None and len(steps) < voxels.ndim else 0
        if 1 not in voxels.shape[first_candidate:]:
            raise MaskError(f"has shape {mask.voxels.shape}, with a channel or time axis.", _CHANNEL_HINT)
        axis = voxels.shape.index(1, first_candidate)
        voxels = voxels.squeeze(axis)
        if steps is not None and axis < len(steps):
            steps = np.delete(steps, axis, axis=0)
    return replace(mask, voxels=voxels, steps=steps)


def _validate_not_one_hot(voxels: NDArray[Any]) -> None:
    """Reject a stack of 2D channels in which each pixel is set exactly once. As a volume, its Dice is the accuracy."""
    if voxels.ndim < 3 or 1 in voxels.shape:
        return
    for axis in range(3):
        channels = np.moveaxis(voxels, axis, 0)
        if np.count_nonzero(channels[:, 0, 0]) == 1 and (np.count_nonzero(channels, axis=0) == 1).all():
            raise MaskError(f"is one-hot along axis {axis}, with a channel for the background.", _CHANNEL_HINT)
