import hashlib
import os
import shutil
from datetime import UTC, datetime, timedelta

import pytest

import planlock
from planlock.locking import signatures, time_stamps
from planlock.locking.external_tools import RejectedError
from planlock.reporting.audit_page import format_audit_headline
from tests.locking.signing_keys import run_shell
from tests.studies import DEFAULT_SECTIONS, FDA_TABLE, Study


def get_level_and_standings(study):
    evidence = planlock.status(study.protocol).evidence
    return evidence.level, [attestation.standing for attestation in evidence.attestations]


def test_each_attestation_raises_the_level_and_the_auditor_confirms_it(study, signing_keys):
    digest = planlock.lock(study.protocol).sha256
    planlock.register(study.protocol, registry="OSF", identifier="example")
    assert get_level_and_standings(study) == ("self_attested", ["recorded"])
    planlock.sign(study.protocol, role="statistician", **signing_keys.get_signer_options("statistician"))
    assert get_level_and_standings(study)[0] == "signed"
    with signing_keys.start_authority() as (url, received):
        planlock.stamp(study.protocol, url=url)
    assert bytes.fromhex(digest) in received[0]
    assert len(received[0]) < 64
    assert get_level_and_standings(study)[0] == "time_stamped"
    planlock.release(study.protocol, **signing_keys.get_signer_options("custodian"))
    assert planlock.run(study.protocol, study.output_directory, report=False).evidence.level == "released"

    def get_confirmed_level(**trust_files):
        return planlock.audit(study.output_directory, data=study.data, **trust_files).level_confirmed

    assert get_confirmed_level() == "self_attested"
    assert get_confirmed_level(roots=signing_keys.roots) == "time_stamped"
    assert get_confirmed_level(roots=signing_keys.roots, signers=signing_keys.signers) == "released"
    assert get_confirmed_level(roots=signing_keys.directory / "other.pem") is None
    written = b"".join(path.read_bytes() for path in study.output_directory.rglob("*") if path.is_file())
    assert b"subject-0" not in written
    assert str(study.directory.parent).encode() not in written


def test_a_name_must_belong_to_its_key(study, signing_keys):
    planlock.lock(study.protocol)
    planlock.sign(study.protocol, role="statistician", key=signing_keys.directory / "custodian", signer="statistician")
    planlock.run(study.protocol, study.output_directory, report=False)
    assert not planlock.audit(study.output_directory, data=study.data, signers=signing_keys.signers).passed


def test_late_and_superseded_attestations_raise_nothing(study, signing_keys):
    planlock.lock(study.protocol)
    request = planlock.stamp(study.protocol)
    reply = study.directory / "reply.tsr"
    reply.write_bytes(signing_keys.create_reply(request.read_bytes()))
    planlock.stamp(study.protocol, reply=reply)
    study.edit_protocol("goal: 0.7", "goal: 0.6")
    planlock.amend(study.protocol, reason="Advice")
    with pytest.raises(planlock.UsageError, match="another digest"):
        planlock.stamp(study.protocol, reply=reply)
    planlock.run(study.protocol, study.output_directory, report=False)
    planlock.sign(study.protocol, role="statistician", **signing_keys.get_signer_options("statistician"))
    assert get_level_and_standings(study) == ("self_attested", ["earlier_version", "late"])


def test_a_named_custodian_must_release_these_data_for_this_plan(study, signing_keys):
    study.write_files(evidence={"custodian_key": signing_keys.read_public_key("custodian")})
    with pytest.raises(planlock.LockError, match="not released"):
        study.lock_and_run()
    assert planlock.status(study.protocol).evidence.opened_at is None
    with pytest.raises(planlock.LockError, match="custodian's key"):
        planlock.release(study.protocol, **signing_keys.get_signer_options("stranger"))
    custodian_copy = Study(shutil.copytree(study.directory, study.directory.with_name(f"{study.directory.name}-copy")))
    planlock.release(custodian_copy.protocol, **signing_keys.get_signer_options("custodian"))
    planlock.release(study.protocol, attach=next(custodian_copy.lock.glob("attestations/*.json")))
    study.data.write_text(FDA_TABLE + "x,1,0.5\n")
    with pytest.raises(planlock.LockError, match="custodian released"):
        planlock.run(study.protocol, study.output_directory)
    assert (
        planlock.run(study.protocol, study.output_directory, data=custodian_copy.data, report=False).evidence.level
        == "released"
    )


