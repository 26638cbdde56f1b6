"""What a study is sized to show: the assumed effects, and the alpha that each claim starts with."""

from planlock.protocol.claims import Claim
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.nulls import get_null_hypotheses
from planlock.protocol.plan import Plan
from planlock.protocol.testing import Graph, Stage
from planlock.protocol.wording import format_number


def compute_assumed_effect(endpoint: Endpoint, value: float, versus: float | None) -> float:
    """Return the estimand of `endpoint` from the assumed values of the tested side and, if any, the comparator."""
    if versus is None:
        return value
    if endpoint.scale == "odds_ratio":
        value, versus = value * (1 - versus), versus * (1 - value)
    effect = value - versus if endpoint.scale == "difference" else value / versus
    # Rounded so that 0.85 - 0.90 lies on a margin of 0.05.
    return float(f"{effect:.12g}")


def get_unattainable_power_reason(endpoint: Endpoint) -> str | None:
    """Return why no sample size reaches the target power, if the assumed values alone show that."""
    if not (endpoint.assume and endpoint.hypothesis):
        return None
    effect = compute_assumed_effect(endpoint, endpoint.assume.value, endpoint.assume.versus)
    nulls = get_null_hypotheses(endpoint)
    if any(side * (effect - null) <= 0 for null, side in nulls):
        return f"The assumed value, {format_number(effect)}, lies in the null hypothesis."
    required = endpoint.hypothesis.estimate_must_reach
    if required is not None and nulls[0].side * (effect - required) <= 0:
        return (
            f"The assumed value, {format_number(effect)}, is not beyond the {format_number(required)} "
            "that the estimate must reach."
        )
    return None


def compute_initial_alphas(plan: Plan, stage: Stage, claims: list[Claim]) -> list[float]:
    """Return the alpha of each claim before any is propagated. In a fixed sequence, each has the full alpha."""
    procedure, alpha = plan.testing.get_procedure(stage), plan.testing.alpha
    if isinstance(procedure, Graph):
        return [alpha * procedure.weights.get(str(claim.target), 0.0) for claim in claims]
    return [alpha if procedure in ("all", "fixed_sequence") else alpha / len(claims)] * len(claims)


def list_co_primary_endpoints(plan: Plan) -> list[str]:
    """Return the names of the co-primary endpoints, or an empty list if there are fewer than two."""
    names = [name for name, endpoint in plan.endpoints.items() if endpoint.role == "primary" and endpoint.hypothesis]
    return names if plan.testing.primary == "all" and len(names) > 1 else []
