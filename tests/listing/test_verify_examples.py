import shutil

import pytest

import planlock
from tests.listing.helpers import assert_all_verified, requires_r, run_rscript, write_verification_inputs
from tests.studies import ROOT

EXAMPLES = sorted(path.parent for path in ROOT.glob("protocols/*/protocol.yaml"))


@requires_r
@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_r_reproduces_every_endpoint_of_an_example(example, tmp_path, monkeypatch):
    # Other tests open the same data, which would make this run post hoc.
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    directory = shutil.copytree(example, tmp_path / "study")
    planlock.lock(directory / "protocol.yaml")
    results = planlock.run(directory / "protocol.yaml", directory / "out", report=False)
    verification = run_rscript(write_verification_inputs(directory / "out", directory / results.plan.data.file))
    assert_all_verified(verification)
    pooled_names = [
        f"subgroups.{name}.pooled.{endpoint}"
        for name, subgroup in results.subgroups.items()
        for endpoint in subgroup.pooled
    ]
    assert list(verification.statuses) == [*results.endpoints, *pooled_names]
