"""The validation driver, the rules of the designs, and the mixins that add keys."""

from dataclasses import replace

import pytest

from planlock.designs.hooks.rules import OutcomeRules
from planlock.plan_checks.design_rules import list_all_rules
from planlock.protocol.data import Data
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.extension import EndpointKeys, SelectorKeys
from planlock.protocol.model import Model
from planlock.protocol.reference import Reference
from planlock.protocol.section import declare_added_key
from tests.analysis.helpers import build_plan, list_violations

NUMERIC_SECTIONS = {
    "reference": {"value": "truth"},
    "models": {"ai": {"value": "prediction"}},
    "endpoints": {"error": {"metric": "mae"}},
}


@pytest.mark.parametrize("rules", list_all_rules(), ids=lambda rules: type(rules).__name__)
def test_a_design_lists_only_existing_keys(rules):
    assert set(rules.endpoint_keys) <= Endpoint.model_fields.keys()
    assert set(rules.model_keys) <= Model.model_fields.keys()
    if isinstance(rules, OutcomeRules):
        assert set(rules.output_keys) <= Model.model_fields.keys()
        assert {*rules.reference_source_keys, *rules.reference_keys} <= Reference.model_fields.keys()


@pytest.mark.parametrize(
    ("sections", "expected_message"),
    [
        ({"endpoints": {"auc": {"metric": "auc", "readers": "fixed"}}}, "only with a reader study"),
        ({"endpoints": {"auc": {"metric": "auc", "class": "a"}}}, "takes no `class`"),
        ({"endpoints": {"auc": {"metric": "auc", "bins": 5}}}, "takes no `bins`"),
        (NUMERIC_SECTIONS | {"reference": {"value": "truth", "classes": ["a", "b"]}}, "takes no `classes`"),
        (NUMERIC_SECTIONS | {"models": {"ai": {"value": "prediction", "positive": [1]}}}, "takes no `positive`"),
        (NUMERIC_SECTIONS | {"models": {"ai": {"value": "prediction", "score": "s"}}}, "has `score` and `value`"),
        (NUMERIC_SECTIONS | {"models": {"ai": {"value": "Truth"}}}, "the reference's own column"),
    ],
)
def test_a_key_that_does_not_fit_the_design_is_a_violation(sections, expected_message):
    (violation,) = list_violations(**sections)
    assert expected_message in violation


class ExampleEndpointKeys(EndpointKeys):
    max_value: float | None = declare_added_key(None, description="Bounds the metric.")

    def refine_metric(self, metric):
        metric = super().refine_metric(metric)
        return replace(metric, bounds=(0.0, self.max_value)) if self.max_value else metric


class ExampleDataKeys(SelectorKeys):
    weight_column: str | None = declare_added_key(None, description="Selects the weighted methods.")

    def refine_method_selector(self, selector):
        selector = super().refine_method_selector(selector)
        return replace(selector, weighted=True) if self.weight_column else selector


def test_mixins_refine_the_metric_and_the_method_selector():
    class ExampleEndpoint(ExampleEndpointKeys, Endpoint): ...

    class ExampleData(ExampleDataKeys, Data): ...

    endpoint = ExampleEndpoint(metric="auc", max_value=0.5)
    plan = build_plan().model_copy(update={"data": ExampleData(file="data.csv", weight_column="weight")})
    assert endpoint.spec.bounds == (0.0, 0.5)
    assert plan.get_method_selector(endpoint).weighted
    assert not build_plan().get_method_selector(endpoint).weighted
