import hashlib

import pytest

import planlock
from planlock.locking.log import LogEntry, append_log_entry
from planlock.reporting.sections.outcome import collect_notices, describe_outcome
from tests.studies import FDA_TABLE, build_csv


def run_and_audit(study, **options):
    study.output_directory = study.directory / "again"
    results = planlock.run(study.protocol, study.output_directory, report=False, **options)
    assert planlock.audit(study.output_directory, data=study.data).differences == []
    return results


def amend_protocol(study, old, new):
    study.edit_protocol(old, new)
    planlock.amend(study.protocol, reason="Second thoughts")


def lock_and_abort_run(study):
    """Log a run that opened the test set and gave no results, as 0.1.0 did for a file that it could not read."""
    append_log_entry(study.lock, LogEntry(event="run_started", plan_sha256=planlock.lock(study.protocol).sha256))
    append_log_entry(study.lock, LogEntry(event="data_opened", data_sha256=hashlib.sha256(b"").hexdigest()))
    append_log_entry(study.lock, LogEntry(event="run_aborted", reason="DataError"))


def get_verdicts(findings):
    return [findings.endpoints[name].verdict for name in ("se", "sp")]


def test_an_amendment_before_opening_is_not_post_hoc(study):
    planlock.lock(study.protocol)
    with pytest.raises(planlock.DataError):
        planlock.run(study.protocol, study.output_directory, data=study.directory / "absent.csv")
    amend_protocol(study, "goal: 0.7", "goal: 0.6")
    results = run_and_audit(study)
    assert (results.success, results.post_hoc) == (True, None)
    assert [tuple(dict(change).values()) for change in results.evidence.versions[1].changes] == [
        ("endpoints.se.hypothesis.goal", 0.7, 0.6)
    ]


@pytest.mark.parametrize("aborted", [False, True])
def test_a_goal_lowered_after_opening_is_never_met(study, aborted):
    # The lower Wilson limit of 44/51 is 0.743.
    study.edit_protocol("goal: 0.7", "goal: 0.8")
    if aborted:
        lock_and_abort_run(study)
    else:
        study.lock_and_run()
    amend_protocol(study, "goal: 0.8", "goal: 0.7")
    results = run_and_audit(study)
    assert (results.success, results.post_hoc.endpoints) == (False, ("se",))
    assert get_verdicts(results) == ["post_hoc_met", "met"]
    assert get_verdicts(results.post_hoc.original.findings) == ["not_met", "met"]
    assert not any(finding.supports_claim for finding in results.endpoints.values())
    assert describe_outcome(results).startswith("Under its original plan, the study did not meet")


@pytest.mark.parametrize(
    ("other_edit", "is_administrative"),
    [
        (("title: A", "title: The"), True),
        (("goal: 0.7", "goal: 0.6"), False),
        (("threshold: 0.5", "threshold: 0.6"), False),
        (("  id: id\n", "  id: id\n  exclude: [{reason: Odd, where: {score: ['0.8']}}]\n"), False),
        (("- 1\n  negative:\n  - 0", "- 0\n  negative:\n  - 1"), False),
    ],
)
def test_a_misspelt_column_may_be_corrected_before_any_result_but_nothing_else(study, other_edit, is_administrative):
    study.edit_protocol("column: truth", "column: turth")
    lock_and_abort_run(study)
    study.edit_protocol(*other_edit)
    amend_protocol(study, "column: turth", "column: truth")
    results = run_and_audit(study)
    assert (results.success, results.post_hoc is None, "met" in get_verdicts(results)) == (is_administrative,) * 3
    assert ("Amended before any result." in collect_notices(results)) == is_administrative


def test_a_new_title_changes_no_analysis(study):
    study.lock_and_run()
    amend_protocol(study, "A synthetic study", "Another title")
    results = run_and_audit(study)
    assert (results.success, results.post_hoc.endpoints, get_verdicts(results)) == (True, (), ["met", "met"])


def test_corrected_data_can_overturn_a_success(study):
    study.lock_and_run()
    study.data.rename(first := study.directory / "first.csv")
    study.data.write_text(build_csv("truth,score", {"1,0.9": 30, "1,0.2": 21, "0,0.8": 1, "0,0.1": 168}))
    results = run_and_audit(study, new_data="Labels corrected")
    assert (results.success, results.post_hoc.original.findings.success) == (False, True)
    assert get_verdicts(results)[0] == "post_hoc_not_met"
    for data, status in ((None, "not_checked"), (first, "passed"), (study.data, "failed")):
        checks = planlock.audit(study.output_directory, data=study.data, original_data=data).checks
        assert next(check.status for check in checks if check.name == "Original analysis") == status


def test_data_rehearsed_before_the_lock_leave_nothing_pre_specified(study):
    append_log_entry(
        study.lock, LogEntry(event="rehearsed", data_sha256=hashlib.sha256(FDA_TABLE.encode()).hexdigest())
    )
    planlock.lock(study.protocol)
    results = run_and_audit(study)
    assert (results.success, results.evidence.already_seen) == (False, True)
    assert get_verdicts(results) == ["post_hoc_met"] * 2
