import pytest

import planlock
from planlock.plan_checks.warnings.comparisons import collect_comparison_warnings

MODELS = {name: {"score": name, "operating_point": {"threshold": 0.5}} for name in ("new", "old")}
PAIRED = {"role": "primary", "model": "new", "versus": "old", "hypothesis": {"type": "superiority"}}
NON_INFERIORITY = {"type": "non_inferiority", "margin": 0.05}


def list_warnings(study, **sections):
    return list(collect_comparison_warnings(planlock.check(study.write_files(**sections).protocol).plan))


@pytest.mark.parametrize(
    ("endpoint", "warned"),
    [
        (PAIRED | {"metric": "auc"}, False),
        (PAIRED | {"metric": "auc", "interval": "delong"}, False),
        (PAIRED | {"metric": "auc", "hypothesis": NON_INFERIORITY}, False),
        (PAIRED | {"metric": "auc", "interval": "delong", "hypothesis": NON_INFERIORITY}, True),
        (PAIRED | {"metric": "f1", "interval": "bootstrap_bca"}, True),
        ({"metric": "auc", "role": "primary", "model": "new", "versus": "old", "interval": "delong"}, False),
    ],
)
def test_a_claim_on_a_liberal_method_is_warned_of(study, endpoint, warned):
    assert len(list_warnings(study, models=MODELS, endpoints={"gap": endpoint})) == warned


def test_the_contrasts_of_a_subgroup_share_one_warning(study):
    equivalent = {"type": "equivalence", "margin": 0.1}
    site = {"column": "site", "levels": ["a", "b", "c"], "hypothesis": equivalent, "intervals": {"se": "newcombe"}}
    (warning,) = list_warnings(study, subgroups={"site": site})
    assert warning.startswith("Subgroup `site`, endpoint `se`: `newcombe` has a type I error")


def test_a_difference_of_means_is_warned_of_rare_failures(study):
    models = {name: {"measures": {"dice": name}} for name in MODELS}
    endpoints = {"dice": PAIRED | {"metric": "mean", "measure": "dice"}}
    (warning,) = list_warnings(study, reference=None, models=models, endpoints=endpoints)
    assert "fails outright" in warning
