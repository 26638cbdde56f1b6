"""Detection studies through the public API. The expected values are counted from the tables below."""

import json
import shutil
import zipfile

import numpy as np
import pytest
import yaml

import planlock
from planlock.errors import DataError, LockError, PlanlockError
from planlock.workflow.validate import REFERENCE_DIRECTORY
from tests.detection.random_cases import draw_box_case
from tests.listing.helpers import assert_all_verified, requires_r, run_rscript, write_verification_inputs

FILES = {
    "cases.csv": "id,site\na,north\nb,north\nc,south\nd,south\n",
    "lesions.csv": "case,id,x,y,diameter\na,1,0,0,4\na,2,50,0,12\nb,1,0,0,12\n",
    # Two marks on a1, one beside a2, one below the threshold on b1, and one in c.
    "marks.csv": "case,x,y,score\na,1,0,0.9\na,0,1,0.8\na,56.5,0,0.7\nb,0,0,0.2\nc,0,0,0.5\n",
}
LESIONS = {"file": "lesions.csv", "id": "id", "case": "case"}
MARKS = {"file": "marks.csv", "case": "case", "score": "score"}
CENTRE = {"centre": ["x", "y"]}
BOX = {"box": ["x0", "y0", "z0", "x1", "y1", "z1"]}
PROTOCOL = {
    "format": 1,
    "study": {"id": "detection", "title": "Detection"},
    "data": {"file": "cases.csv", "id": "id"},
    "reference": {"lesions": LESIONS | CENTRE | {"diameter": "diameter"}},
    "matching": {"rule": "centre_within_radius"},
    "models": {"cad": {"marks": MARKS | CENTRE, "operating_point": {"threshold": 0.5}}},
    "endpoints": {
        "sensitivity": {"role": "primary", "metric": "lesion_sensitivity"},
        "rate": {"role": "primary", "metric": "false_positives_per_case"},
    },
}
MASK_SECTIONS = {
    "reference": {"lesions": {"mask": "truth"}},
    "matching": {"rule": "mask_overlap", "min_overlap": 0.3},
    "models": {"cad": {"marks": {"mask": "cad"}, "operating_point": {"threshold": 0.7}}},
}
READER_SECTIONS = {
    "data": {"file": "cases.csv", "cluster": "id", "reader": "reader"},
    "arms": {"column": "aid", "test": "yes", "control": "no"},
    "reference": {"lesions": LESIONS},
    "matching": None,
    "models": {
        "readers": {"marks": MARKS | {"lesion": "lesion"}},
        "cad": {"marks": MARKS | {"file": "cad.csv", "lesion": "lesion"}, "standalone": True},
    },
}
POOLED_LESION_SUBGROUP = {"table": "lesions", "column": "x", "cuts": [1], "pool": "random_effects"}


def write_study(directory, files=FILES, **sections):
    directory.mkdir(exist_ok=True)
    for name, text in (FILES | files).items():
        (directory / name).write_text(text)
    protocol = {key: value for key, value in (PROTOCOL | sections).items() if value is not None}
    (directory / "protocol.yaml").write_text(yaml.safe_dump(json.loads(json.dumps(protocol)), sort_keys=False))
    return directory / "protocol.yaml"


def run_study(directory, files=FILES, **sections):
    protocol = write_study(directory, files, **sections)
    planlock.lock(protocol)
    return planlock.run(protocol, directory / "out", report=False)


def get_estimates(results):
    return [finding.estimate for finding in results.endpoints.values()]


@pytest.mark.parametrize(("extra_marks", "rate"), [("ignore", 2 / 4), ("false_positive", 3 / 4)])
def test_a_second_mark_on_a_lesion_counts_as_the_plan_says(tmp_path, extra_marks, rate):
    results = run_study(tmp_path, matching={"rule": "centre_within_radius", "extra_marks": extra_marks})
    assert get_estimates(results) == pytest.approx([1 / 3, rate])


@pytest.mark.parametrize(
    ("metric", "hypothesis", "expected_method"),
    [
        ("lesion_sensitivity", {"type": "superiority"}, "adjusted_jackknife"),
        ("cpm", {"type": "superiority"}, "jackknife"),
        ("cpm", {"type": "non_inferiority", "margin": 0.05}, "adjusted_jackknife"),
        ("false_positives_per_case", {"type": "non_inferiority", "margin": 0.05}, "jackknife"),
    ],
)
def test_the_default_of_a_paired_comparison(tmp_path, metric, hypothesis, expected_method):
    models = PROTOCOL["models"] | {"old": {"marks": MARKS | CENTRE, "operating_point": {"threshold": 0.1}}}
    endpoint = {"role": "primary", "metric": metric, "model": "cad", "versus": "old", "hypothesis": hypothesis}
    assert run_study(tmp_path, models=models, endpoints={"gain": endpoint}).endpoints["gain"].method == expected_method


