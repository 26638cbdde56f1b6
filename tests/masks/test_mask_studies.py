import math

import nibabel
import nrrd
import numpy as np
import pytest
from PIL import Image

import planlock
from planlock.cohort.cohort import load_cohort
from planlock.cohort.files import open_planned_files

SPACING = (0.5, 2.0, 3.0)
SQUARE = np.pad(np.ones((4, 4, 3), np.uint8), 3)
SHIFTED = np.roll(SQUARE, 1, axis=1)
EMPTY = 0 * SQUARE


def save_mask(path, voxels, spacing=SPACING, origin=(1.0, 2.0, 3.0)):
    if path.suffix == ".nrrd":
        flip = np.array([-1, -1, 1])
        geometry = {"space directions": np.diag(spacing * flip), "space origin": origin * flip}
        nrrd.write(str(path), voxels, {"space": "left-posterior-superior", **geometry})
    elif path.suffix == ".png":
        Image.fromarray(255 * voxels[..., 4]).convert("RGB").save(path)
    elif path.suffix == ".npy":
        np.save(path, voxels.astype(bool))
    else:
        nibabel.Nifti1Image(voxels, nibabel.affines.from_matvec(np.diag(spacing), origin)).to_filename(path)


def write_study(study, pairs, suffixes=(".nii.gz", ".nii.gz"), measures=("dice", "hausdorff"), **sections):
    lines = ["id,expert,ai"]
    for case, pair in enumerate(pairs):
        names = [f"secret{case}-{side}{suffix}" for side, suffix in enumerate(suffixes)]
        for name, voxels in zip(names, pair, strict=True):
            if voxels is not None:
                save_mask(study.directory / name, voxels)
        lines.append(",".join([str(case), *("" if mask is None else names[side] for side, mask in enumerate(pair))]))
    endpoints = {name: {"metric": "mean", "measure": name, "interval": "t"} for name in measures}
    mask_sections = {"reference": {"mask": "expert"}, "models": {"ai": {"mask": "ai"}}}
    return study.write_files("\n".join(lines), **mask_sections, endpoints=endpoints, **sections)


def list_estimates(results):
    return [finding.estimate for finding in results.endpoints.values()]


@pytest.mark.parametrize(
    ("suffixes", "spacing"),
    [
        ((".nii.gz", ".nii"), None),
        ((".nii.gz", ".nrrd"), None),
        ((".npy", ".npy"), list(SPACING)),
        ((".png", ".png"), list(SPACING[:2])),
    ],
)
def test_every_format_gives_the_same_measures(study, suffixes, spacing):
    write_study(study, [(SQUARE, SHIFTED), (SQUARE, SQUARE)], suffixes, masks=spacing and {"spacing": spacing})
    assert list_estimates(study.lock_and_run()) == pytest.approx([(0.75 + 1) / 2, (2 + 0) / 2])


def test_a_failed_case_stays_and_one_without_a_reference_is_counted(study):
    results = write_study(study, [(SQUARE, EMPTY), (SQUARE, SQUARE), (None, SQUARE)]).lock_and_run()
    assert list_estimates(results) == pytest.approx([0.5, math.hypot(10 * 0.5, 10 * 2, 9 * 3) / 2])
    assert [(step.reason, step.rows) for step in results.flow.steps] == [("No reference value", 1)]


def test_a_case_without_a_mask_is_listed_beside_the_failures(study):
    data = {"file": "data.csv", "id": "id", "on_missing": "worst_case"}
    pairs = [(SQUARE, EMPTY), (SQUARE, SQUARE), (SQUARE, None), (None, SQUARE)]
    dice = (
        write_study(study, pairs, measures=["dice"], data=data)
        .lock_and_run()
        .descriptives.models["ai"]
        .measures["dice"]
    )
    assert (dice.failures, dice.absent) == (1, 1)


def test_a_subject_who_lacks_a_reference_mask_is_no_failure_of_the_model(study):
    data = {"file": "data.csv", "cluster": "id", "roll_up": "mean", "on_missing": "worst_case"}
    write_study(study, [(SQUARE, SHIFTED), (SQUARE, SQUARE), (None, SQUARE)], measures=["dice"], data=data)
    study.data.write_text(study.data.read_text().replace("\n2,", "\n1,"))
    results = study.lock_and_run()
    assert list_estimates(results) == [0.75]
    assert [(step.reason, step.subjects) for step in results.flow.steps] == [("No reference value", 1)]


