import json
import shutil

import pytest

import planlock
from planlock.analysis.execute import execute_plan
from planlock.locking.log import LogEntry, append_log_entry
from planlock.reporting.audit_page import format_audit_headline


def get_statuses(audit):
    return {check.name: check.status for check in audit.checks}


def edit_results(study, alter_results):
    path = study.output_directory / "results.json"
    results = json.loads(path.read_text())
    alter_results(results)
    path.write_text(json.dumps(results))


def test_an_unmodified_output_directory_passes(study):
    results = study.lock_and_run()
    audit = planlock.audit(study.output_directory, data=study.data, digest=results.plan_sha256.upper())
    assert audit.passed
    assert get_statuses(audit)["Signatures"] == "not_applicable"
    assert not planlock.audit(study.output_directory, data=study.data, digest="0" * 64).passed


def test_every_difference_is_listed(study):
    def alter_results(results):
        results["endpoints"]["se"]["lower"] += 1e-6
        results["flow"]["read"] += 1
        del results["endpoints"]["se"]["events"]

    study.lock_and_run()
    edit_results(study, alter_results)
    actual = "\n".join(planlock.audit(study.output_directory, data=study.data).differences)
    assert "endpoints.se.lower" in actual
    assert "flow.read: stored 221, recomputed 220" in actual
    assert "endpoints.se.events: stored nothing, recomputed 44" in actual


def test_a_false_original_verdict_is_caught_although_every_digest_matches(study, monkeypatch):
    study.edit_protocol("goal: 0.7", "goal: 0.8")
    with monkeypatch.context() as patch:
        patch.setattr(
            "planlock.workflow.run.execute_plan",
            lambda *arguments: execute_plan(*arguments).model_copy(update={"success": True}),
        )
        study.lock_and_run()
    study.edit_protocol("goal: 0.8", "goal: 0.7")
    planlock.amend(study.protocol, reason="A lower goal")
    planlock.run(study.protocol, study.directory / "rerun", report=False)
    actual = planlock.audit(study.directory / "rerun", data=study.data).differences
    assert actual == ["original analysis, success: stored True, recomputed False"]


def test_a_rehearsal_never_passes(study):
    rehearsal = study.lock_and_run().model_copy(update={"rehearsal": "development", "evidence": None})
    (study.output_directory / "results.json").write_bytes(rehearsal.to_bytes())
    assert "rehearsal" in planlock.audit(study.output_directory, data=study.data).differences[0]


@pytest.mark.parametrize("is_opened", [False, True])
def test_the_registered_digest_passes_after_an_administrative_amendment(study, is_opened):
    study.edit_protocol("column: truth", "column: truht")
    digest = planlock.lock(study.protocol).sha256
    if is_opened:
        append_log_entry(study.lock, LogEntry(event="data_opened"))
    study.edit_protocol("truht", "truth")
    planlock.amend(study.protocol, reason="A misspelt column")
    planlock.run(study.protocol, study.output_directory, report=False)
    audit = planlock.audit(study.output_directory, data=study.data, digest=digest)
    assert audit.differences == []
    assert audit.checks[2].details[0].endswith("of: reference.column.")


def test_the_registered_digest_fails_after_a_changed_goal(study):
    digest = planlock.lock(study.protocol).sha256
    study.edit_protocol("goal: 0.7", "goal: 0.6")
    planlock.amend(study.protocol, reason="A lower goal")
    planlock.run(study.protocol, study.output_directory, report=False)
    assert "amended before the run" in planlock.audit(study.output_directory, digest=digest).differences[0]


def test_a_copy_without_dotfiles_and_with_zone_identifiers_passes(study):
    study.lock_and_run()
    copy = shutil.copytree(study.output_directory, study.directory / "copy", ignore=shutil.ignore_patterns(".*"))
    for name in ("results.json", "lock/log.jsonl"):
        (copy / f"{name}:Zone.Identifier").write_text("[ZoneTransfer]\r\nZoneId=3\r\n")
    assert planlock.audit(copy, data=study.data).differences == []


def test_without_data_the_audit_verifies_the_record_and_says_that_it_is_incomplete(study):
    study.lock_and_run()
    audit = planlock.audit(study.output_directory)
    assert (audit.passed, audit.results_recomputed) == (True, False)
    assert "incomplete" in format_audit_headline(audit)
    edit_results(study, lambda results: results.update(success=True))
    assert get_statuses(planlock.audit(study.output_directory))["Lock and log"] == "failed"


def test_report_refuses_edited_results_without_a_manifest(study):
    study.lock_and_run()
    edit_results(study, lambda results: results.update(success=True))
    (study.output_directory / "SHA256SUMS").unlink()
    with pytest.raises(planlock.UsageError, match=r"has changed since it was written.*lock/log.jsonl"):
        planlock.report(study.output_directory)
    shutil.rmtree(study.output_directory / "lock")
    with pytest.raises(planlock.UsageError, match="cannot be verified"):
        planlock.report(study.output_directory)


def test_report_replaces_only_its_own_unedited_files(study, monkeypatch):
    documents = {"report.html": b"first", "report.pdf": b"first"}
    monkeypatch.setattr("planlock.workflow.report.render_report", lambda *_: documents.items())
    study.lock_and_run()
    pdf = study.output_directory / "report.pdf"
    pdf.write_text("user content")
    with pytest.raises(planlock.UsageError, match=r"report\.pdf is not listed"):
        planlock.report(study.output_directory)
    notes = pdf.rename(pdf.with_name("notes.pdf"))
    planlock.report(study.output_directory)
    documents["report.pdf"] = b"second"
    planlock.report(study.output_directory)
    assert (pdf.read_text(), notes.read_text()) == ("second", "user content")
    pdf.write_text("annotated")
    with pytest.raises(planlock.UsageError, match=r"report\.pdf has changed"):
        planlock.report(study.output_directory)
