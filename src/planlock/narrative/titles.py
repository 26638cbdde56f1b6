"""Titles of endpoints, hypotheses and subgroup levels, as they stand within a sentence."""

from planlock.narrative.views import list_endpoint_qualifiers
from planlock.protocol.endpoint import Endpoint, Hypothesis
from planlock.protocol.plan import Plan
from planlock.protocol.subgroup import Subgroup
from planlock.protocol.wording import format_condition, format_metric_title


def format_short_title(plan: Plan, endpoint: Endpoint) -> str:
    """Return `endpoint.title`, or else the title of its metric."""
    if title := endpoint.title:
        is_capitalized_word = title.split()[0][1:].islower()
        return title[0].lower() + title[1:] if is_capitalized_word else title
    for column, values in (endpoint.event or {}).items():
        if isinstance(values, tuple) and [value.lower() for value in values] in (["1"], ["yes"], ["true"]):
            return f"proportion with {column.replace('_', ' ')}"
    return format_metric_title(endpoint, plan)


def _format_qualified_title(plan: Plan, endpoint: Endpoint) -> str:
    operator = " − " if endpoint.scale == "difference" else " / "
    qualifiers = [
        endpoint.unit,
        operator.join(endpoint.model_names) if len(plan.models) > 1 else "",
        operator.join(plan.arms.get_compared_names(endpoint.arm)) if endpoint.between and plan.arms else "",
        "odds ratio" if endpoint.scale == "odds_ratio" else "",
        "adjusted" if endpoint.adjust else "",
        "stratified" if endpoint.stratify else "",
        operator.join(endpoint.bands or ()),
        f"where {format_condition(endpoint.where)}" if endpoint.where else "",
        *list_endpoint_qualifiers(plan, endpoint),
    ]
    title, qualifier = format_short_title(plan, endpoint), "; ".join(filter(None, qualifiers))
    if not qualifier:
        return title
    if endpoint.parameters and title.endswith(")"):
        return f"{title[:-1]}; {qualifier})"
    return f"{title} ({qualifier})"


def format_endpoint_title(plan: Plan, name: str) -> str:
    """Return a title such as "specificity (ai − clinician)", followed by `name` if another endpoint has the same."""
    endpoint = plan.endpoints[name]
    title = _format_qualified_title(plan, endpoint)
    is_ambiguous = any(
        other_name != name and other.metric == endpoint.metric and _format_qualified_title(plan, other) == title
        for other_name, other in plan.endpoints.items()
    )
    return f"{title} [{name}]" if is_ambiguous else title


def format_hypothesis_type(hypothesis: Hypothesis) -> str:
    """Return a title such as "Non-inferiority"."""
    return hypothesis.type.replace("_", "-").capitalize()


def format_level_title(subgroup: Subgroup, level: str) -> str:
    """Return `level`, typeset as "50 to <65" or "≥65" if it comes from `cuts`."""
    if not any(grouping.cuts for grouping in subgroup.groupings):
        return level
    return level.replace(">=", "≥").replace("-<", " to <")