def test_a_case_without_a_mask_is_never_left_out(study):
    pairs, data = [(SQUARE, None), (SQUARE, SQUARE)], {"file": "data.csv", "id": "id"}
    with pytest.raises(planlock.ProtocolError, match="failed case"):
        write_study(study, pairs, data=data | {"on_missing": "exclude"}).lock_and_run()
    assert list_estimates(
        write_study(study, pairs, measures=["dice"], data=data | {"on_missing": "worst_case"}).lock_and_run()
    ) == [0.5]


@pytest.mark.parametrize(("both_empty", "scores"), [("perfect", [0.75, 1, 0]), ("failure", [0.75, 0, 7])])
def test_each_structure_is_scored(study, both_empty, scores):
    masks = {"structures": {"organ": [1, 2], "lesion": [3]}, "both_empty": both_empty, "empty_distance": 7}
    measures = ["organ.dice", "lesion.dice", "lesion.hausdorff"]
    assert (
        list_estimates(write_study(study, [(SQUARE, 2 * SHIFTED)], measures=measures, masks=masks).lock_and_run())
        == scores
    )


@pytest.mark.parametrize(
    ("damage", "expected_message"),
    [
        (lambda path: save_mask(path, SQUARE[1:], origin=(1.25, 2.0, 3.0)), "0.5 voxels off"),
        (lambda path: save_mask(path, SQUARE, spacing=(0.5, 2.0, 2.9)), "another spacing"),
        (lambda path: save_mask(path, SQUARE, spacing=(-0.5, 2.0, 3.0)), "the header of the image"),
        (lambda path: save_mask(path, SQUARE, origin=(1.0, 2.0, 4.0)), "0.33 voxels off"),
        (lambda path: save_mask(path, SQUARE + SHIFTED), "label 1, expected only 0, 2"),
        (lambda path: save_mask(path, 0.9 * SQUARE), "fractions or NaN"),
        (lambda path: save_mask(path, np.where(SQUARE, np.nan, 0)), "fractions or NaN"),
        (lambda path: path.write_bytes(path.read_bytes()[:70]), "damaged"),
        (lambda path: path.unlink(), "can be read"),
    ],
)
def test_a_mask_that_does_not_fit_is_refused_with_its_line(study, damage, expected_message):
    write_study(study, [(SQUARE, SQUARE)] * 2)
    damage(study.directory / "secret1-1.nii.gz")
    with pytest.raises(planlock.DataError, match=expected_message) as error:
        study.lock_and_run()
    assert [problem.line for problem in error.value.problems] == [3]


def test_two_empty_masks_and_unknown_spacing_need_a_setting(study):
    with pytest.raises(planlock.DataError) as error:
        write_study(study, [(EMPTY, EMPTY)], (".npy", ".npy"), measures=["dice"]).lock_and_run()
    assert "both_empty" in str(error.value)
    plan = planlock.check(write_study(study, [(SQUARE, SQUARE)], (".npy", ".npy")).protocol).plan
    with pytest.raises(planlock.DataError, match="spacing"):
        load_cohort(open_planned_files(plan, study.data), plan)


def test_masks_are_bound_and_audited_and_never_named(study):
    write_study(study, [(SQUARE, SHIFTED), (SQUARE, SQUARE)]).lock_and_run()
    assert planlock.audit(study.output_directory, data=study.data).passed
    assert not any(b"secret" in path.read_bytes() for path in study.output_directory.rglob("*") if path.is_file())
    save_mask(study.directory / "secret0-1.nii.gz", np.roll(SQUARE, -1, axis=1))
    assert not planlock.audit(study.output_directory, data=study.data).passed
    with pytest.raises(planlock.LockError):
        planlock.run(study.protocol, study.directory / "again")


def test_the_report_defines_the_measures_and_gives_their_units(study):
    write_study(study, [(SQUARE, SHIFTED), (SQUARE, SQUARE)], measures=("hausdorff", "volume_error")).lock_and_run(
        report=True
    )
    page = (study.output_directory / "report.html").read_text(encoding="utf-8")
    assert "The Hausdorff distance is the largest distance from either surface to the other." in page
    assert "The Hausdorff distance is in mm." in page
    assert "The absolute volume error is in mm³" in page


