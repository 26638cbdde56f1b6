"""A run on data that a rehearsal or another lock's run analysed before is reported as made on data already seen."""

import os
import shutil

import numpy as np
import pytest

import planlock
from planlock.provenance.fingerprints import Fingerprint, has_majority_overlap
from planlock.reporting.audit_page import format_audit_conclusions
from planlock.reporting.study_report import build_study_report
from tests.studies import FDA_TABLE, Study, build_csv


def generate_rows(seed, row_count=200):
    """Return (id, truth, score) rows. Every seed uses the same identifiers."""
    generator = np.random.default_rng(seed)
    truth = (generator.random(row_count) < 0.4).astype(int)
    scores = np.round(0.2 + 0.6 * truth + generator.normal(0, 0.1, row_count), 6)
    return [(f"P{index:04}", truth[index], scores[index]) for index in range(row_count)]


def format_csv(rows):
    return "id,truth,score\n" + "".join(f"{identifier},{truth},{score}\n" for identifier, truth, score in rows)


def rehearse_on(study, csv):
    path = study.directory / "development.csv"
    path.write_text(csv, newline="")
    planlock.rehearse(study.protocol, study.directory / "rehearsal", data=path, report=False)
    path.unlink()


def run_and_audit(study, name="again"):
    results = planlock.run(study.protocol, study.directory / name, report=False)
    assert planlock.audit(study.directory / name, data=study.data).differences == []
    return results.evidence.already_seen, results.success


def create_sibling(study):
    sibling = Study(study.directory)

    sibling.protocol = study.directory / "sibling.yaml"
    shutil.copy(study.protocol, sibling.protocol)
    sibling.edit_protocol("id: demo", "id: sibling")
    return sibling


ROWS = generate_rows(1)
SAME_SUBJECTS = {
    "CRLF": format_csv(ROWS).replace("\n", "\r\n"),
    "reversed and in lower case": format_csv(ROWS[::-1]).lower(),
    "60% of them": format_csv(ROWS[:120]),
    "among others": format_csv(ROWS + generate_rows(2, 900)[200:]),
    "another model": format_csv((*row[:2], other[2]) for row, other in zip(ROWS, generate_rows(2), strict=True)),
    "other identifiers": format_csv(ROWS).replace("P0", "Q"),
}


@pytest.mark.parametrize("name", SAME_SUBJECTS)
def test_a_rehearsal_on_the_same_subjects_leaves_nothing_pre_specified(study, name):
    study.write_files(format_csv(ROWS))
    rehearse_on(study, SAME_SUBJECTS[name])
    planlock.lock(study.protocol)
    assert run_and_audit(study) == (True, False)
    assert "p00" not in (study.lock / "log.jsonl").read_text().lower()


@pytest.mark.parametrize(
    ("test_csv", "development_csv"),
    [
        (format_csv(ROWS), format_csv(generate_rows(2))),
        (FDA_TABLE, build_csv("truth,score", {"1,0.9": 43, "1,0.2": 8, "0,0.8": 1, "0,0.1": 168})),
    ],
    ids=["random", "sorted"],
)
def test_other_subjects_with_the_same_identifiers_are_unseen(study, test_csv, development_csv):
    study.write_files(test_csv)
    rehearse_on(study, development_csv)
    planlock.lock(study.protocol)
    assert run_and_audit(study) == (False, True)


def test_reordered_rows_without_identifiers_are_recognised(study):
    study.write_files(data={"file": "data.csv", "independent": True})
    header, *lines = FDA_TABLE.splitlines(keepends=True)
    rehearse_on(study, "".join([header, *lines[::-1]]))
    planlock.lock(study.protocol)
    assert run_and_audit(study) == (True, False)


def test_independent_samples_never_match():
    generator = np.random.default_rng(0)

    def draw_fingerprint(count, level_count, error_rate, layout):
        truth = {
            "random": generator.random(count) < 0.3,
            "sorted": np.arange(count) < count / 2,
            "alternating": np.arange(count) % 2 == 0,
        }[layout]
        output = (truth ^ (generator.random(count) < error_rate)) * level_count
        columns = np.array([truth, output + generator.integers(level_count, size=count)], np.uint32)
        return Fingerprint(np.arange(count, dtype=np.uint32), columns)

    for _ in range(600):
        options = (
            generator.choice([100, 300, 2000]),
            generator.choice([1, 50, 500, 10**6]),
            generator.choice([0.05, 0.2]),
            generator.choice(["random", "sorted", "alternating"]),
        )
        assert not has_majority_overlap(draw_fingerprint(*options), draw_fingerprint(*options)), options


