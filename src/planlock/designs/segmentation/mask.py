"""A label map with the geometry that its file states."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from planlock.stats.statistic import FloatArray

MAX_VOXEL_COUNT = 2**29
SPACING_TOLERANCE = 0.01
"""The relative difference up to which two voxel sizes are the same size, rounded differently."""


class MaskError(Exception):
    """An error in one mask. `message` follows the name of the file."""

    def __init__(self, message: str, hint: str) -> None:
        super().__init__(message, hint)


@dataclass(frozen=True)
class Mask:
    voxels: NDArray[Any]
    steps: FloatArray | None = None
    """Row i is the displacement of one step along axis i, in millimetres to the right, anterior and superior."""
    origin: FloatArray | None = None
    """The centre of the first voxel. None if the file gives no position, and so no orientation."""
    spacing_error: MaskError | None = None
    """Raised for a measure that needs the voxel size, if the header contradicts itself or has an unknown unit."""
    label_tolerance: float = 1e-4
    """The distance from an integer that the file's encoding can give a label."""
    segments: Mapping[str, int] = frozendict()
    """The label value of each named 3D Slicer segment."""
    palette: Mapping[int, tuple[int, ...]] = frozendict()
    """The colour of each palette index in use."""


def validate_voxel_count(shape: Sequence[int]) -> None:
    voxel_count = math.prod(map(int, shape))
    if voxel_count > MAX_VOXEL_COUNT:
        message = f"has a grid of {voxel_count:,} voxels, and the maximum is {MAX_VOXEL_COUNT:,}."
        raise MaskError(message, "Crop both masks to the region around the structures.")


def format_spacing(spacing: Sequence[float] | FloatArray) -> str:
    return " × ".join(f"{size:.4g}" for size in spacing)
