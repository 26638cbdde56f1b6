import stat
import zipfile

import pytest

import planlock
from planlock.provenance import archive
from planlock.provenance.audit.document_text import extract_lines


@pytest.fixture
def package_path(study, monkeypatch):
    monkeypatch.setattr("planlock.workflow.package._render_plan", lambda *_: b"plan")
    study.lock_and_run()
    return study.directory / "package.zip"


def test_a_package_holds_no_patient_data_and_reproduces_the_study(study, tmp_path_factory):
    results = study.lock_and_run()
    path = planlock.package(study.output_directory, study.directory / "package.zip")
    with zipfile.ZipFile(path) as package:
        members = {name: package.read(name) for name in package.namelist()}
    assert not any(b"subject-0" in content or str(study.directory).encode() in content for content in members.values())
    assert results.plan_sha256 in " ".join(extract_lines("plan.pdf", members["plan.pdf"]))
    assert results.plan_sha256.encode() in members["README.txt"]
    assert f"\nnumpy=={results.provenance.versions['numpy']}\n".encode() in members["requirements.txt"]
    assert planlock.audit(path, data=study.data).results_recomputed
    protocol = tmp_path_factory.mktemp("reviewer") / "protocol.yaml"
    protocol.write_bytes(members["protocol.yaml"])
    assert planlock.lock(protocol).sha256 == results.plan_sha256


def test_the_test_set_is_included_on_request(study, package_path):
    planlock.package(study.output_directory, package_path, data=study.data)
    with zipfile.ZipFile(package_path) as package:
        assert package.read("data/data.csv") == study.data.read_bytes()
        assert b"audit output --data data/data.csv" in package.read("README.txt")
    with pytest.raises(planlock.UsageError, match="exists"):
        planlock.package(study.output_directory, package_path)


def test_a_directory_that_fails_its_audit_is_not_packaged(study, package_path):
    (study.output_directory / "listing.csv").write_bytes(study.data.read_bytes())
    with pytest.raises(planlock.LockError, match=r"listing\.csv"):
        planlock.package(study.output_directory, package_path)
    assert not package_path.exists()


def create_symlink_member():
    member = zipfile.ZipInfo("output/link")
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


@pytest.mark.parametrize(
    ("member", "size", "expected_message"),
    [
        ("../escape", 1, "leads outside"),
        ("output\\..\\..\\escape", 1, "leads outside"),
        ("/escape", 1, "leads outside"),
        ("C:escape", 1, "leads outside"),
        (create_symlink_member(), 1, "symbolic link"),
        ("output/RESULTS.json", 1, "occurs twice"),
        ("other/results.json", 1, "holds 2 files named"),
        ("output/large", 1001, "expands to 1,001 bytes"),
    ],
)
def test_an_unsafe_archive_is_refused(tmp_path, monkeypatch, member, size, expected_message):
    monkeypatch.setattr(archive, "MAX_MEMBER_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "package.zip", "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("output/results.json", "{}")
        package.writestr(member, bytes(size))
    with pytest.raises(planlock.UsageError, match=expected_message):
        planlock.audit(tmp_path / "package.zip")


def test_a_file_that_is_no_archive_is_refused(study):
    with pytest.raises(planlock.UsageError, match="cannot be extracted as a zip archive"):
        planlock.audit(study.data)