def test_the_order_of_no_table_changes_a_result(tmp_path):
    template = planlock.init(tmp_path / "template", template="nodule-detection")
    protocol = yaml.safe_load(template.read_text())
    endpoints = {name: {"metric": name, "model": "cad"} for name in ("lesion_sensitivity", "cpm", "wafroc")}
    endpoints["resampled"] = endpoints["cpm"] | {"interval": "bootstrap_percentile"}
    sections = protocol | {"endpoints": endpoints, "subgroups": None, "bootstrap": {"resamples": 1000}}
    findings = []
    for seed in range(2):
        files = {}
        for path in template.parent.glob("*.csv"):
            header, *lines = path.read_text().splitlines()
            files[path.name] = "\n".join([header, *np.random.default_rng(seed).permutation(lines)])
        results = run_study(tmp_path / str(seed), files, **sections)
        findings.append((results.endpoints, results.detection))
    assert findings[0] == findings[1]


def test_an_excluded_case_loses_its_lesions_and_marks(tmp_path):
    data = PROTOCOL["data"] | {"exclude": [{"reason": "Site", "where": {"site": ["closed"]}}]}
    files = {
        "cases.csv": FILES["cases.csv"].replace("b,north", "b,closed"),
        "marks.csv": FILES["marks.csv"] + "b,?,0,1",
    }
    assert get_estimates(run_study(tmp_path, files, data=data)) == pytest.approx([1 / 2, 2 / 3])


def test_a_lesion_subgroup_keeps_all_cases_and_ignores_other_lesions(tmp_path):
    endpoints = PROTOCOL["endpoints"] | {"afroc": {"metric": "afroc"}}
    size = {"table": "lesions", "column": "diameter", "cuts": [10], "endpoints": ["sensitivity", "afroc"]}
    levels = run_study(tmp_path, endpoints=endpoints, subgroups={"size": size}).subgroups["size"].levels
    assert [(level["sensitivity"].events, level["sensitivity"].n) for level in levels.values()] == [(1, 1), (0, 2)]
    # Against c and d: the small lesion is above both; of the large ones, b1 is above d and a2 ties with d.
    assert [level["afroc"].estimate for level in levels.values()] == pytest.approx([1, 1.5 / 4])


@pytest.mark.parametrize(
    ("name", "line", "message"),
    [
        ("marks.csv", "e,0,0,0.9", "is not in the column id of cases.csv"),
        ("lesions.csv", "A,3,0,0,4", "is not in the column id of cases.csv"),
        ("lesions.csv", "a,1,9,9,4", "is repeated within its case"),
        ("lesions.csv", "a,3,9,9,0", "is not above 0"),
        ("marks.csv", "d,0,,0.9", "is not a number"),
        ("marks.csv", "d,0,0,high", "is not a finite number"),
    ],
)
def test_a_bad_record_is_reported_with_its_file(tmp_path, name, line, message):
    with pytest.raises(DataError, match=f"(?s){name}.*{message}"):
        run_study(tmp_path, {name: FILES[name] + line})


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("b,1,yes,2,3", "is not a lesion of this case"),
        ("b,3,yes,,3", "is not in the column reader"),
        ("b,1,maybe,,3", "has no row with this reader and aid"),
    ],
)
def test_a_mark_needs_its_own_read_and_lesion(tmp_path, line, message):
    reads = [f"{case},{reader},{aid}" for case in "abcd" for reader in "12" for aid in ("yes", "no")]
    files = {
        "cases.csv": "\n".join(["id,reader,aid", *reads]),
        "marks.csv": f"case,reader,aid,lesion,score\na,1,yes,2,3\n{line}",
        "cad.csv": "case,lesion,score\na,1,3",
    }
    endpoints = {"gain": {"metric": "wafroc", "model": "readers", "between": "arms"}}
    with pytest.raises(DataError, match=message):
        run_study(tmp_path, files, **READER_SECTIONS, endpoints=endpoints)


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"matching": None}, "the marks need `lesion`"),
        ({"matching": {"rule": "box_iou"}}, "needs a threshold"),
        ({"reference": {"lesions": LESIONS | CENTRE}}, "the lesions need `diameter`"),
        ({"models": {"cad": {"marks": MARKS | {"centre": ["x", "y", "z"]}}}}, "that of the lesions lists 2"),
        ({"models": {"cad": {"marks": MARKS | CENTRE | {"file": "/data/marks.csv"}}}}, "An absolute path"),
        ({"data": {"file": "cases.csv", "independent": True}}, "No column names the cases"),
        ({"data": PROTOCOL["data"] | {"cluster": "site", "roll_up": "maximum"}}, "cannot be rolled up"),
        ({"data": PROTOCOL["data"] | {"weight": "site"}}, "weight"),
        ({"subgroups": {"size": {"table": "lesions", "column": "x", "cuts": [1]}}}, "`rate` does not count lesions"),
        ({"subgroups": {"size": POOLED_LESION_SUBGROUP}}, "pooling needs independent levels"),
        ({"endpoints": {"auc": {"metric": "auc"}}}, "cannot be computed from `cad`"),
        ({"endpoints": {"point": {"metric": "sensitivity_at_specificity", "target": 2}}}, "less than 1"),
    ],
)
def test_an_unsupported_plan_is_refused(tmp_path, sections, message):
    with pytest.raises(PlanlockError, match=message):
        planlock.check(write_study(tmp_path, **sections))


