"""Rules that credit each mark to at most one lesion. No result depends on the order of the marks."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from scipy import ndimage, optimize

from planlock.stats.ragged import RaggedArray
from planlock.stats.statistic import FloatArray, IndexArray

FALSE_POSITIVE = -1
"""The assignment of a mark that meets the rule for no lesion."""
EXTRA_MARK = -2
"""The assignment of a mark that meets the rule only for lesions to which other marks are credited."""

# Decimal coordinates that lie exactly on a boundary differ from it by rounding error.
_RELATIVE_TOLERANCE = 1e-9

type AffinityFunction = Callable[[FloatArray, FloatArray], FloatArray]
"""Takes the geometry of marks and of one lesion for each. Higher is closer, and NaN fails the rule."""


class CandidatePairs(NamedTuple):
    """The pairs of a mark and a lesion that meet the rule."""

    mark_indices: IndexArray
    lesion_indices: IndexArray
    affinities: FloatArray


def compute_centre_affinity(marks: FloatArray, lesions: FloatArray) -> FloatArray:
    """Return minus the squared distance where it is strictly less than the radius, the last column of `lesions`."""
    squared_distance = ((marks - lesions[:, :-1]) ** 2).sum(axis=1)
    return np.where(squared_distance < lesions[:, -1] ** 2 * (1 - _RELATIVE_TOLERANCE), -squared_distance, np.nan)


def compute_box_affinity(min_overlap: float, marks: FloatArray, lesions: FloatArray) -> FloatArray:
    """Return the IoU where it is at least `min_overlap`. A box is its lower corner followed by its upper corner."""
    (mark_low, mark_high), (lesion_low, lesion_high) = np.hsplit(marks, 2), np.hsplit(lesions, 2)
    intersection = np.maximum(np.minimum(mark_high, lesion_high) - np.maximum(mark_low, lesion_low), 0).prod(axis=1)
    union = (mark_high - mark_low).prod(axis=1) + (lesion_high - lesion_low).prod(axis=1) - intersection
    return _apply_min_overlap(intersection / union, min_overlap)


def _apply_min_overlap(overlaps: FloatArray, min_overlap: float) -> FloatArray:
    return np.where(overlaps >= min_overlap * (1 - _RELATIVE_TOLERANCE), overlaps, np.nan)


def find_candidate_pairs(
    mark_rows: IndexArray, mark_geometry: FloatArray, lesions: RaggedArray, compute_affinity: AffinityFunction
) -> CandidatePairs:
    """Compare each mark with the lesions of its row. `lesions` holds the geometry of each row's lesions."""
    mark_indices = np.arange(len(mark_rows))
    batches = [CandidatePairs(mark_indices[:0], mark_indices[:0], np.empty(0))]
    # One lesion of each row at a time, so that memory is proportional to the marks and not to the pairs.
    for position in range(lesions.counts.max(initial=0)):
        mark_indices = mark_indices[lesions.counts[mark_rows[mark_indices]] > position]
        lesion_indices = lesions.starts[mark_rows[mark_indices]] + position
        affinities = compute_affinity(mark_geometry[mark_indices], lesions.values[lesion_indices])
        is_candidate = ~np.isnan(affinities)
        batches.append(
            CandidatePairs(mark_indices[is_candidate], lesion_indices[is_candidate], affinities[is_candidate])
        )
    return CandidatePairs(*map(np.concatenate, zip(*batches, strict=True)))


def assign_by_score(pairs: CandidatePairs, scores: FloatArray, mark_geometry: FloatArray) -> IndexArray:
    """Return each mark's lesion index, `FALSE_POSITIVE` or `EXTRA_MARK`.

    In descending order of score, a mark takes the closest lesion that has no mark yet, as in the COCO evaluation. So
    the assignment above a threshold does not depend on the marks below it. Equal scores are ordered by affinity, then
    by lesion index, then by `mark_geometry`.
    """
    keys = [*mark_geometry[pairs.mark_indices].T, pairs.lesion_indices, -pairs.affinities, -scores[pairs.mark_indices]]
    order = np.lexsort(keys)
    lesion_by_mark: dict[int, int] = {}
    credited_lesions = set()
    for mark, lesion in zip(pairs.mark_indices[order].tolist(), pairs.lesion_indices[order].tolist(), strict=True):
        if mark not in lesion_by_mark and lesion not in credited_lesions:
            lesion_by_mark[mark] = lesion
            credited_lesions.add(lesion)
    assignments = np.full(len(scores), FALSE_POSITIVE)
    assignments[pairs.mark_indices] = EXTRA_MARK
    assignments[list(lesion_by_mark)] = list(lesion_by_mark.values())
    return assignments


class Components(NamedTuple):
    labels: NDArray[Any]
    """The component of each voxel, numbered from 1. The background is 0."""
    component_count: int


def label_components(voxels: NDArray[Any]) -> Components:
    """Label the non-zero voxels. Those that share a face, an edge or a corner are connected."""
    return Components(*ndimage.label(voxels, np.ones((3,) * voxels.ndim)))


def match_components(
    lesions: Components, detection_map: NDArray[Any], min_overlap: float
) -> tuple[FloatArray, IndexArray]:
    """Return the score and the assignment of each connected component of `detection_map`.

    The score is the component's largest value. As in picai_eval, the assignment maximises the number of pairs with an
    IoU of at least `min_overlap`, and then their total IoU, whatever the scores.
    """
    marks = label_components(detection_map)
    is_foreground = (marks.labels > 0) | (lesions.labels > 0)
    mark_labels, lesion_labels = marks.labels[is_foreground], lesions.labels[is_foreground]
    scores = np.zeros(marks.component_count + 1)
    np.maximum.at(scores, mark_labels, detection_map[is_foreground])
    intersections = np.zeros((marks.component_count + 1, lesions.component_count + 1))
    np.add.at(intersections, (mark_labels, lesion_labels), 1)
    unions = intersections.sum(axis=1, keepdims=True) + intersections.sum(axis=0) - intersections
    overlaps = _apply_min_overlap(intersections[1:, 1:] / unions[1:, 1:], min_overlap)
    is_candidate = ~np.isnan(overlaps)
    # One more pair must outweigh any gain in total IoU.
    gains = np.where(is_candidate, lesions.component_count + overlaps, 0)
    mark_indices, lesion_indices = optimize.linear_sum_assignment(gains, maximize=True)
    is_credited = is_candidate[mark_indices, lesion_indices]
    assignments = np.where(is_candidate.any(axis=1), EXTRA_MARK, FALSE_POSITIVE)
    assignments[mark_indices[is_credited]] = lesion_indices[is_credited]
    return scores[1:], assignments
