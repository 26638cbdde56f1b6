"""Mask files as real tools write them. The boxes have 108 and 144 voxels, of which 108 are shared: Dice is 6/7."""

import io
import math
from itertools import permutations, product

import nibabel
import nrrd
import numpy as np
import pytest
from PIL import Image

from planlock.designs.segmentation.case import Case, MaskFile, score_case
from planlock.protocol.masks import Masks

REFERENCE, MODEL = np.zeros((2, 16, 14, 8), np.uint8)
REFERENCE[4:10, 4:10, 2:5] = MODEL[4:10, 4:10, 2:6] = 1
AFFINE = nibabel.affines.from_matvec(
    nibabel.eulerangles.euler2mat(0.3, 0.1) @ np.diag([0.9765625, 0.5, 3]), [-120.3, 41.7, 8.2]
)
# The model has one more slice, of 36 voxels.
EXPECTED = {"dice": 6 / 7, "hausdorff": 3, "volume_error": 36 * 0.9765625 * 0.5 * 3}


def encode_nifti(image, affine=AFFINE):
    if isinstance(image, np.ndarray):
        image = nibabel.Nifti1Image(image, affine)
    return MaskFile("mask.nii", image.to_bytes())


def encode_nrrd(voxels, **header):
    stream = io.BytesIO()
    nrrd.write(stream, voxels, {key.replace("space_", "space "): value for key, value in header.items()})
    return MaskFile("mask.nrrd", stream.getvalue().replace(b"MICRO", "µ".encode()))


def encode_numpy(voxels):
    stream = io.BytesIO()
    np.save(stream, voxels)
    return MaskFile("mask.npy", stream.getvalue())


def encode_png(indices, palette):
    image, stream = Image.fromarray(indices.astype(np.uint8)), io.BytesIO()
    image.putpalette(np.ravel(palette).tolist())
    image.save(stream, "PNG")
    return MaskFile("mask.png", stream.getvalue())


def score_files(reference, model, measures=tuple(EXPECTED), **settings):
    """Return the measures, or the error messages as one string."""
    result = score_case(Case(Masks(**settings), reference, {"ai": (model, tuple(measures))}))
    return " ".join(error[0] for error in result.errors.values()) or result.scores["ai"].measures


def test_every_axis_order_and_direction_gives_the_same_measures():
    for axes, signs in product(permutations(range(3)), product([1, -1], repeat=3)):
        model = nibabel.Nifti1Image(MODEL, AFFINE).slicer[1:, :12].as_reoriented(np.c_[axes, signs])
        assert score_files(encode_nifti(REFERENCE), encode_nifti(model)) == pytest.approx(EXPECTED, rel=1e-5)


def test_masks_cropped_to_different_regions_are_padded():
    reference = nibabel.Nifti1Image(REFERENCE, AFFINE).slicer[:, 4:10, 2:5]
    model = nibabel.Nifti1Image(MODEL, AFFINE).slicer[4:10]
    assert score_files(encode_nifti(reference), encode_nifti(model)) == pytest.approx(EXPECTED, rel=1e-5)


def test_a_reference_cropped_to_one_slice_stays_a_volume():
    reference = nibabel.Nifti1Image(REFERENCE, AFFINE).slicer[:, :, 2:3]
    assert score_files(encode_nifti(reference), encode_nifti(MODEL))["hausdorff"] == pytest.approx(9, rel=1e-5)


def test_a_rounded_header_and_a_singleton_axis_are_accepted():
    actual = score_files(encode_nifti(REFERENCE), encode_nifti(MODEL[..., None], AFFINE.round(3)))
    assert actual == pytest.approx(EXPECTED, rel=1e-5)
    actual = score_files(encode_numpy(REFERENCE), encode_numpy(MODEL[None, None]), spacing=(0.9765625, 0.5, 3))
    assert actual == pytest.approx(EXPECTED)


def test_a_header_that_was_replaced_by_the_identity_is_refused():
    reference = encode_nifti(REFERENCE, np.diag([-1, -1, 1, 1]))
    assert "another region" in score_files(reference, encode_nifti(MODEL, np.eye(4)))


def test_rescaled_labels_are_rounded():
    labels = REFERENCE + MODEL
    model = nibabel.Nifti1Image(labels.astype(float), AFFINE, dtype=np.uint8)
    actual = score_files(encode_nifti(labels), encode_nifti(model), ["a.dice"], structures={"a": [1], "b": [2]})
    assert actual == {"a.dice": 1}


