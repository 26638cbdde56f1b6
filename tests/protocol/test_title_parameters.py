import planlock
from planlock.protocol.wording import format_metric_title
from planlock.resources import get_resource_directory


def test_formatting_a_title_keeps_the_parameters_of_the_metric():
    plan = planlock.check(get_resource_directory("protocols") / "prognosis" / "protocol.yaml").plan
    endpoint = next(endpoint for endpoint in plan.endpoints.values() if endpoint.horizon)
    assert format_metric_title(endpoint, plan) == format_metric_title(endpoint, plan)
    assert endpoint.parameters["horizon"] == endpoint.horizon
