"""Warnings on the sample size and the margins of a plan."""

import math
from collections.abc import Iterator, Mapping

from planlock.protocol.plan import Plan
from planlock.protocol.power_targets import get_unattainable_power_reason, list_co_primary_endpoints
from planlock.protocol.wording import format_list, format_number


def collect_planning_warnings(plan: Plan) -> Iterator[str]:
    """Yield the warnings that need no power calculation."""
    yield from _collect_justification_warnings(plan)
    hypotheses = {f"Endpoint `{name}`": endpoint.hypothesis for name, endpoint in plan.endpoints.items()}
    hypotheses |= {f"Subgroup `{name}`": subgroup.hypothesis for name, subgroup in plan.subgroups.items()}
    for subject, hypothesis in hypotheses.items():
        if hypothesis and hypothesis.margin and not hypothesis.rationale:
            yield (
                f"{subject}: the margin of {format_number(hypothesis.margin)} has no rationale. "
                "Say why it is clinically acceptable, with `rationale` in the hypothesis."
            )
    for name, endpoint in plan.endpoints.items():
        if reason := get_unattainable_power_reason(endpoint):
            yield f"Endpoint `{name}` is underpowered at any size. {reason}"
    yield from _collect_risk_distribution_warnings(plan)


def _collect_risk_distribution_warnings(plan: Plan) -> Iterator[str]:
    """Riley's criterion for the calibration slope takes the event proportion from `risks`, not from `prevalence`."""
    risks, prevalence = plan.sample_size.risks, plan.sample_size.positive_proportion
    if risks and prevalence and not 2 / 3 < risks.mean / prevalence < 3 / 2:
        yield (
            f"`sample_size.risks` average {risks.mean:.2g}, and the test set is to hold {format_number(prevalence)} "
            "positives. A calibration slope is sized from the risks alone, so give those that the test set will have."
        )


def _collect_justification_warnings(plan: Plan) -> Iterator[str]:
    if plan.sample_size.rationale:
        return
    hint = (
        "Add `assume` to each primary endpoint and run `planlock plan`, or give the reason as `sample_size.rationale`."
    )
    unsized_names = [
        f"`{name}`" for name, endpoint in plan.endpoints.items() if endpoint.role == "primary" and not endpoint.assume
    ]
    if unsized_names:
        yield f"The sample size has no justification for {format_list(unsized_names)}. {hint}"
    elif not any(endpoint.assume for endpoint in plan.endpoints.values()):
        yield f"The sample size has no justification. {hint}"


def collect_power_warnings(plan: Plan, powers: Mapping[str, float], tolerance: float) -> Iterator[str]:
    """Yield a warning for each underpowered endpoint, or else for the co-primary endpoints together.

    Args:
        plan: The resolved plan.
        powers: The power of each endpoint at `sample_size.subjects`, by name.
        tolerance: The shortfall from `sample_size.power` that is not reported.
    """
    sample_size, co_primary_names = plan.sample_size, list_co_primary_endpoints(plan)
    if not sample_size.subjects:
        return
    min_power = sample_size.power - tolerance
    low_powers = {name: power for name, power in powers.items() if power < min_power}
    powers_by_subject = {
        f"Endpoint `{name}` is": power
        for name, power in low_powers.items()
        if not get_unattainable_power_reason(plan.endpoints[name])
    }
    joint_power = math.prod(powers.get(name, 1.0) for name in co_primary_names)
    if joint_power < min_power and low_powers.keys().isdisjoint(co_primary_names):
        powers_by_subject["The co-primaries together are"] = joint_power
    for subject, power in powers_by_subject.items():
        yield (
            f"{subject} underpowered: {sample_size.subjects:,} subjects give {power:.0%} power, "
            f"not {sample_size.power:.0%}."
        )
