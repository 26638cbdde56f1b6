"""Rules on an endpoint's `bounds` and on the assumed rate of total failures."""

from planlock.catalogue.measures import find_measure
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.source import KeyPath
from planlock.protocol.violations import RuleViolation, Violations


def validate_bounds(plan: Plan) -> Violations:
    for name, endpoint in plan.endpoints.items():
        yield from _validate_declared_bounds(("endpoints", name, "bounds"), endpoint)
        yield from _validate_failure_rate(("endpoints", name, "assume", "failure_rate"), endpoint)


def _validate_declared_bounds(path: KeyPath, endpoint: Endpoint) -> Violations:
    if endpoint.bounds is None:
        return
    lower, upper = endpoint.bounds
    measure = find_measure(endpoint.measure or "")
    if endpoint.spec.input_kind != "measure":
        message = f"Only `mean` and `median` take `bounds`, and the metric is `{endpoint.metric}`."
        yield RuleViolation(path, message, "Remove it.")
    elif measure and (lower < measure.bounds[0] or upper > measure.bounds[1]):
        message = (
            f"[{lower:g}, {upper:g}] exceeds the range of `{endpoint.measure}`, "
            f"which is {measure.bounds[0]:g} to {measure.bounds[1]:g}."
        )
        yield RuleViolation(path, message, "Remove it or, for values on another scale, rename the measure.")


def _validate_failure_rate(path: KeyPath, endpoint: Endpoint) -> Violations:
    assume, spec = endpoint.assume, endpoint.spec
    if not (assume and assume.failure_rate):
        return
    if not (spec.input_kind == "measure" and spec.assumes_sd and spec.is_bounded and endpoint.better):
        message = "`failure_rate` applies only to the `mean` of a measure with known bounds and a direction."
        yield RuleViolation(path, message, "Add `bounds` and `better` to the endpoint, or remove it.")
        return
    worst, best = spec.bounds if endpoint.better == "higher" else reversed(spec.bounds)
    rate = assume.failure_rate
    for mean in assume.side_values:
        min_sd = abs(mean - worst) * (rate / (1 - rate)) ** 0.5
        if abs(mean - worst) >= (1 - rate) * abs(best - worst):
            message = f"A mean of {mean:g} is impossible with failure_rate={rate:g} at the value {worst:g}."
            yield RuleViolation(path, message, "Give the mean of all cases, failures included.")
        elif assume.sd and assume.sd <= min_sd:
            message = f"failure_rate={rate:g} alone gives an SD of {min_sd:.3g}, and sd={assume.sd:g} is no larger."
            yield RuleViolation(path, message, "Give the SD of all cases, failures included.")
