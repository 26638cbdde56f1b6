"""From p-values to decisions, through the gatekeeping stages. No hypothesis is decided anywhere else."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from planlock.analysis.evaluation import EndpointEvaluation
from planlock.analysis.records import to_finite_or_none
from planlock.catalogue.specs import Side
from planlock.protocol.claims import Claim, Target, group_claims_by_stage
from planlock.protocol.plan import Plan
from planlock.protocol.testing import Graph, ProcedureName, Stage
from planlock.protocol.wording import format_number
from planlock.results.claims import ProcedureStep, SimultaneousBounds, StageFinding, Verdict
from planlock.stats import multiplicity
from planlock.stats.multiplicity import Adjustment
from planlock.stats.statistic import FloatArray

_PROCEDURES = {
    "all": multiplicity.adjust_co_primary,
    "bonferroni": multiplicity.adjust_bonferroni,
    "holm": multiplicity.adjust_holm,
    "hochberg": multiplicity.adjust_hochberg,
    "fixed_sequence": multiplicity.adjust_fixed_sequence,
    "benjamini_hochberg": multiplicity.adjust_benjamini_hochberg,
}


@dataclass(frozen=True)
class HypothesisDecision:
    verdict: Verdict
    explanation: str
    p_adjusted: float | None = None
    level: float = 0.0
    """The one-sided significance level at which the hypothesis was tested; 0 if it was not tested."""
    supports_claim: bool = False


@dataclass(frozen=True)
class Decisions:
    success: bool | None
    """None if the plan has no primary hypothesis."""
    by_target: dict[Target, HypothesisDecision]
    stages: tuple[StageFinding, ...]
    adjustments: dict[Stage, Adjustment]


_NOT_TESTED = HypothesisDecision("not_tested", "A hypothesis of an earlier stage was not met.")


def decide_hypotheses(
    plan: Plan, claims_by_stage: Mapping[Stage, Sequence[Claim]], evaluations: Mapping[Target, EndpointEvaluation]
) -> Decisions:
    """Test each stage at the full alpha, provided that every hypothesis of the earlier stages was met."""
    by_target: dict[Target, HypothesisDecision] = {}
    stages = []
    adjustments = {}
    alpha = plan.testing.alpha
    for stage, claims in claims_by_stage.items():
        procedure = plan.testing.get_procedure(stage)
        stage_evaluations = [evaluations[claim.target] for claim in claims]
        is_open = all(decision.verdict == "met" for decision in by_target.values())
        if is_open:
            p_values = np.array([_get_family_p_value(evaluation) for evaluation in stage_evaluations])
            adjustments[stage] = adjust_p_values(procedure, claims, p_values, alpha)
            decisions = _decide_stage(stage_evaluations, adjustments[stage], procedure, alpha)
            order = adjustments[stage].order
        else:
            decisions = [_NOT_TESTED] * len(claims)
            order = list(range(len(claims)))
        by_target |= {claim.target: decision for claim, decision in zip(claims, decisions, strict=True)}
        steps = tuple(
            ProcedureStep(
                hypothesis=str(claims[index].target),
                p_value=stage_evaluations[index].p_value,
                level=decisions[index].level or None,
                verdict=decisions[index].verdict,
            )
            for index in order
        )
        stages.append(
            StageFinding(
                stage=stage,
                procedure=plan.testing.get_procedure_name(stage),
                alpha=alpha,
                opened=is_open,
                exploratory=procedure == "benjamini_hochberg",
                steps=steps,
            )
        )
    primary_claims = [by_target[claim.target].supports_claim for claim in claims_by_stage.get("primary", [])]
    return Decisions(any(primary_claims) if primary_claims else None, by_target, tuple(stages), adjustments)


def _get_family_p_value(evaluation: EndpointEvaluation) -> float:
    """Return 1 for a hypothesis that cannot be met, so that it stays in its family."""
    if evaluation.p_value is None or not evaluation.meets_estimate_requirement:
        return 1.0
    return evaluation.p_value


def adjust_p_values(
    procedure: ProcedureName | Graph, claims: Sequence[Claim], p_values: FloatArray, alpha: float
) -> Adjustment:
    """Apply `procedure` at the one-sided `alpha` to `p_values`, which are in the order of `claims`."""
    if not isinstance(procedure, Graph):
        return _PROCEDURES[procedure](p_values, alpha)
    names = [str(claim.target) for claim in claims]
    weights = np.array([procedure.weights.get(name, 0.0) for name in names])
    transitions = [[procedure.transitions.get(source, {}).get(name, 0.0) for name in names] for source in names]
    return multiplicity.adjust_graphical(p_values, alpha, weights, np.array(transitions))


def _decide_stage(
    evaluations: Sequence[EndpointEvaluation], adjustment: Adjustment, procedure: ProcedureName | Graph, alpha: float
) -> list[HypothesisDecision]:
    tests = zip(evaluations, adjustment.adjusted_p_values.tolist(), adjustment.levels.tolist(), strict=True)
    decisions = [_decide_hypothesis(evaluation, p_adjusted, level, alpha) for evaluation, p_adjusted, level in tests]
    if procedure == "benjamini_hochberg":
        return _withdraw_claims(decisions, "Nominally significant in an exploratory analysis, which supports no claim.")
    if procedure != "all":
        return decisions
    decisions = [
        replace(decision, p_adjusted=evaluation.p_value)
        for decision, evaluation in zip(decisions, evaluations, strict=True)
    ]
    if all(decision.supports_claim for decision in decisions):
        return decisions
    return _withdraw_claims(decisions, "Nominally significant; the co-primary criterion was not met.")


def _withdraw_claims(decisions: Sequence[HypothesisDecision], explanation: str) -> list[HypothesisDecision]:
    return [
        replace(decision, supports_claim=False, explanation=explanation) if decision.supports_claim else decision
        for decision in decisions
    ]


def _decide_hypothesis(
    evaluation: EndpointEvaluation, p_adjusted: float, level: float, alpha: float
) -> HypothesisDecision:
    if evaluation.p_value is None:
        return HypothesisDecision("not_estimable", "It could not be tested, and counts as not met.", None, level)
    if not level:
        explanation = "No alpha was passed to it, because an earlier hypothesis was not met."
        return HypothesisDecision("not_tested", explanation, p_adjusted)
    if evaluation.claim and not evaluation.meets_estimate_requirement:
        required = format_number(evaluation.claim.hypothesis.estimate_must_reach or 0)
        return HypothesisDecision("not_met", f"The estimate does not reach the required {required}.", p_adjusted, level)
    if p_adjusted <= alpha:
        explanation = f"The p-value is at most its significance level of {level:.4g}."
        return HypothesisDecision("met", explanation, p_adjusted, level, supports_claim=True)
    explanation = f"The p-value is above its significance level of {level:.4g}."
    return HypothesisDecision("not_met", explanation, p_adjusted, level)


def compute_simultaneous_bounds(
    plan: Plan, evaluations: Mapping[Target, EndpointEvaluation], decisions: Decisions
) -> dict[Target, SimultaneousBounds]:
    """Return simultaneous one-sided confidence bounds that agree with a weighted Bonferroni procedure's decisions.

    A rejected hypothesis gets its null value, and any other its confidence limit at its last level. If all are
    rejected, or the procedure has one step, each gets its limit at its initial level (Strassburger and Bretz, Stat Med
    2008;27:4914).
    """
    bounds = {}
    for stage, claims in group_claims_by_stage(plan).items():
        adjustment = decisions.adjustments.get(stage)
        uses_intervals = all(len(claim.nulls) == 1 and not claim.hypothesis.test for claim in claims)
        if not (adjustment and uses_intervals) or adjustment.initial_levels is None:
            continue
        rejected = adjustment.adjusted_p_values <= plan.testing.alpha
        is_single_step = plan.testing.get_procedure(stage) == "bonferroni"
        levels = adjustment.initial_levels
        if not (rejected.all() or is_single_step):
            levels = np.where(rejected, 0.0, adjustment.levels)
        for claim, level, is_rejected in zip(claims, levels.tolist(), rejected, strict=True):
            null_value, side = claim.nulls[0]
            inference = evaluations[claim.target].result.inference
            limit = inference.limit(level, side) if inference and level else -side * np.inf
            if not is_single_step and is_rejected != (side * limit > side * null_value):
                limit = null_value
            if side is Side.ABOVE:
                bounds[claim.target] = SimultaneousBounds(lower=to_finite_or_none(limit))
            else:
                bounds[claim.target] = SimultaneousBounds(upper=to_finite_or_none(limit))
    return bounds
