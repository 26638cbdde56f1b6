"""One valid study, of which each file is damaged in turn."""

import pytest

import planlock
from planlock.files import list_files
from tests.studies import FDA_TABLE, Study


def build_corruptions(content, other_content):
    lines, middle = content.splitlines(keepends=True), len(content) // 2
    edited = content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]
    variants = [edited, None, b"".join(reversed(lines)), content[:middle], b"".join(lines[:-1]), other_content]
    return [variant for variant in variants if variant != content]


def iter_corrupted_files(directory, other_directory):
    for name in sorted(list_files(directory) - {"author-text.yaml"}):
        content = (directory / name).read_bytes()
        for damaged in build_corruptions(content, (other_directory / name).read_bytes()):
            if damaged is not None:
                (directory / name).write_bytes(damaged)
            elif name.endswith(".gitattributes"):
                continue  # A copy without hidden files is valid.
            else:
                (directory / name).unlink()
            yield name
            (directory / name).write_bytes(content)


@pytest.fixture(scope="module")
def studies(tmp_path_factory, signing_keys):
    built_studies = []
    for goal, rows in (("0.6", FDA_TABLE), ("0.5", FDA_TABLE + "x,1,0.5\n")):
        study = Study(tmp_path_factory.mktemp("study")).write_files(rows, study={"id": "demo", "title": goal})
        planlock.lock(study.protocol)
        study.edit_protocol("goal: 0.7", f"goal: {goal}")
        planlock.amend(study.protocol, reason="Advice")
        planlock.release(study.protocol, **signing_keys.get_signer_options("custodian"))
        (study.directory / "reply").write_bytes(signing_keys.create_reply(planlock.stamp(study.protocol).read_bytes()))
        planlock.stamp(study.protocol, reply=study.directory / "reply")
        planlock.run(study.protocol, study.output_directory, report=False)
        built_studies.append(study)
    return built_studies


def test_each_damaged_file_of_a_lock_is_caught(studies):
    study, other = studies
    for name in iter_corrupted_files(study.lock, other.lock):
        try:
            assert planlock.status(study.protocol).problems, name
        except planlock.LockError:
            continue
    assert not planlock.status(study.protocol).problems


def test_each_damaged_file_of_an_output_directory_is_caught(studies):
    study, other = studies
    for name in iter_corrupted_files(study.output_directory, other.output_directory):
        assert not planlock.audit(study.output_directory, data=study.data).passed, name
    assert planlock.audit(study.output_directory, data=study.data).passed


def test_converted_line_endings_are_named(studies, tmp_path):
    (tmp_path / "data.csv").write_bytes(FDA_TABLE.replace("\n", "\r\n").encode())
    assert "line endings" in planlock.audit(studies[0].output_directory, data=tmp_path / "data.csv").differences[0]
