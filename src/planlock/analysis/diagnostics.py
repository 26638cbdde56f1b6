"""The origin, conventional analysis, design effect and tipping point of each tested hypothesis."""

from collections.abc import Mapping
from dataclasses import replace

from planlock.analysis.decisions import Decisions, HypothesisDecision, decide_hypotheses
from planlock.analysis.evaluation import EndpointEvaluation
from planlock.analysis.records import compute_limits
from planlock.analysis.tipping_point import compute_tipping_point
from planlock.catalogue.methods import get_conventional_method, get_methods
from planlock.catalogue.specs import MethodSelector
from planlock.protocol.claims import Target, group_claims_by_stage
from planlock.protocol.plan import Plan
from planlock.results.diagnostics import ClusterEffect, ConventionalAnalysis, MethodDiagnostics, MethodOrigin
from planlock.stats.design_effect import compute_design_effect
from planlock.stats.infer import EstimationResult, evaluate_estimands

# Above this product of rows and resamples, a bootstrap that the plan does not need would slow the run.
_MAX_RESAMPLED_ROW_COUNT = 200_000_000


def build_method_diagnostics(
    plan: Plan, evaluations: Mapping[Target, EndpointEvaluation], decisions: Decisions
) -> dict[Target, MethodDiagnostics]:
    """Return the diagnostics of each hypothesis in `decisions`."""
    selectors = {target: _get_selector(plan, target) for target in decisions.by_target}
    conventional_evaluations = {
        target: _apply_conventional_method(evaluations[target], selector) for target, selector in selectors.items()
    }
    conventional_decisions = decide_hypotheses(plan, group_claims_by_stage(plan), conventional_evaluations).by_target
    diagnostics = {}
    for target, decision in decisions.by_target.items():
        evaluation, selector = evaluations[target], selectors[target]
        conventional = clustering = tipping_point = None
        if conventional_evaluations[target] is not evaluation:
            conventional = _build_conventional_analysis(
                conventional_evaluations[target], plan.testing.confidence, conventional_decisions[target], decision
            )
        # An interaction is estimated from the results of two levels, not from samples.
        if selector.comparison_kind != "interaction":
            has_other_variance = selector.readers or selector.weighted or evaluation.result.estimand.metric.per_query
            if selector.clustered and not has_other_variance:
                clustering = _compute_cluster_effect(evaluation.result)
            if decision.verdict == "met":
                tipping_point = compute_tipping_point(evaluation, decision.level)
        diagnostics[target] = MethodDiagnostics(
            origin=_build_origin(evaluation.result, selector),
            conventional=conventional,
            clustering=clustering,
            tipping_point=tipping_point,
        )
    return diagnostics


def _build_origin(result: EstimationResult, selector: MethodSelector) -> MethodOrigin:
    """Return the origin of the method that gave the limits: the planned one, or its fallback."""
    origin = result.estimand.method.origin
    if result.inference and (fallback := get_methods(selector).get(result.inference.fallback_name)):
        formula = f"For these data its limits are those of `{fallback.name}`. {fallback.origin.formula}"
        origin = replace(fallback.origin, formula=formula.strip())
    return MethodOrigin(kind=origin.kind, implementation=origin.implementation or None, formula=origin.formula or None)


def _get_selector(plan: Plan, target: Target) -> MethodSelector:
    endpoint = plan.endpoints[target.endpoint]
    return plan.get_contrast_selector(endpoint) if len(target.levels) == 2 else plan.get_method_selector(endpoint)


def _apply_conventional_method(evaluation: EndpointEvaluation, selector: MethodSelector) -> EndpointEvaluation:
    """Return `evaluation` under the conventional method, or unchanged if there is none to set beside the planned one.

    The bootstrap is the conventional method of last resort, and is drawn only to check one of planlock's own.
    """
    method, planned, resampling = get_conventional_method(selector), evaluation.result.estimand, evaluation.resampling
    if not (method and resampling) or method == planned.method or selector.comparison_kind == "interaction":
        return evaluation
    if method.uses_resamples and not planned.method.uses_resamples:
        resampled_row_count = resampling.resamples * max(len(sample.unit) for sample in planned.samples)
        if planned.method.origin.kind != "own" or resampled_row_count > _MAX_RESAMPLED_ROW_COUNT:
            return evaluation
        return evaluation.map_results(
            lambda result: evaluate_estimands([replace(result.estimand, method=method)], resampling)[0]
        )
    return evaluation.map_results(lambda result: result.apply_method(method))


def _build_conventional_analysis(
    evaluation: EndpointEvaluation, confidence: float, decision: HypothesisDecision, planned: HypothesisDecision
) -> ConventionalAnalysis:
    lower, upper = compute_limits(evaluation.result.inference, confidence)
    is_met = decision.verdict == "met"
    return ConventionalAnalysis(
        method=evaluation.result.estimand.method.name,
        confidence=confidence,
        lower=lower,
        upper=upper,
        p_value=evaluation.p_value,
        met=is_met,
        agrees=is_met == (planned.verdict == "met"),
    )


def _compute_cluster_effect(result: EstimationResult) -> ClusterEffect | None:
    design_effect = compute_design_effect(result)
    if design_effect is None:
        return None
    statistics = result.statistics[:1] if result.estimand.paired else result.statistics
    row_count = sum(len(statistic.unit) for statistic in statistics)
    return ClusterEffect(design_effect=design_effect, effective_size=row_count / design_effect)