@pytest.mark.parametrize("thickness", [1, 999])
def test_one_slice_is_a_2d_image_whatever_its_thickness(thickness):
    reference = encode_nifti(REFERENCE[..., 3:4], np.diag([0.5, 0.5, thickness, 1]))
    actual = score_files(reference, encode_nifti(0 * MODEL[..., 3], np.diag([0.5, 0.5, 1, 1])))
    assert actual == pytest.approx({"dice": 0, "hausdorff": math.hypot(8, 7), "volume_error": 36 / 4})


def test_contradictory_spacings_are_refused_if_a_measure_needs_them():
    images = [nibabel.Nifti1Image(voxels, None) for voxels in (REFERENCE, MODEL)]
    for image in images:
        image.header.set_qform(np.diag([1.25, 1.25, 10, 1]), code=1)
        image.header.set_sform(np.eye(4), code=1)
    files = list(map(encode_nifti, images))
    assert "1 × 1 × 1 in the sform, but 1.25 × 1.25 × 10 in pixdim" in score_files(*files)
    assert score_files(*files, ["dice"]) == {"dice": 6 / 7}
    assert "masks.spacing is 1 × 1 × 1" in score_files(encode_nifti(REFERENCE), encode_nifti(MODEL), spacing=(1, 1, 1))


@pytest.mark.parametrize(("unit", "expected"), [("cm", 20), ("MICROm", 0.002), ("Microns", 0.002), ("millimetres", 2)])
def test_each_axis_has_its_own_unit(unit, expected):
    units = ["mm", "mm", unit]
    for header in (
        {"spacings": [1, 1, 2], "units": units},
        {"space_directions": np.diag([1, 1, 2]), "space_units": units},
    ):
        files = (encode_nrrd(voxels, **header) for voxels in (REFERENCE, MODEL))
        assert score_files(*files)["hausdorff"] == pytest.approx(expected)


def test_an_unknown_unit_is_refused():
    files = (encode_nrrd(voxels, spacings=[1, 1, 1], units=["pixel"] * 3) for voxels in (REFERENCE, MODEL))
    assert "length unit" in score_files(*files)


@pytest.mark.parametrize("axis", range(3))
def test_a_one_hot_array_is_refused(axis):
    files = (encode_numpy(np.stack([1 - voxels[..., 3], voxels[..., 3]], axis)) for voxels in (REFERENCE, MODEL))
    assert "one-hot" in score_files(*files, ["dice"])


def test_a_palette_must_start_with_the_background():
    black, white, red, green = (0, 0, 0), (255, 255, 255), (128, 0, 0), (0, 128, 0)
    labels = REFERENCE[..., 3].copy()
    for background in (black, white):
        assert score_files(*[encode_png(labels, [background, red])] * 2, ["dice"]) == {"dice": 1}
        assert "palette" in score_files(*[encode_png(1 - labels, [red, background])] * 2, ["dice"])
    labels[12, 12] = 2
    files = encode_png(labels, [black, red, green]), encode_png(labels, [black, green, red])
    assert "palette" in score_files(*files, ["a.dice"], structures={"a": [1], "b": [2]})


def test_slicer_segments_are_matched_by_name():
    files = []
    for liver, tumour in ((2, 1), (3, 7)):
        header = {"Segment0_Name": "Liver", "Segment0_LabelValue": liver}
        header |= {"Segment1_Name": "tumour", "Segment1_LabelValue": tumour}
        files.append(encode_nrrd(np.where(REFERENCE, liver, tumour * MODEL).astype(np.uint8), **header))
    structures = {"liver": [1, 2], "tumour": [2]}
    assert score_files(*files, ["tumour.dice", "liver.dice"], structures=structures) == {
        "tumour.dice": 1,
        "liver.dice": 1,
    }


def test_ignored_voxels_count_neither_as_overlap_nor_as_surface():
    # Two bands across the image, 4 and 6 columns wide, that start in an ignored region.
    reference, model = np.zeros((2, 5, 12), np.uint8)
    reference[:, :6], reference[:, :2], model[:, :8] = 1, 255, 1
    files = encode_numpy(reference), encode_numpy(model)
    actual = score_files(*files, ["dice", "surface_distance"], ignore=[255], spacing=(1, 1))
    # Reference: 8 voxels on the image edge at 0, and 3 at 1, 2, 1. Model: 8 at 0, 2 at 1, and 5 at 2.
    assert actual == pytest.approx({"dice": 2 * 20 / 50, "surface_distance": (4 + 12) / (11 + 15)})
