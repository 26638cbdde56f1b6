import errno
import hashlib
import json
import os
import shutil
import stat
import sys
from functools import partial

import pytest

import planlock
from planlock.plan_checks.resolve import resolve_plan
from tests.studies import FDA_TABLE


@pytest.fixture
def openings(study):
    """Grows whenever anything in this process opens the study's data file."""
    events = []
    sys.addaudithook(lambda event, args: event == "open" and str(args[0]) == str(study.data) and events.append(args))
    return events


def test_the_lock_needs_no_data_and_stores_the_resolved_plan(study):
    study.data.unlink()
    digest = planlock.lock(study.protocol).sha256
    stored = (study.lock / "v1/plan.json").read_bytes()
    assert hashlib.sha256(stored).hexdigest() == digest
    first = json.loads(stored)["endpoints"][0]
    assert (first["id"], first["model"], first["interval"], first["confidence"]) == ("se", "ai", "wilson", 0.95)


@pytest.mark.parametrize(
    "damage",
    [
        lambda study: study.edit_protocol("goal: 0.7", "goal: 0.6"),
        lambda study: (study.lock / "v1/plan.json").write_text("{}"),
        lambda study: (study.lock / "v1/as-written.json").unlink(),
        lambda study: (study.lock / "log.jsonl").unlink(),
        lambda study: (study.lock / "log.jsonl").write_text("[]\n"),
    ],
)
def test_the_data_are_never_opened_when_verification_fails(study, openings, damage):
    planlock.lock(study.protocol)
    damage(study)
    with pytest.raises(planlock.LockError):
        planlock.run(study.protocol, study.output_directory)
    assert openings == []


def test_the_data_are_opened_once(study, openings):
    assert study.lock_and_run().data_sha256 == hashlib.sha256(FDA_TABLE.encode()).hexdigest()
    assert len(openings) == 1


def test_a_changed_plan_is_shown_field_by_field(study):
    planlock.lock(study.protocol)
    study.edit_protocol("goal: 0.7", "goal: 0.6")
    with pytest.raises(planlock.LockError, match=r"endpoints.se.hypothesis.goal: was 0.7, now 0.6"):
        planlock.run(study.protocol, study.output_directory)


def test_comments_and_line_endings_are_no_change(study):
    planlock.lock(study.protocol)
    study.protocol.write_bytes(b"# A note\n" + study.protocol.read_bytes().replace(b"\n", b"\r\n"))
    assert planlock.run(study.protocol, study.output_directory, report=False).success


def test_only_a_run_with_results_binds_the_data(study):
    planlock.lock(study.protocol)
    study.data.write_text(FDA_TABLE + "x,maybe,0.5\n")
    with pytest.raises(planlock.DataError):
        planlock.run(study.protocol, study.output_directory)
    study.data.write_text(FDA_TABLE)
    planlock.run(study.protocol, study.output_directory, report=False)
    study.data.write_text(FDA_TABLE + "x,1,0.5\n")
    with pytest.raises(planlock.LockError, match="bound"):
        planlock.run(study.protocol, study.directory / "again")


def test_a_lock_is_not_overwritten_or_escaped_by_renaming(study):
    planlock.lock(study.protocol)
    with pytest.raises(planlock.LockError, match="never overwritten"):
        planlock.lock(study.protocol)
    with pytest.raises(planlock.LockError, match="renamed"):
        planlock.lock(study.protocol.rename(study.directory / "other.yaml"))


def test_git_leaves_both_directories_alone(study):
    study.lock_and_run()
    assert [(directory / ".gitattributes").read_text() for directory in (study.lock, study.output_directory)] == [
        "* -text\n"
    ] * 2


@pytest.mark.parametrize(
    ("csv", "expected_message"),
    [(FDA_TABLE + "x,1,\n", "line 222"), (FDA_TABLE.replace("truth", "turth"), "truth")],
    ids=["blank cell", "misspelt column"],
)
def test_a_malformed_file_does_not_open_the_test_set(study, csv, expected_message):
    study.data.write_text(csv)
    with pytest.raises(planlock.DataError, match=expected_message) as run_error:
        study.lock_and_run()
    evidence = planlock.status(study.protocol).evidence
    assert ([entry.event for entry in evidence.log], evidence.opened_at) == (["locked", "checked"], None)
    with pytest.raises(planlock.DataError) as check_error:
        planlock.check(study.protocol, data=study.data)
    assert (str(run_error.value), run_error.value.__context__) == (str(check_error.value), None)
    study.data.write_text(FDA_TABLE)
    study.edit_protocol("goal: 0.7", "goal: 0.6")
    planlock.amend(study.protocol, reason="Advice")
    results = planlock.run(study.protocol, study.output_directory, report=False)
    assert (results.success, results.post_hoc) == (True, None)


def test_a_later_default_method_changes_no_locked_study(study, monkeypatch):
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr("planlock.workflow.lock.resolve_plan", resolve_with_exact_interval)
        planlock.lock(study.protocol)
    assert not planlock.status(study.protocol).problems
    with pytest.raises(planlock.UsageError, match="already locked"):
        planlock.amend(study.protocol, reason="No edit")
    study.edit_protocol("goal: 0.7", "goal: 0.6")
    assert planlock.check(study.protocol).plan.endpoints["se"].interval == "clopper_pearson"
    lock = planlock.amend(study.protocol, reason="Advice")
    assert [change.key for change in lock.get_version_changes(2)] == ["endpoints.se.hypothesis.goal"]
    assert planlock.rehearse(study.protocol, study.output_directory, report=False).plan_sha256 == lock.sha256


def resolve_with_exact_interval(written):
    plan = resolve_plan(written)
    endpoint = plan.endpoints["se"].model_copy(update={"interval": "clopper_pearson"})
    return plan.model_copy(update={"endpoints": plan.endpoints | {"se": endpoint}})


def test_every_command_rejects_a_restored_older_log_and_overwrites_nothing(study):
    planlock.lock(study.protocol)
    older_log = (study.lock / "log.jsonl").read_bytes()
    planlock.run(study.protocol, study.output_directory, report=False)
    (study.lock / "log.jsonl").write_bytes(older_log)
    expected_files = read_files(study.lock)
    new_directory = study.directory / "again"
    for command in (
        planlock.lock,
        planlock.status,
        planlock.check,
        planlock.plan,
        planlock.stamp,
        partial(planlock.amend, reason="Advice"),
        partial(planlock.register, registry="OSF", identifier="x"),
        partial(planlock.rehearse, out=new_directory),
        partial(planlock.run, out=new_directory),
    ):
        with pytest.raises(planlock.LockError, match=r"does not list: `runs/original.json`"):
            command(study.protocol)
    assert read_files(study.lock) == expected_files
    shutil.copy(study.output_directory / "lock/log.jsonl", study.lock)
    assert not planlock.status(study.protocol).problems


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def test_a_copy_through_windows_without_hidden_files_verifies(study):
    planlock.lock(study.protocol)
    (study.lock / ".gitattributes").unlink()
    (study.lock / "log.jsonl:Zone.Identifier").write_text("[ZoneTransfer]\n")
    assert not planlock.status(study.protocol).problems


def test_a_file_system_without_directory_fsync_works(study, monkeypatch):
    def reject_directory_fsync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))

    monkeypatch.setattr(os, "fsync", reject_directory_fsync)
    assert study.lock_and_run().success
