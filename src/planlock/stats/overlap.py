"""Overlap and surface distance between two segmentations.

A mask's surface is its voxels that have a face on the background, and distances run between voxel centres. The
definitions are those of Maier-Hein et al., Nat Methods 2024;21:195, and surface Dice is from Nikolov et al.,
J Med Internet Res 2021;23:e26151, with voxels counted in place of surface area.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from planlock.stats.statistic import BoolArray, FloatArray

# Files hold spacing in single precision, so a distance that equals the tolerance can exceed it by this fraction.
_SPACING_ERROR = 1e-6


@dataclass(frozen=True)
class Overlap:
    """Each measure of the catalogue is an attribute. Two empty masks score as a failure."""

    reference: BoolArray
    model: BoolArray
    steps: FloatArray
    """Row i is the displacement in millimetres of one step along axis i."""
    tolerance: float
    empty_distance: float
    ignored: BoolArray | None = None
    """The voxels that are not scored. Both masks are false in them."""

    @cached_property
    def sizes(self) -> tuple[int, int]:
        return int(np.count_nonzero(self.reference)), int(np.count_nonzero(self.model))

    @cached_property
    def _intersection_size(self) -> int:
        return int(np.count_nonzero(self.reference & self.model))

    @cached_property
    def _distances(self) -> tuple[FloatArray, FloatArray]:
        """From each surface voxel of the reference to the model's surface, and the reverse."""
        if not all(self.sizes):
            return np.array([self.empty_distance]), np.array([self.empty_distance])
        surfaces = _find_surface(self.reference), _find_surface(self.model)
        sources = list(surfaces)
        if self.ignored is not None:
            # Faces on an ignored region coincide in both masks, so they would add distances of zero.
            outer_surfaces = [mask & _find_surface(mask | self.ignored) for mask in (self.reference, self.model)]
            sources = [outer if outer.any() else full for outer, full in zip(outer_surfaces, surfaces, strict=True)]
        return _compute_distances(sources[0], surfaces[1], self.steps), _compute_distances(
            sources[1], surfaces[0], self.steps
        )

    @property
    def dice(self) -> float:
        """2 |A ∩ B| / (|A| + |B|)."""
        return 2 * self._intersection_size / max(sum(self.sizes), 1)

    @property
    def iou(self) -> float:
        """|A ∩ B| / |A ∪ B|."""  # noqa: RUF002
        return self._intersection_size / max(sum(self.sizes) - self._intersection_size, 1)

    @property
    def hausdorff(self) -> float:
        """The largest distance from either surface to the other."""
        return max(float(distances.max()) for distances in self._distances)

    @property
    def hausdorff_95(self) -> float:
        """The larger of the two directions' 95th percentiles, each interpolated linearly."""
        return max(float(np.percentile(distances, 95)) for distances in self._distances)

    @property
    def surface_distance(self) -> float:
        """The mean distance over the voxels of both surfaces."""
        return float(np.concatenate(self._distances).mean())

    @property
    def surface_dice(self) -> float:
        """The proportion of both surfaces' voxels that lie within the tolerance of the other surface."""
        is_within = np.concatenate(self._distances) <= self.tolerance * (1 + _SPACING_ERROR)
        return float(is_within.mean()) if all(self.sizes) else 0.0

    @property
    def volume_error(self) -> float:
        """||A| - |B|| times the volume of a voxel."""
        return abs(self.sizes[0] - self.sizes[1]) * float(np.sqrt(np.linalg.det(self.steps @ self.steps.T)))


def _find_surface(mask: BoolArray) -> BoolArray:
    """Return the voxels with a face on the background or on the edge of the image. Axes of length 1 have no faces."""
    interior = mask.copy()
    for axis in np.flatnonzero(np.array(mask.shape) > 1):
        interior_view, mask_view = np.moveaxis(interior, axis, 0), np.moveaxis(mask, axis, 0)
        interior_view[1:] &= mask_view[:-1]
        interior_view[:-1] &= mask_view[1:]
        interior_view[0] = interior_view[-1] = False
    return mask ^ interior if mask.size > 1 else mask


def _get_coordinates(mask: BoolArray, steps: FloatArray) -> FloatArray:
    return np.asarray(np.column_stack(np.unravel_index(np.flatnonzero(mask), mask.shape)) @ steps)


def _compute_distances(source: BoolArray, target: BoolArray, steps: FloatArray) -> FloatArray:
    tree = KDTree(_get_coordinates(target, steps), balanced_tree=False, compact_nodes=True, leafsize=24)
    distances, _ = tree.query(_get_coordinates(source & ~target, steps))
    return np.concatenate([distances, np.zeros(np.count_nonzero(source & target))])
