import json
import tomllib

import pytest

import planlock
from tests.studies import ROOT


def test_exit_statuses_from_lock_to_audit(study):
    run = ("run", "study.yaml", "--out", "out", "--no-report")
    assert study.run_command(*run).returncode == 3
    assert study.run_command("lock", "study.yaml").returncode == 0
    missing_file_run = study.run_command(*run, "--data", "absent.csv")
    assert (missing_file_run.returncode, "Traceback" in missing_file_run.stderr) == (4, False)
    first = study.run_command(*run)
    assert first.returncode == 0
    assert "data.csv" in first.stderr
    assert "rehearse" in first.stderr
    assert study.run_command("audit", "out", "--data", "data.csv").returncode == 0
    assert study.run_command("audit", "out", "--data", "data.csv", "--digest", "0" * 64).returncode == 1
    assert study.run_command("check", "absent.yaml").returncode == 2


def test_the_version_is_the_project_s(study):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert study.run_command("--version").stdout.startswith(f"planlock {project['version']}, numpy ")


PLANNED = {
    "models": {"ai": {"score": "score", "operating_point": {"rule": "youden", "data": "tuning.csv"}}},
    "endpoints": {
        "auc": {
            "role": "primary",
            "metric": "auc",
            "hypothesis": {"type": "superiority", "goal": 0.8},
            "assume": {"value": 0.85},
        }
    },
    "sample_size": {"prevalence": 0.3, "subjects": 100},
}


@pytest.mark.parametrize(
    ("arguments", "sections"), [(["--help"], {}), (["lock", "study.yaml"], {}), (["lock", "study.yaml"], PLANNED)]
)
def test_light_commands_load_no_heavy_library(study, monkeypatch, arguments, sections):
    study.write_files(**sections)
    (study.directory / "tuning.csv").write_text("id,truth,score\na,1,0.9\nb,0,0.1\n")
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    process = study.run_command(*arguments)
    imported = {line.rpartition("|")[2].strip() for line in process.stderr.splitlines()}
    assert process.returncode == 0
    assert "typer" in imported
    assert not imported & {"scipy", "weasyprint", "numba", "matplotlib"}


def test_json_is_valid_through_a_windows_1252_pipe(study, monkeypatch):
    reason = "Révision ≤ 東京 🩺"
    planlock.lock(study.protocol)
    study.edit_protocol("goal: 0.7", "goal: 0.6")
    planlock.amend(study.protocol, reason=reason)
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    status = json.loads(study.run_command("status", "study.yaml", "--json").stdout)
    assert status["evidence"]["versions"][1]["reason"] == reason
