import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage

from planlock.stats.overlap import Overlap

SPACING = (0.5, 0.8, 3.0)


def build_overlap(reference, model, spacing=SPACING, tolerance=1.0):
    return Overlap(reference, model, np.diag(spacing), tolerance, empty_distance=99.0)


def build_box(*ranges, shape=(20, 20, 12)):
    mask = np.zeros(shape, bool)
    mask[tuple(slice(*ends) for ends in ranges)] = True
    return mask


@pytest.mark.parametrize("axis", range(3))
def test_a_shifted_box_is_off_by_that_axis_s_spacing(axis):
    reference = build_box((4, 12), (4, 12), (1, 9))
    actual = build_overlap(reference, np.roll(reference, 2, axis))
    assert (actual.dice, actual.iou, actual.volume_error) == pytest.approx((6 / 8, 6 / 10, 0))
    assert (actual.hausdorff, actual.hausdorff_95) == pytest.approx((2 * SPACING[axis],) * 2)


def test_nested_boxes():
    actual = build_overlap(build_box((4, 12), (4, 12), (2, 8)), build_box((5, 11), (5, 11), (3, 7)))
    assert actual.hausdorff == pytest.approx(math.hypot(*SPACING))
    assert actual.volume_error == pytest.approx((8 * 8 * 6 - 6 * 6 * 4) * math.prod(SPACING))


def test_an_empty_mask_is_a_failure():
    actual = build_overlap(build_box((4, 12)), build_box((0, 0)), tolerance=100)
    assert (actual.dice, actual.surface_dice, actual.hausdorff_95, actual.surface_distance) == (0, 0, 99, 99)


def test_one_slice_is_a_flat_image():
    first, second = build_box((4, 12), (4, 12))[..., :1], build_box((5, 16), (3, 9))[..., :1]
    flat = build_overlap(first[..., 0], second[..., 0], SPACING[:2])
    assert build_overlap(first, second).surface_distance == pytest.approx(flat.surface_distance)


def test_ellipsoids_agree_with_medpy():
    x, y, z = np.indices((30, 30, 12))
    first = ((x - 14) / 10) ** 2 + ((y - 15) / 8) ** 2 + ((z - 6) / 4) ** 2 <= 1
    second = ((x - 16) / 9) ** 2 + ((y - 13) / 10) ** 2 + ((z - 5) / 3) ** 2 <= 1
    actual = build_overlap(first, second)
    # MedPy 0.5.2: dc, jc, hd and assd.
    assert (actual.dice, actual.iou, actual.hausdorff, actual.surface_distance) == pytest.approx(
        (0.66143683, 0.49413942, 6.28967408, 1.50735932)
    )


masks = arrays(bool, (6, 5, 4)).filter(np.any)


@given(masks, masks, st.floats(0, 3))
def test_distances_are_those_of_a_distance_transform(first, second, tolerance):
    surfaces = [mask & ~ndimage.binary_erosion(mask) for mask in (first, second)]
    forward, backward = (ndimage.distance_transform_edt(~b, SPACING)[a] for a, b in (surfaces, surfaces[::-1]))
    actual, distances = build_overlap(first, second, tolerance=tolerance), np.r_[forward, backward]
    assert (actual.hausdorff, actual.surface_distance) == pytest.approx((distances.max(), distances.mean()))
    assert actual.hausdorff_95 == pytest.approx(max(np.percentile(forward, 95), np.percentile(backward, 95)))
    assert (distances < tolerance - 1e-5).mean() <= actual.surface_dice <= (distances <= tolerance + 1e-5).mean()