def test_a_second_release_does_not_show_that_an_amendment_came_first(study, signing_keys):
    planlock.lock(study.protocol)
    planlock.release(study.protocol, **signing_keys.get_signer_options("custodian"))
    study.edit_protocol("goal: 0.7", "goal: 0.6")
    planlock.amend(study.protocol, reason="Advice")
    planlock.release(study.protocol, **signing_keys.get_signer_options("custodian"))
    assert get_level_and_standings(study) == ("self_attested", ["earlier_version", "late"])


def test_a_subject_from_development_is_refused_and_dropping_the_guard_does_not_bypass_it(study):
    (study.directory / "train.csv").write_text("id\nother\nsubject-00003\n")
    study.write_files(evidence={"development": {"file": "train.csv"}})
    with pytest.raises(planlock.DataError, match="1 of its 220 subjects"):
        study.lock_and_run()
    assert b"subject-0" not in (study.lock / "log.jsonl").read_bytes()
    study.write_files()
    planlock.amend(study.protocol, reason="Drop the guard")
    results = planlock.run(study.protocol, study.output_directory, report=False)
    assert (results.success, results.post_hoc.original.unavailable) == (False, "guard")


@pytest.mark.parametrize("name", ["train.csv", "model.bin", "data.csv"])
def test_a_pinned_file_may_not_change(study, name):
    (study.directory / "train.csv").write_text("id\nother\n")
    (study.directory / "model.bin").write_text("weights")
    pins = {"development": {"file": "train.csv"}, "artefacts": {"ai": "model.bin"}}
    study.write_files(evidence=pins | {"data_sha256": hashlib.sha256(FDA_TABLE.encode()).hexdigest()})
    planlock.lock(study.protocol)
    (study.directory / name).write_text((study.directory / name).read_text() + "x")
    with pytest.raises(planlock.LockError, match=name):
        planlock.run(study.protocol, study.output_directory)


def test_an_absolute_path_never_enters_a_lock(study):
    study.write_files(data=DEFAULT_SECTIONS["data"] | {"file": str(study.data)})
    with pytest.raises(planlock.ProtocolError, match="absolute"):
        planlock.lock(study.protocol)


DIGEST = hashlib.sha256(b"plan").hexdigest()


def test_the_request_has_the_bytes_that_openssl_writes(tmp_path):
    expected = run_shell(f"openssl ts -query -sha256 -digest {DIGEST} -cert -no_nonce", tmp_path)
    assert time_stamps.build_request(DIGEST) == expected


def test_an_rsa_pss_time_stamp_verifies_only_against_the_given_root(signing_keys, tmp_path, monkeypatch):
    reply = signing_keys.sign_with_pss(signing_keys.create_reply(time_stamps.build_request(DIGEST)))
    stamp = time_stamps.parse_reply(reply, DIGEST)
    assert stamp.authority == "CN=test-rsa"
    assert abs(stamp.time - datetime.now(UTC)) < timedelta(minutes=10)
    time_stamps.verify_authority(reply, DIGEST, (signing_keys.directory / "rsa.pem").read_bytes())
    # The authority's certificate is in the system's trust store, which must not count.
    shutil.copy(signing_keys.directory / "rsa.pem", tmp_path)
    run_shell("openssl rehash .", tmp_path)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    with pytest.raises(RejectedError):
        time_stamps.verify_authority(reply, DIGEST, signing_keys.roots.read_bytes())


