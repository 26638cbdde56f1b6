"""Matching against pycocotools and picai_eval, and its invariances."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from planlock.stats.detection import matching
from planlock.stats.detection.matching import EXTRA_MARK, FALSE_POSITIVE
from planlock.stats.ragged import RaggedArray
from tests.detection.random_cases import MIN_OVERLAPS, draw_box_case, draw_mask_case

# Written by tools/references/detection_matching.py.
EXPECTED = json.loads(Path(__file__).with_name("outside_matches.json").read_text())


def match_case(lesions, marks, scores, compute_affinity):
    lesions, marks = np.array(lesions, float), np.array(marks, float)
    by_row = RaggedArray(np.array([len(lesions)]), lesions)
    pairs = matching.find_candidate_pairs(np.zeros(len(marks), np.intp), marks, by_row, compute_affinity)
    return matching.assign_by_score(pairs, np.array(scores, float), marks)


def test_boxes_are_matched_as_in_pycocotools():
    extra_count = 0
    for seed, expected_by_overlap in enumerate(EXPECTED["boxes"]):
        for min_overlap, expected in zip(MIN_OVERLAPS, expected_by_overlap, strict=True):
            assignments = match_case(*draw_box_case(seed), partial(matching.compute_box_affinity, min_overlap))
            assert np.maximum(assignments, -1).tolist() == expected, (seed, min_overlap)
            extra_count += np.count_nonzero(assignments == EXTRA_MARK)
    assert extra_count > 100


def test_masks_are_matched_as_in_picai_eval():
    extra_count = 0
    for seed, expected_by_overlap in enumerate(EXPECTED["masks"]):
        reference, detection_map = draw_mask_case(seed)
        lesions = matching.label_components(reference)
        for min_overlap, expected in zip(MIN_OVERLAPS, expected_by_overlap, strict=True):
            scores, assignments = matching.match_components(lesions, detection_map, min_overlap)
            lesion_scores = np.zeros(lesions.component_count)
            lesion_scores[assignments[assignments >= 0]] = scores[assignments >= 0]
            actual = [sorted(64 * values) for values in (lesion_scores, scores[assignments == FALSE_POSITIVE])]
            assert actual == expected, (seed, min_overlap)
            extra_count += np.count_nonzero(assignments == EXTRA_MARK)
    assert extra_count > 0


def test_tied_scores_and_distances_do_not_depend_on_the_order_of_marks():
    rng = np.random.default_rng(0)
    for _ in range(200):
        lesions = np.c_[rng.integers(5, size=(3, 2)), np.full(3, 2.5)]
        marks, scores, order = rng.integers(5, size=(6, 2)), rng.integers(2, size=6), rng.permutation(6)
        outcomes = []
        for indices in (np.arange(6), order):
            assignments = match_case(lesions, marks[indices], scores[indices], matching.compute_centre_affinity)
            credited = assignments[assignments >= 0]
            assert len(set(credited)) == len(credited)
            outcomes.append(sorted(np.c_[marks[indices], scores[indices], assignments].tolist()))
        assert outcomes[0] == outcomes[1]


@pytest.mark.parametrize(("x", "expected"), [(1.1, FALSE_POSITIVE), (0.9, FALSE_POSITIVE), (1.0999, 0)])
def test_a_centre_on_the_radius_is_no_hit_whatever_the_rounding(x, expected):
    assert match_case([[1.0, 0, 0.1]], [[x, 0]], [1], matching.compute_centre_affinity).tolist() == [expected]


@pytest.mark.parametrize(("min_overlap", "expected"), [(1 / 15, 0), (0.067, FALSE_POSITIVE)])
def test_two_cubes_that_share_an_eighth_have_an_iou_of_one_fifteenth(min_overlap, expected):
    compute_affinity = partial(matching.compute_box_affinity, min_overlap)
    lesion, mark = [0, 0, 0, 0.2, 0.2, 0.2], [0.1, 0.1, 0.1, 0.3, 0.3, 0.3]
    assert match_case([lesion], [mark], [1], compute_affinity).tolist() == [expected]
