import json
import random
import zipfile

import pytest

import planlock
from tests.listing.helpers import (
    assert_all_verified,
    requires_r,
    run_rscript,
    run_verify_script,
    write_verification_inputs,
)

pytestmark = requires_r


def replace_text(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def build_random_csv():
    generator = random.Random(17)
    lines = ["patient,truth,score,other,site"]
    for index in range(150):
        truth = generator.random() < 0.4
        score, other = (f"{generator.betavariate(2 + 2 * truth, 4 - 2 * truth):.2f}" for _ in range(2))
        cells = [generator.choices([cell, ""], [15, 1])[0] for cell in (int(truth), score, other)]
        lines.append(",".join(map(str, [index // 2, *cells, generator.choice("ab")])))
    return "\n".join(lines)


@pytest.fixture
def review_directory(study):
    study.lock_and_run()
    return write_verification_inputs(study.output_directory, study.data)


def test_doctored_results_are_reported(review_directory):
    path = review_directory / "output" / "results.json"
    results = json.loads(path.read_bytes())
    results["endpoints"]["se"]["lower"] += 1e-5
    results["endpoints"]["auc"]["estimate"] += 1e-5
    path.write_text(json.dumps(results), encoding="utf-8")
    verification = run_rscript(review_directory)
    assert verification.statuses == {"se": "DIFFERENT", "sp": "VERIFIED", "auc": "DIFFERENT"}
    assert verification.exit_status == 1


def test_a_coded_value_must_match_the_cell_of_the_data_file(review_directory):
    replace_text(review_directory / "listing.csv", "subject-00002,1,", "subject-00002,0,")
    verification = run_rscript(review_directory)
    assert verification.exit_status == 1
    assert "reference contradicts the data file's cell, first in record 3" in verification.output


def test_an_endpoint_without_its_package_or_method_is_not_called_verified(review_directory):
    replace_text(review_directory / "verify.R", 'require_package("pROC")', 'require_package("absentPackage")')
    replace_text(review_directory / "verify.R", 'define_method("wilson"', 'define_method("other"')
    verification = run_rscript(review_directory)
    assert verification.statuses == {"se": "ESTIMATE ONLY", "sp": "ESTIMATE ONLY", "auc": "NOT COVERED"}
    assert "absentPackage is not installed" in verification.output
    assert "VERIFIED" not in verification.output


def test_another_file_is_an_error_and_no_difference(review_directory):
    verification = run_rscript(review_directory, "../data.csv")
    assert (verification.exit_status, verification.statuses) == (2, {})


def test_the_users_text_stays_out_of_the_script(study, monkeypatch):
    monkeypatch.setattr("planlock.workflow.package._render_plan", lambda *_: b"plan")
    name = '"); quit(status = 7) #;=灵敏度'
    arms = {"column": "site", "test": "=a", "control": "＋b"}  # noqa: RUF001
    study.write_files(
        build_random_csv().replace(",a", ",=a").replace(",b", f",{arms['control']}"),
        data={"file": "data.csv", "independent": True, "on_missing": "exclude"},
        models={name: {"score": "score", "operating_point": {"threshold": 0.5}}},
        arms=arms,
        endpoints={name: {"metric": "sensitivity", "between": "arms"}},
    ).lock_and_run()
    archive = planlock.package(study.output_directory, study.directory / "study.zip")
    with zipfile.ZipFile(archive) as package:
        package.extractall(directory := study.directory / "package")
    planlock.listing(archive, directory / "listing.csv", data=study.data)
    assert "status = 7" not in (directory / "verify.R").read_text(encoding="utf-8")
    assert_all_verified(run_rscript(directory, environment={"LC_ALL": "C"}))


def test_imputation_roll_up_views_and_the_bootstrap_are_recomputed(study):
    equivalence = {"role": "primary", "hypothesis": {"type": "equivalence", "margin": 0.3}}
    endpoints = {
        "equivalence": {"metric": "sensitivity", "versus": "other", **equivalence},
        "maximum": {"metric": "specificity", "roll_up": "any_positive"},
        "mean": {"metric": "auc", "roll_up": "mean", "on_missing": "exclude"},
        "low": {"metric": "auc", "model": "other", "roll_up": "maximum"},
        "in_set": {"metric": "accuracy", "analysis_set": "site_a", "reference": "reversed"},
        "percentile": {"metric": "brier", "interval": "bootstrap_percentile"},
        "studentised": {"metric": "log_loss", "on_missing": "exclude", "interval": "bootstrap_t"},
        "bca": {"metric": "accuracy", "versus": "other", "interval": "bootstrap_bca"},
    }
    study.write_files(
        build_random_csv(),
        data={"file": "data.csv", "cluster": "patient", "on_missing": "worst_case"},
        reference=None,
        references={
            "truth": {"column": "truth", "positive": [1], "negative": [0]},
            "reversed": {"column": "truth", "positive": [0], "negative": [1]},
        },
        analysis_sets={"site_a": {"exclude": [{"reason": "Site b", "where": {"site": ["b"]}}]}},
        models={
            "ai": {"probability": "score", "operating_point": {"threshold": 0.5}},
            "other": {"score": "other", "positive_when": "low", "operating_point": {"threshold": 0.5}},
        },
        endpoints={name: {"model": "ai", "reference": "truth"} | keys for name, keys in endpoints.items()},
    ).lock_and_run()
    verification = run_verify_script(study)
    assert_all_verified(verification)
    assert verification.statuses["bca"] == verification.statuses["percentile"] == "MONTE CARLO"


def test_a_listing_without_its_records_fails(review_directory):
    path = review_directory / "listing.csv"
    path.write_bytes(path.read_bytes().splitlines(keepends=True)[0])
    verification = run_rscript(review_directory)
    assert verification.exit_status == 1
    assert "The listing has 0 records. The study read 220" in verification.output
