"""Sizing a plan without files."""

from planlock.analysis.evaluation import EvaluationRequest, evaluate_endpoints
from planlock.plan_checks.resolve import resolve_plan
from planlock.planning.sizes import StudySizer
from planlock.protocol.claims import Target
from planlock.protocol.policies import Policies
from tests.analysis.helpers import build_plan, list_violations

OPERATING_POINT = {"operating_point": {"threshold": 0.5}}
TWO_MODELS = {"ai": {"score": "a", **OPERATING_POINT}, "old": {"score": "b", **OPERATING_POINT}}
TRIAL = {"arms": {"column": "arm", "test": "t", "control": "c"}, "models": None, "reference": None}
EVENT = {"event": {"event": [1]}, "between": "arms"}


def resolve_sections(**sections):
    assert list_violations(**sections) == []
    return resolve_plan(build_plan(**sections))


def evaluate_drawn_endpoint(plan, cohort, name):
    request = EvaluationRequest(Target(name), Policies.from_data_section(plan.data))
    return evaluate_endpoints(plan, cohort.other_views.get(name, cohort), [request], include_parts=False)[0].result


def compute_sizing(**sections):
    return StudySizer(resolve_sections(**sections)).build_sizing()


def compute_required_rows(endpoint, **sections):
    return (
        StudySizer(resolve_sections(endpoints={"it": endpoint}, **sections)).build_planned_size().endpoints["it"].needed
    )
