"""Every metric that can be locked in a layout can be simulated there, apart from the listed exceptions."""

import pytest

from planlock.designs.registry import get_layout, get_outcome_type
from planlock.planning.simulate import create_study_generator
from planlock.planning.sizes import StudySizer
from planlock.stats.sizing.latent import RandomStream
from planlock.synthetic.assumptions import CannotPlanError
from tests.planning.catalogue_plans import LAYOUTS, METRICS, iter_catalogue_plans
from tests.planning.helpers import evaluate_drawn_endpoint

CALIBRATION_METRICS = ("calibration_slope", "calibration_intercept", "observed_expected", "ece")


@pytest.fixture(scope="module")
def plans_by_layout():
    return {layout: list(iter_catalogue_plans(layout)) for layout in LAYOUTS}


def get_expected_refusal(metric, outcome, plan):
    """Return a part of the message with which the endpoint may be refused, or None if it must be simulated."""
    endpoint = plan.endpoints["it"]
    refusals = {
        "the distribution of their outputs": endpoint.readers and metric.input_kind == "probability",
        "as a binary reference": outcome == "one class" and metric.name in CALIBRATION_METRICS,
        "only for a binary reference": outcome == "one class" and metric.per_query,
        "each arm’s outputs": outcome == "time" and endpoint.between and metric.input_kind != "follow_up",
        "a method comparison between arms": metric.outcome == "agreement" and endpoint.between,
    }
    return next((message for message, is_refused in refusals.items() if is_refused), None)


def test_complete_assumptions_are_accepted_for_every_metric_in_every_layout(plans_by_layout):
    accepted_metrics, unexpected = set(), []
    for layout, plans in plans_by_layout.items():
        for metric, outcome, plan in plans:
            simulator = get_outcome_type(plan, plan.endpoints["it"]).simulator()
            try:
                get_layout(plan).simulator().validate_assumptions(simulator, plan, "it")
                accepted_metrics.add((metric.outcome, metric.name))
            except CannotPlanError as error:
                expected_message = get_expected_refusal(metric, outcome, plan)
                if not (expected_message and expected_message in str(error)):
                    unexpected.append((layout, outcome, metric.name, str(error)))
    assert unexpected == []
    assert accepted_metrics == {(metric.outcome, metric.name) for metric in METRICS}


def test_every_metric_of_clustered_rows_needs_the_rows_per_subject(plans_by_layout):
    for metric, outcome, plan in plans_by_layout["clustered"]:
        size = plan.sample_size.model_copy(update={"rows_per_subject": None})
        simulator = get_outcome_type(plan, plan.endpoints["it"]).simulator()
        with pytest.raises(CannotPlanError, match=get_expected_refusal(metric, outcome, plan) or "rows_per_subject`"):
            simulator.validate_assumptions(plan.model_copy(update={"sample_size": size}), "it")


@pytest.mark.parametrize("layout", ["split-plot", "against readers"])
def test_each_metric_of_readers_is_sized_and_drawn_with_its_assumed_values(plans_by_layout, layout):
    plans = [plan for metric, outcome, plan in plans_by_layout[layout] if metric.input_kind != "probability"]
    assert len(plans) > 20
    for plan in plans:
        endpoint, generator = plan.endpoints["it"], create_study_generator(plan)
        assert StudySizer(plan).build_planned_size().endpoints["it"].needed, endpoint.metric
        result = evaluate_drawn_endpoint(plan, generator.draw_cohort(1500, RandomStream(0, 0)), "it")
        actual = [statistic.estimate for statistic in result.statistics]
        # The pilot gives each side a standard error of at most 0.022 in this study.
        assert actual == pytest.approx([endpoint.assume.value, endpoint.assume.versus], abs=0.06), endpoint.metric