def test_a_certificate_that_is_not_for_time_stamping_is_rejected(signing_keys):
    run_shell("openssl req -x509 -key rsa.key -days 1 -out plain.pem -subj /CN=plain", signing_keys.directory)
    reply = signing_keys.sign_with_pss(signing_keys.create_reply(time_stamps.build_request(DIGEST)), "plain.pem")
    with pytest.raises(RejectedError, match="purpose"):
        time_stamps.verify_authority(reply, DIGEST, (signing_keys.directory / "plain.pem").read_bytes())


def test_a_refused_truncated_or_backdated_reply_is_rejected(signing_keys):
    with pytest.raises(RejectedError, match="did not grant"):
        time_stamps.parse_reply(signing_keys.create_reply(b"no request"), DIGEST)
    reply = signing_keys.create_reply(time_stamps.build_request(DIGEST))
    time = time_stamps.parse_reply(reply, DIGEST).time
    backdated = reply.replace(f"{time:%Y%m%d%H%M%S}Z".encode(), f"2001{time:%m}01{time:%H%M%S}Z".encode())
    for damaged in [backdated, b"<html>", *(reply[:length] for length in range(0, len(reply), 50))]:
        with pytest.raises(RejectedError):
            time_stamps.parse_reply(damaged, DIGEST)


@pytest.mark.parametrize(("option", "is_valid"), [("valid-before", True), ("valid-after", False)])
def test_a_key_is_judged_at_the_time_of_signing(study, signing_keys, monkeypatch, option, is_valid):
    planlock.lock(study.protocol)
    monkeypatch.setattr("planlock.workflow.attest.get_current_time", lambda: datetime(2020, 1, 1, tzinfo=UTC))
    planlock.sign(study.protocol, role="statistician", **signing_keys.get_signer_options("statistician"))
    planlock.run(study.protocol, study.output_directory, report=False)
    signers = study.directory / "allowed_signers"
    signers.write_text(f'statistician {option}="20210101" {signing_keys.read_public_key("statistician")}')
    assert planlock.audit(study.output_directory, data=study.data, signers=signers).passed == is_valid


@pytest.mark.parametrize(
    ("program", "check_name", "expected_level"),
    [("ssh-keygen", "Signatures", "time_stamped"), ("openssl", "Time stamps", "released")],
)
def test_an_audit_continues_if_a_tool_cannot_run(study, signing_keys, monkeypatch, program, check_name, expected_level):
    monkeypatch.setenv("OPENSSL_CONF", str(study.directory / "missing.cnf"))
    study.write_files(evidence={"custodian_key": signing_keys.read_public_key("custodian").strip()})
    planlock.lock(study.protocol)
    with signing_keys.start_authority() as (url, _):
        planlock.stamp(study.protocol, url=url)
    planlock.release(study.protocol, data=study.data, **signing_keys.get_signer_options("custodian"))
    planlock.run(study.protocol, study.output_directory, report=False)
    stub = study.directory / program
    stub.write_text("#!/bin/sh\necho 'No user exists for uid 1234' >&2\nexit 255\n")
    stub.chmod(0o755)
    monkeypatch.setenv("PATH", f"{study.directory}{os.pathsep}{os.environ['PATH']}")
    signatures.parse_signed_statement.cache_clear()
    time_stamps.parse_reply.cache_clear()

    trust_files = {"signers": signing_keys.signers, "roots": signing_keys.roots}
    audit = planlock.audit(study.output_directory, data=study.data, **trust_files)
    assert (audit.differences, audit.results_recomputed, audit.status) == ([], True, "not_checked")
    assert (audit.unverified_attestations, audit.level_confirmed) == ((check_name,), expected_level)
    (check,) = (check for check in audit.checks if check.name == check_name)
    assert (check.status, f"`{program}` cannot run" in check.details[0]) == ("not_checked", True)
    assert f"the {check_name.lower()} and the documents are not verified" in format_audit_headline(audit)

    study.data.write_text(FDA_TABLE.replace("1,0.2", "1,0.9"))
    assert planlock.audit(study.output_directory, data=study.data, **trust_files).status == "failed"
    with pytest.raises(planlock.UsageError, match=f"`{program}` cannot run .*No user exists"):
        planlock.status(study.protocol)