def test_components_of_masks_are_matched_and_a_missing_map_is_counted(tmp_path):
    masks = {name: np.zeros((8, 8), np.float32) for name in ("empty", "two", "marks")}
    masks["two"][:2, :2] = masks["two"][5:, 5:] = 1
    masks["marks"][:2, :1], masks["marks"][7, 7], masks["marks"][0, 7] = 0.7, 0.9, 0.1
    for name, voxels in masks.items():
        np.save(tmp_path / f"{name}.npy", voxels)
    files = {"cases.csv": "id,truth,cad\na,two.npy,marks.npy\nb,empty.npy,marks.npy\nc,two.npy,empty.npy\nd,two.npy,"}
    results = run_study(tmp_path, files, **MASK_SECTIONS, data=PROTOCOL["data"] | {"on_missing": "exclude"})
    assert get_estimates(results) == pytest.approx([1 / 4, 3 / 3])
    assert results.endpoints["rate"].n == 3


def test_child_tables_are_bound_audited_and_packaged(tmp_path):
    results = run_study(tmp_path)
    assert [file.role for file in results.data_files] == ["data", "lesions:lesions.csv", "marks:marks.csv"]
    planlock.report(tmp_path / "out")
    planlock.package(tmp_path / "out", tmp_path / "study.zip", data=tmp_path / "cases.csv")
    assert {"data/lesions.csv", "data/marks.csv"} <= set(zipfile.ZipFile(tmp_path / "study.zip").namelist())
    assert planlock.audit(tmp_path / "out", data=tmp_path / "cases.csv").passed
    (tmp_path / "marks.csv").write_text(FILES["marks.csv"].replace("0.2", "0.3"))
    assert not planlock.audit(tmp_path / "out", data=tmp_path / "cases.csv").passed
    with pytest.raises(LockError, match="is not the data"):
        planlock.run(tmp_path / "protocol.yaml", tmp_path / "again", report=False)


def test_the_tipping_point_of_a_perfect_model_is_the_number_of_failures_that_reaches_the_goal(tmp_path):
    cases = range(60)
    files = {
        "cases.csv": "id\n" + "\n".join(map(str, cases)),
        "lesions.csv": "case,id\n" + "\n".join(f"{case},1" for case in cases),
        "marks.csv": "case,lesion,score\n" + "\n".join(f"{case},1.0,1" for case in cases),
    }
    hypothesis = {"type": "superiority", "goal": 0.5, "estimate_must_reach": 0.9}
    endpoints = {"sensitivity": {"role": "primary", "metric": "lesion_sensitivity", "hypothesis": hypothesis}}
    sections = {"reference": {"lesions": LESIONS}, "models": {"cad": {"marks": MARKS | {"lesion": "lesion"}}}}
    results = run_study(tmp_path, files, **sections, matching=None, endpoints=endpoints)
    # 60 / 66 is above 0.9, and 60 / 67 is below it.
    assert results.endpoints["sensitivity"].diagnostics.tipping_point.subjects == 7


@requires_r
def test_verify_r_matches_crowded_boxes_itself(tmp_path):
    lines = {"cases.csv": ["id"], "lesions.csv": ["case,id,x0,y0,x1,y1"], "marks.csv": ["case,x0,y0,x1,y1,score"]}
    for case in range(60):
        lesions, marks, scores = draw_box_case(case)
        lines["cases.csv"].append(str(case))
        lines["lesions.csv"] += [",".join(map(str, [case, index, *box])) for index, box in enumerate(lesions.round())]
        lines["marks.csv"] += [",".join(map(str, [case, *mark])) for mark in np.c_[marks.round(), (2 * scores).round()]]
    box = {"box": ["x0", "y0", "x1", "y1"]}
    run_study(
        tmp_path,
        {name: "\n".join(table) for name, table in lines.items()},
        reference={"lesions": LESIONS | box},
        matching={"rule": "box_iou", "min_overlap": 0.3, "extra_marks": "false_positive"},
        models={"cad": {"marks": MARKS | box}},
        endpoints=PROTOCOL["endpoints"] | {"cpm": {"metric": "cpm"}},
    )
    assert_all_verified(run_rscript(write_verification_inputs(tmp_path / "out", tmp_path / "cases.csv")))