@pytest.mark.parametrize(("goal", "expected_success"), [("0.6", False), ("0.7", True)])
def test_locking_again_after_deleting_the_lock_keeps_only_the_same_plan_pre_specified(study, goal, expected_success):
    study.lock_and_run()
    shutil.rmtree(study.lock)
    study.edit_protocol("goal: 0.7", f"goal: {goal}")
    planlock.lock(study.protocol)
    shutil.rmtree(study.output_directory)
    assert run_and_audit(study) == (True, expected_success)


def test_the_same_plan_on_trimmed_data_is_not_pre_specified(study):
    study.lock_and_run()
    shutil.rmtree(study.lock)
    study.data.write_text(FDA_TABLE.replace("subject-00050,1,0.2\n", ""))
    planlock.lock(study.protocol)
    assert run_and_audit(study) == (True, False)


def test_a_rehearsal_is_found_by_its_output_directory(study):
    rehearse_on(study, FDA_TABLE)
    shutil.rmtree(study.lock)
    planlock.lock(study.protocol)
    assert run_and_audit(study) == (True, False)


def test_an_amendment_after_restoring_the_whole_lock_is_post_hoc(study, tmp_path_factory):
    planlock.lock(study.protocol)
    backup = shutil.copytree(study.lock, tmp_path_factory.mktemp("backup") / "study.lock")
    planlock.run(study.protocol, study.output_directory, report=False)
    shutil.rmtree(study.lock)
    shutil.copytree(backup, study.lock)
    study.edit_protocol("goal: 0.7", "goal: 0.6")
    planlock.amend(study.protocol, reason="Advice")
    results = planlock.run(study.protocol, study.directory / "again", report=False)
    assert (results.endpoints["se"].verdict, results.post_hoc.original.version) == ("post_hoc_met", 1)


@pytest.mark.parametrize("is_locked_first", [False, True])
def test_a_sibling_is_pre_specified_only_if_locked_before_the_first_run(study, is_locked_first):
    sibling = create_sibling(study)
    if is_locked_first:
        planlock.lock(sibling.protocol)
    study.lock_and_run()
    if not is_locked_first:
        planlock.lock(sibling.protocol)
    assert run_and_audit(sibling, "sibling-out") == (True, is_locked_first)
    # Neither its own output directory nor the sibling's later run counts against the first study.
    assert run_and_audit(study) == (False, True)


def test_an_unwritable_state_directory_stops_no_run(study, monkeypatch, caplog):
    # No user, not even root, can create a directory inside a file.
    monkeypatch.setenv("HOME", str(study.data))
    monkeypatch.delenv("XDG_STATE_HOME", raising=False)
    monkeypatch.setenv("PLANLOCK_STATE_DIRECTORY", "" if os.name == "posix" else str(study.data))
    rehearse_on(study, FDA_TABLE.replace("\n", "\r\n"))
    planlock.lock(study.protocol)
    assert run_and_audit(study) == (True, False)
    assert "Set PLANLOCK_STATE_DIRECTORY to a writable" in caplog.text


@pytest.mark.parametrize("is_rehearsed", [False, True])
def test_the_report_and_the_audit_state_that_the_data_were_already_seen(study, is_rehearsed):
    if is_rehearsed:
        rehearse_on(study, FDA_TABLE)
    results = study.lock_and_run()
    first_page = repr(build_study_report(results, {}).front)
    assert ("Already seen." in first_page) == is_rehearsed
    assert ("A rehearsal or an earlier run had analysed these data" in first_page) == is_rehearsed
    conclusions = format_audit_conclusions(planlock.audit(study.output_directory, data=study.data))
    assert ("The analysis was made on data already seen." in conclusions) == is_rehearsed


def test_an_archive_beside_the_protocol_is_evidence_of_an_earlier_run(study):
    study.edit_protocol("goal: 0.95", "goal: 0.99")
    assert study.lock_and_run().success is False
    shutil.make_archive(study.directory / "submission", "zip", study.directory, "out")
    (study.directory / "damaged.zip").write_bytes(b"PK")
    shutil.rmtree(study.lock)
    shutil.rmtree(study.output_directory)
    study.edit_protocol("goal: 0.99", "goal: 0.95")
    planlock.lock(study.protocol)
    assert run_and_audit(study) == (True, False)
