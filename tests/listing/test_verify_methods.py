"""verify.R on the studies of `planlock validate`, which use every interval method in each of its forms."""

import json
import shutil

import pytest

import planlock
from planlock.workflow.validate import REFERENCE_DIRECTORY
from tests.listing.helpers import assert_all_verified, requires_r, run_rscript, write_verification_inputs

STUDIES = [
    *("monotone/area", "monotone/precision", "monotone/point-clustered"),
    *("core/binary", "core/binary-clustered", "core/classes", "core/measures", "core/values", "readers/readers"),
    *("defaults/binary", "defaults/binary-clustered", "defaults/classes", "defaults/readers"),
]


@requires_r
@pytest.mark.parametrize("name", STUDIES)
def test_r_reproduces_every_method_that_does_not_resample(name, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    source = REFERENCE_DIRECTORY / f"{name}.yaml"
    directory = shutil.copytree(source.parent, tmp_path / "study")
    planlock.lock(directory / source.name)
    results = planlock.run(directory / source.name, directory / "out", report=False)
    review_directory = write_verification_inputs(directory / "out", directory / results.plan.data.file)
    # Each bootstrap takes R several seconds, so test_verify_script.py runs one of each kind.
    path = review_directory / "verify.json"
    specifications = [entry for entry in json.loads(path.read_bytes()) if not entry["method"].startswith("bootstrap")]
    path.write_text(json.dumps(specifications), encoding="utf-8")
    assert_all_verified(run_rscript(review_directory))
