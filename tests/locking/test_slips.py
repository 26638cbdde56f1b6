"""Ordinary user errors with a study's directories and attestations."""

import shutil

import pytest

import planlock
from planlock.reporting.sections import sample_size
from tests.locking.signing_keys import run_shell
from tests.studies import Study


def test_renaming_a_draft_does_not_make_its_data_unseen(study):
    copy = shutil.copy(study.data, study.directory / "copy.csv")
    planlock.rehearse(study.protocol, study.directory / "rehearsal", data=copy, report=False)
    study.protocol = study.protocol.rename(study.directory / "final.yaml")
    assert study.lock_and_run().evidence.already_seen
    assert planlock.audit(study.output_directory, data=study.data).passed


def test_a_check_starts_no_second_log_for_a_renamed_protocol(study):
    planlock.lock(study.protocol)
    with pytest.raises(planlock.LockError, match="renamed"):
        planlock.check(study.protocol.rename(study.directory / "final.yaml"), data=study.data)
    assert not (study.directory / "final.lock").exists()


def test_report_renders_no_edited_results_and_replaces_no_edited_document(study):
    study.lock_and_run(report=True)
    for name in ("results.json", "report.html"):
        content = (study.output_directory / name).read_bytes()
        (study.output_directory / name).write_bytes(content + b" ")
        with pytest.raises(planlock.UsageError, match=f"{name} has changed"):
            planlock.report(study.output_directory)
        assert (study.output_directory / name).read_bytes() == content + b" "
        (study.output_directory / name).write_bytes(content)


@pytest.mark.parametrize("arguments", [("status", "."), ("amend", "study.yaml", "--reason", b"caf\xe9")])
def test_a_wrong_argument_gives_no_traceback(study, arguments):
    planlock.lock(study.protocol)
    study.edit_protocol("goal: 0.7", "goal: 0.6")
    process = study.run_command(*arguments)
    assert process.returncode in (2, 3)
    assert "Traceback" not in process.stderr


def test_what_an_auditor_brings_in_the_wrong_form_fails_no_study(study, signing_keys):
    digest = planlock.lock(study.protocol).sha256
    planlock.sign(study.protocol, role="statistician", **signing_keys.get_signer_options("statistician"))
    planlock.run(study.protocol, study.output_directory, report=False)
    (signers := study.directory / "signers").write_text(signing_keys.signers.read_text(), encoding="utf-16")
    assert planlock.audit(study.output_directory, data=study.data, signers=signers).level_confirmed == "signed"
    (root := study.directory / "root.cer").write_bytes(
        run_shell("openssl x509 -in root.pem -outform DER", signing_keys.directory)
    )
    for options, expected_message in (({"roots": root}, "PEM"), ({"digest": digest[:12]}, "64")):
        with pytest.raises(planlock.UsageError, match=expected_message):
            planlock.audit(study.output_directory, data=study.data, **options)


def test_a_name_that_no_auditor_could_list_is_refused(study, signing_keys):
    planlock.lock(study.protocol)
    with pytest.raises(planlock.UsageError, match="comma"):
        planlock.sign(study.protocol, role="lead", key=signing_keys.directory / "statistician", signer="Lead, MD")


def test_a_signature_survives_converted_line_endings(study, signing_keys, tmp_path_factory):
    planlock.lock(study.protocol)
    copy = Study(shutil.copytree(study.directory, tmp_path_factory.mktemp("signer") / "study"))
    planlock.sign(copy.protocol, role="statistician", **signing_keys.get_signer_options("statistician"))
    for path in (files := sorted(copy.lock.glob("attestations/*"))):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert planlock.sign(study.protocol, attach=files[0]).by == "statistician"


def test_a_request_is_not_taken_for_its_reply(study):
    planlock.lock(study.protocol)
    with pytest.raises(planlock.UsageError, match="no time-stamp reply"):
        planlock.stamp(study.protocol, reply=planlock.stamp(study.protocol))


def test_sizes_and_plans_from_after_the_results_say_so(study):
    study.lock_and_run()
    study.edit_protocol("goal: 0.7", "goal: 0.6")
    planlock.amend(study.protocol, reason="Advice")
    results = planlock.run(study.protocol, study.directory / "again", report=False)
    assert "amended after the test set was opened" in str(list(sample_size.build_achieved_size(results)))
    planlock.plan(study.protocol, out=study.directory / "plan")
    assert "not a pre-specified plan" in (study.directory / "plan" / "plan.html").read_text(encoding="utf-8")
