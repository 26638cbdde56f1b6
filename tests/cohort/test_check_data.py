import subprocess
import sys

import pytest

import planlock
from planlock.locking.log import read_log
from tests.studies import build_csv


def test_a_custodian_sees_the_form_and_no_outcome(study):
    process = study.run_command("check", "study.yaml", "--data", "data.csv")
    assert process.returncode == 0
    tokens = process.stdout.replace(";", " ").replace(".", " ").split()
    assert "220" in tokens
    assert not {"51", "169", "44", "168", "subject-00000"} & set(tokens)


def test_the_check_is_logged_even_when_it_fails_and_binds_nothing(study):
    (other := study.directory / "other.csv").write_text("id,truth\na,1\n")
    with pytest.raises(planlock.DataError):
        planlock.check(study.protocol, data=other)
    digest = planlock.check(study.protocol, data=study.data).data.sha256
    assert study.lock_and_run().data_sha256 == digest
    assert [entry.event for entry in read_log(study.lock)[:3]] == ["checked", "checked", "locked"]


def test_its_errors_do_not_count_a_class(study):
    messages = set()
    for positives in (30, 70):
        study.write_files(build_csv("truth,score", {"pos,0.9": positives, "0,0.1": 100 - positives}))
        with pytest.raises(planlock.DataError, match="`pos`") as error_info:
            planlock.check(study.protocol, data=study.data)
        messages.add(str(error_info.value))
    assert len(messages) == 1
    assert len(error_info.value.problems) == 1


def test_its_errors_do_not_show_a_well_formed_cell(study):
    data = {"file": "data.csv", "id": "id", "labels": {"file": "labels.csv"}}
    study.write_files("id,truth,score\na,0,0.9\n", data=data)
    (study.directory / "labels.csv").write_text("id,truth\na,1\n")
    with pytest.raises(planlock.DataError, match="line 2: column truth: The cell is not what"):
        planlock.check(study.protocol, data=study.data)


def test_a_csv_file_loads_no_other_reader(study):
    script = "import sys, planlock; planlock.check('study.yaml', data='data.csv'); print(*sys.modules)"
    process = subprocess.run(
        [sys.executable, "-c", script], cwd=study.directory, capture_output=True, text=True, check=True
    )
    assert not {"openpyxl", "pyarrow.parquet", "pandas", "scipy"} & set(process.stdout.split())
