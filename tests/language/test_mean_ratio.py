"""The default interval for a ratio of two means. `planlock validate` compares its limits with R's."""

import numpy as np

from tests.listing.helpers import assert_all_verified, requires_r, run_verify_script
from tests.studies import Study

RATIO = {"metric": "mean", "scale": "ratio", "better": "lower"}


def format_durations():
    durations = np.random.default_rng(0).lognormal(3, 0.8, (40, 2)).round(1)
    return "id,arm,a,b\n" + "".join(f"{index},{index % 2},{a},{b}\n" for index, (a, b) in enumerate(durations))


def assert_default_is_verified(study):
    assert study.lock_and_run().endpoints["time"].method == "guarded_t"
    assert_all_verified(run_verify_script(study))


@requires_r
def test_paired_ratio_is_verified(tmp_path):
    study = Study(tmp_path).write_files(
        format_durations(),
        data={"file": "data.csv", "id": "id"},
        reference=None,
        models={name: {"measures": {"time": name}} for name in "ab"},
        endpoints={"time": RATIO | {"role": "primary", "model": "a", "versus": "b", "measure": "time"}},
    )
    assert_default_is_verified(study)


@requires_r
def test_ratio_between_arms_is_verified(tmp_path):
    study = Study(tmp_path).write_files(
        format_durations(),
        data={"file": "data.csv", "id": "id"},
        reference=None,
        models=None,
        arms={"column": "arm", "test": 1, "control": 0},
        endpoints={"time": RATIO | {"role": "primary", "column": "a", "between": "arms"}},
    )
    assert_default_is_verified(study)
