"""Every write goes through one rename, so a study is stopped at each rename in turn."""

import errno
import itertools
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import planlock
from tests.studies import Study


def fail_from_rename(on_failure, rename_index, monkeypatch):
    """Make each rename from `rename_index` on fail. `on_failure` sees the files as a killed process leaves them."""
    counter, replace = itertools.count(), Path.replace

    def replace_or_fail(partial, target):
        if next(counter) >= rename_index:
            on_failure()
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return replace(partial, target)

    monkeypatch.setattr(Path, "replace", replace_or_fail)


def resume_study(study, signing_keys):
    """Run the remaining commands, from `lock` to `run`."""
    log = study.lock / "log.jsonl"
    log_text = log.read_text() if log.exists() else ""
    if '"locked"' not in log_text:
        planlock.lock(study.protocol)
    if '"amended"' not in log_text:
        study.write_files(study={"id": "demo", "title": "Amended"})
        planlock.amend(study.protocol, reason="A better title")
    if '"signed"' not in log_text:
        planlock.sign(study.protocol, role="statistician", **signing_keys.get_signer_options("statistician"))
    if not (study.output_directory / "results.json").exists():
        planlock.run(study.protocol, study.output_directory)


def test_a_kill_or_a_full_disk_at_any_write_leaves_a_study_that_can_be_resumed(tmp_path, signing_keys, monkeypatch):
    # Stand-ins for the documents keep this quick. An interrupted rendering must pass its audit as it is.
    monkeypatch.setattr("planlock.provenance.saved_report.build_study_report", lambda *_: None)
    monkeypatch.setattr(
        "planlock.provenance.saved_report.render_files", lambda *_: [("report.html", b"a"), ("report.pdf", b"b")]
    )
    for rename_index in itertools.count():
        full, killed = (
            Study(tmp_path / f"full-{rename_index}").write_files(),
            Study(tmp_path / f"killed-{rename_index}"),
        )

        def save_snapshot(source=full.directory, copy=killed.directory):
            return copy.exists() or shutil.copytree(source, copy)

        with pytest.MonkeyPatch.context() as patch:
            fail_from_rename(save_snapshot, rename_index, patch)
            try:
                resume_study(full, signing_keys)
                break
            except OSError:
                pass
        for study in (full, killed):
            resume_study(study, signing_keys)
            assert not planlock.status(study.protocol).problems
            assert planlock.audit(study.output_directory, data=study.data).differences == []
    assert rename_index > 20


def test_runs_at_once_keep_one_log(study):
    planlock.lock(study.protocol)
    output_directories = [study.directory / f"out-{index}" for index in range(3)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda out: planlock.run(study.protocol, out, report=False), output_directories))
    events = [entry.event for entry in planlock.status(study.protocol).evidence.log]
    assert events == ["locked", *["checked", "run_started", "data_opened", "run_finished"] * 3]


def test_a_failed_render_keeps_the_results_and_they_are_never_replaced(study, monkeypatch):
    monkeypatch.setattr("planlock.workflow.run.write_report", lambda output_directory: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        study.lock_and_run(report=True)
    with pytest.raises(planlock.UsageError, match="replaces nothing"):
        planlock.run(study.protocol, study.output_directory)
    assert planlock.audit(study.output_directory, data=study.data).passed
