"""Run verify.R on a study, as a reviewer would from its package."""

import os
import re
import shutil
import subprocess
from typing import NamedTuple

import pytest

import planlock
from planlock.locking.verified import VerifiedLock
from planlock.provenance.verification_script import build_verification_files

# CI installs R, so a missing Rscript must fail there.
requires_r = pytest.mark.skipif(not (shutil.which("Rscript") or os.environ.get("CI")), reason="R is not installed")


class Verification(NamedTuple):
    exit_status: int
    statuses: dict[str, str]
    """By endpoint."""
    output: str


def write_verification_inputs(output_directory, data):
    """Write the listing and the package's files for verify.R beside `output_directory`, and return their directory."""
    directory = output_directory.with_name("for review")
    shutil.copytree(output_directory, directory / "output")
    planlock.listing(output_directory, directory / "listing.csv", data=data)
    for name, content in build_verification_files(VerifiedLock(output_directory / "lock").plan).items():
        (directory / name).write_bytes(content)
    return directory


def run_rscript(directory, listing_name="listing.csv", environment=None):
    command = ["Rscript", directory / "verify.R", directory / listing_name]
    process = subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ | (environment or {}))
    matches = re.findall(r"^([A-Z][A-Z ]{13})(.+)$", process.stdout, re.MULTILINE)
    statuses = {name: status.strip() for status, name in matches}
    return Verification(process.returncode, statuses, process.stdout + process.stderr)


def run_verify_script(study):
    """Return the outcome of verify.R on a `tests.studies.Study` that has been locked and run."""
    return run_rscript(write_verification_inputs(study.output_directory, study.data))


def assert_all_verified(verification):
    assert verification.exit_status == 0, verification.output
    assert verification.statuses, verification.output
    assert set(verification.statuses.values()) <= {"VERIFIED", "MONTE CARLO"}, verification.output
