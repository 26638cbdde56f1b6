"""A synthetic study as the first release stored it. Never regenerate it: every later release must audit it."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

import planlock
from planlock.provenance.audit.release_changes import describe_reading_changes
from planlock.results.results import Results, read_results

STORED_DIRECTORY = Path(__file__).with_name("format-1")
DATA = STORED_DIRECTORY / "data.csv"
# In the wording of release 0.1.0. 50 of 54 positives were detected.
REPORT = (
    "<h1>The study met its primary objective.</h1> <td>92.6%</td> <td>80.6 to 97.4</td> <td>0.0013</td> <td>Met</td>"
)


def test_a_stored_format_1_directory_passes_its_audit():
    audit = planlock.audit(STORED_DIRECTORY / "out", data=DATA, signers=STORED_DIRECTORY / "allowed_signers")
    assert audit.differences == []
    assert audit.level_confirmed == "released"


@pytest.mark.parametrize(
    ("old", "new", "expected_message"),
    [
        ("", "", None),
        ("met its", "achieved its", "lacks “study met its primary objective”"),
        ("</h1>", " The study did not meet its primary objective.</h1>", "has “study did not meet"),
        ("80.6 to", "85.6 to", "the interval 85.6 to 97.4"),
        ("92.6%", "95.0%", "the estimate 95.0"),
        ("Met", "Not met", "“Not met” for 80.6 to 97.4"),
    ],
)
def test_a_report_of_the_first_release_is_checked_in_its_own_wording(tmp_path, old, new, expected_message):
    output_directory = shutil.copytree(STORED_DIRECTORY / "out", tmp_path / "out")
    results, _ = read_results(output_directory)
    (output_directory / "report.html").write_text(
        f"{REPORT.replace(old, new)} {results.plan_sha256} {results.data_sha256}"
    )
    (output_directory / "rendered-with.json").write_text('{"planlock": "0.1.0"}')
    audit = planlock.audit(output_directory, data=DATA)
    assert not audit.documents_verified
    assert [expected_message in message for message in audit.differences] == ([True] if expected_message else [])


def test_a_data_check_added_since_is_named_as_the_cause(monkeypatch):
    monkeypatch.setattr("planlock.provenance.audit.recomputation.compute_findings_if_readable", lambda *_, **__: None)
    differences = planlock.audit(STORED_DIRECTORY / "out", data=DATA).differences
    assert differences[0].startswith("The cause is a data check added since planlock 0.1.0")


@pytest.mark.parametrize(("release", "is_named"), [("0.1.0", True), ("0.2.0", False)])
def test_a_corrected_reading_is_named_only_for_the_first_release(release, is_named):
    values = json.loads((STORED_DIRECTORY / "out/results.json").read_bytes())
    values["provenance"]["versions"]["planlock"] = release
    files = SimpleNamespace(list_reading_changes=lambda: ["A correction."])
    assert ("A correction." in " ".join(describe_reading_changes(Results.model_validate(values), files))) == is_named
