import numpy as np

from tests.designs.test_readers import UNAIDED, create_reads, run_study


def test_equivalence_between_levels_has_the_method_of_any_test_at_a_margin(tmp_path):
    table = create_reads(cases=60).assign(sex=lambda t: np.where(t["case"] % 2, "f", "m"))
    endpoints = {"auc": {"role": "primary", "metric": "auc", "model": "readers", **UNAIDED}}
    endpoints["auc"]["hypothesis"] = {"type": "superiority", "goal": 0.5}
    sex = {"column": "sex", "levels": ["f", "m"], "hypothesis": {"type": "equivalence", "margin": 0.1}}
    default, textbook = (
        run_study(tmp_path / name, table, endpoints=endpoints, subgroups={"sex": sex | keys})
        .subgroups["sex"]
        .contrasts[0]
        for name, keys in {"default": {}, "textbook": {"intervals": {"auc": "obuchowski_rockette"}}}.items()
    )
    assert default.method == "obuchowski_rockette_logit"
    assert textbook.method == "obuchowski_rockette"
    assert default.lower < default.estimate == textbook.estimate < default.upper