def test_lesions_can_be_one_of_several_references(tmp_path):
    keys = {"metric": "lesion_sensitivity", "model": "cad", "reference": "nodules"}
    sections = {
        "reference": None,
        "references": {"nodules": PROTOCOL["reference"], "cancer": {"column": "cancer", "positive": 1, "negative": 0}},
        "analysis_sets": {"early": {"exclude": [{"reason": "Late", "where": {"visit": ["late"]}}]}},
        "models": PROTOCOL["models"] | {"triage": {"score": "triage"}},
        "endpoints": {
            "auc": {"role": "primary", "metric": "auc", "model": "triage", "reference": "cancer"},
            "all": keys,
            "early": keys | {"analysis_set": "early"},
        },
        "subgroups": {"size": {"table": "lesions", "column": "diameter", "cuts": [10], "endpoints": ["all", "early"]}},
        "sample_size": {"lesions_per_case": 2, "subjects": 60},
    }
    files = {"cases.csv": "id,cancer,triage,visit\na,1,4,early\nb,1,2,late\nc,0,3,early\nd,0,1,early"}
    assert get_estimates(run_study(tmp_path, files, **sections)) == pytest.approx([3 / 4, 1 / 3, 1 / 2])
    assert planlock.rehearse(tmp_path / "protocol.yaml", tmp_path / "rehearsal", report=False).endpoints["early"].n


def test_a_rehearsal_never_opens_the_test_sets_child_tables(tmp_path):
    protocol = write_study(tmp_path)
    development = shutil.copy(tmp_path / "cases.csv", tmp_path / "development.csv")
    with pytest.raises(LockError, match="is part of the plan’s own test set"):
        planlock.rehearse(protocol, tmp_path / "out", data=development, report=False)


ASSUMED_ENDPOINTS = {
    "sensitivity": {"metric": "lesion_sensitivity", "model": "cad", "assume": {"value": 0.8}},
    "rate": {"metric": "false_positives_per_case", "model": "cad", "assume": {"value": 1.5}},
    "cpm": {"metric": "cpm", "model": "cad", "assume": {"value": 0.75}},
}


@pytest.mark.parametrize(
    "sections",
    [
        {"models": {"cad": PROTOCOL["models"]["cad"] | {"positive_when": "low"}}},
        {
            "reference": {"lesions": LESIONS | BOX | {"file": "../lesions.xlsx", "sheet": "nodules"}},
            "matching": {"rule": "box_iou", "min_overlap": 0.5},
            "models": {"cad": {"marks": MARKS | BOX, "operating_point": {"threshold": 3}}},
        },
        MASK_SECTIONS,
        READER_SECTIONS,
    ],
    ids=["centres", "boxes", "masks", "readers"],
)
def test_a_rehearsal_follows_the_assumptions(tmp_path, sections):
    size = {"prevalence": 0.5, "subjects": 400}
    protocol = write_study(tmp_path / "study", **sections, endpoints=ASSUMED_ENDPOINTS, sample_size=size)
    results = planlock.rehearse(protocol, tmp_path / "out", report=False)
    assert get_estimates(results) == pytest.approx([0.8, 1.5, 0.75], rel=0.13)


@requires_r
@pytest.mark.parametrize("name", ["marks", "reader-marks"])
def test_verify_r_recomputes_every_metric_and_comparison(tmp_path, name):
    shutil.copytree(REFERENCE_DIRECTORY / "detection", tmp_path, dirs_exist_ok=True)
    protocol = yaml.safe_load((tmp_path / f"{name}.yaml").read_text())
    comparison = {"between": "arms"} if "arms" in protocol else {"versus": "b"}
    metrics = ["lesion_sensitivity", "false_positives_per_case", "cpm", "afroc"]
    model = {"model": next(iter(protocol["models"]))}
    one_arm = {"where": {"arm": ["test"]}} if "arms" in protocol else {}
    endpoints = {metric: {"metric": metric} | model | one_arm for metric in metrics}
    endpoints |= {f"{metric}_gain": {"metric": metric} | model | comparison for metric in metrics}
    for scale, margin in {"difference": 0.05, "ratio": 0.9}.items():
        claim = {"role": "primary", "scale": scale, "hypothesis": {"type": "non_inferiority", "margin": margin}}
        endpoints |= {f"{metric}_{scale}": endpoints[f"{metric}_gain"] | claim for metric in ("cpm", "afroc")}
    run_study(
        tmp_path,
        {"lesions.csv": (tmp_path / "lesions.csv").read_text()},
        **protocol | {"endpoints": endpoints, "matching": None},
    )
    assert_all_verified(run_rscript(write_verification_inputs(tmp_path / "out", tmp_path / protocol["data"]["file"])))
