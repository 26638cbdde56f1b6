"""The stored record of one evaluated quantity, before its hypothesis is decided."""

from planlock.analysis.evaluation import EndpointEvaluation, EvaluationRequest
from planlock.analysis.records import build_estimate_record
from planlock.analysis.samples import SampleBuilder
from planlock.catalogue.methods import get_methods
from planlock.catalogue.specs import Side
from planlock.designs.registry import get_layout
from planlock.protocol.claims import Claim, Target
from planlock.protocol.plan import Plan
from planlock.protocol.policies import Policies
from planlock.protocol.wording import format_alternative_hypothesis, format_null_hypothesis, format_parameter_name
from planlock.results.claims import Finding, HypothesisStatement


def build_finding(sample_builder: SampleBuilder, request: EvaluationRequest, evaluation: EndpointEvaluation) -> Finding:
    plan, target, result = sample_builder.plan, request.target, evaluation.result
    endpoint = plan.endpoints[target.endpoint]
    # Other methods are stored only for the planned analysis of an endpoint, if one imputation gives both limits.
    has_alternatives = request[:2] == (Target(target.endpoint), Policies.from_data_section(plan.data))
    has_alternatives &= result is evaluation.deciding_result.result
    estimate = build_estimate_record(
        result.estimand,
        result,
        plan.testing.confidence if request.claim else plan.get_confidence_level(endpoint),
        parts=dict(zip(_get_side_names(plan, target), evaluation.deciding_result.parts, strict=False)),
        other_methods=get_methods(plan.get_method_selector(endpoint)).values() if has_alternatives else (),
    )
    return Finding(
        **dict(estimate),
        hypothesis=_build_statement(request.claim, plan) if request.claim else None,
        p_value=evaluation.p_value,
        left_out=sum(
            sample_builder.count_omitted_rows(target.endpoint, level, request.policies)
            for level in target.levels or [None]
        ),
    )


def _get_side_names(plan: Plan, target: Target) -> list[str]:
    endpoint = plan.endpoints[target.endpoint]
    if len(target.levels) == 2:
        return [level.name for level in target.levels]
    return get_layout(plan).sampler().get_side_names(plan, endpoint)


def _build_statement(claim: Claim, plan: Plan) -> HypothesisStatement:
    between_levels = len(claim.target.levels) == 2
    name = "difference" if between_levels else format_parameter_name(plan.endpoints[claim.target.endpoint], plan)
    limits = {side: value for value, side in claim.nulls}
    return HypothesisStatement(
        null=format_null_hypothesis(name, claim.nulls),
        alternative=format_alternative_hypothesis(name, claim.nulls),
        above=limits.get(Side.ABOVE),
        below=limits.get(Side.BELOW),
        estimate_must_reach=claim.hypothesis.estimate_must_reach,
        test=claim.hypothesis.test,
    )