def test_a_cluster_gives_the_same_measures(study, cluster):
    write_study(study, [(SQUARE, np.roll(SQUARE, shift, axis=0)) for shift in range(3)])
    plan = planlock.check(study.protocol).plan
    local, remote = (
        load_cohort(open_planned_files(plan, study.data), plan, dask).rows.outputs for dask in (None, cluster)
    )
    assert {key: column.values.tolist() for key, column in local.items()} == {
        key: column.values.tolist() for key, column in remote.items()
    }


def test_cases_that_contradict_each_other_are_refused(study):
    write_study(study, [(SQUARE, SQUARE), (SQUARE[..., 4:5],) * 2], measures=["volume_error"])
    with pytest.raises(planlock.DataError, match="is 2D, and an earlier mask is 3D"):
        study.lock_and_run()


def test_a_segment_must_have_one_label_in_all_files(study):
    masks = {"structures": {"a": [1], "b": [2]}, "both_empty": "perfect"}
    write_study(study, [(SQUARE, SQUARE)], (".nrrd", ".nrrd"), measures=["a.dice"], masks=masks)
    for side, label in enumerate([1, 2]):
        header = {"Segment0_Name": "Leber", "Segment0_LabelValue": label}
        nrrd.write(str(study.directory / f"secret0-{side}.nrrd"), label * SQUARE, header)
    with pytest.raises(planlock.DataError, match="same segment in another file"):
        study.lock_and_run()


def test_cases_with_two_empty_masks_can_be_excluded(study):
    pairs = [(SQUARE, SHIFTED)] * 4 + [(EMPTY, SQUARE), (EMPTY, EMPTY)]
    results = write_study(study, pairs, measures=["dice"], masks={"both_empty": "exclude"}).lock_and_run()
    dice = results.descriptives.models["ai"].measures["dice"]
    assert (results.endpoints["dice"].n, dice.both_empty, dice.absent, dice.axis_count) == (5, 1, 0, 3)
    assert [*list_estimates(results), dice.mean] == pytest.approx([4 * 0.75 / 5] * 2)


def test_exclusion_keeps_a_false_positive_of_either_model_in_a_comparison(study):
    study.write_files(
        "id,expert,ai,old\n1,a.npy,a.npy,a.npy\n2,empty.npy,a.npy,empty.npy\n3,empty.npy,empty.npy,empty.npy",
        reference={"mask": "expert"},
        models={"ai": {"mask": "ai"}, "old": {"mask": "old"}},
        masks={"both_empty": "exclude"},
        endpoints={"dice": {"metric": "mean", "measure": "dice", "model": "ai", "versus": "old", "interval": "t"}},
    )
    save_mask(study.directory / "a.npy", SQUARE)
    save_mask(study.directory / "empty.npy", EMPTY)
    assert list_estimates(study.lock_and_run()) == [(0 - 1) / 2]


@pytest.mark.parametrize("suffix", [".png", ".nii.gz"])
def test_masks_whose_background_is_not_zero_are_refused(study, suffix):
    pairs = [(1 - SQUARE, 1 - SHIFTED), (1 - SQUARE, 1 - SQUARE), (SQUARE, SHIFTED)]
    write_study(study, pairs, (suffix, suffix), ["dice"])
    with pytest.raises(planlock.DataError, match="the background must be 0"):
        study.lock_and_run()


def test_a_minority_of_structures_may_fill_their_images(study):
    write_study(study, [(1 - SQUARE, 1 - SQUARE), (SQUARE, SHIFTED), (SQUARE, SHIFTED)], measures=["dice"])
    assert list_estimates(study.lock_and_run()) == pytest.approx([(1 + 0.75 + 0.75) / 3])


def test_a_declared_structure_may_fill_every_image(study):
    pairs = [(1 - SQUARE, 1 - SQUARE), (1 - SQUARE, 1 - SHIFTED)]
    write_study(study, pairs, measures=["tissue.dice"], masks={"structures": {"tissue": [1]}})
    # Each mask has 900 - 48 voxels, and the shift leaves 12 of them unmatched.
    assert list_estimates(study.lock_and_run()) == pytest.approx([(1 + 840 / 852) / 2])
