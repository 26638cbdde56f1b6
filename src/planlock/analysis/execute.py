"""Executes a plan on a cohort: each view is evaluated on its own, and all hypotheses are decided together."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from planlock.analysis.decisions import Decisions, compute_simultaneous_bounds, decide_hypotheses
from planlock.analysis.descriptives import describe_study
from planlock.analysis.diagnostics import build_method_diagnostics
from planlock.analysis.disclosure import redact_views
from planlock.analysis.evaluation import EndpointEvaluation, EvaluationRequest, evaluate_endpoints
from planlock.analysis.findings import build_finding
from planlock.analysis.missing_outcomes import analyse_missing_outcomes
from planlock.analysis.roll_up import iter_roll_up_analyses
from planlock.analysis.samples import SampleBuilder
from planlock.analysis.sensitivity import PolicyVariation, iter_policy_variations
from planlock.analysis.subgroups import build_subgroup_finding, list_level_names
from planlock.designs.hooks.descriptives import DescriptionRequest, RecordFields
from planlock.protocol.claims import Claim, Level, Target, group_claims_by_stage
from planlock.protocol.plan import Plan
from planlock.protocol.policies import Policies
from planlock.protocol.views import View, list_views
from planlock.results.claims import Finding
from planlock.results.descriptives import MIN_SUBJECT_COUNT
from planlock.results.findings import Findings, SensitivityAnalysis, Threshold
from planlock.results.views import merge_view_findings
from planlock.rows.cohort import Cohort
from planlock.stats.intervals.effective_size import count_subjects

type LevelNames = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class _EvaluatedView:
    builder: SampleBuilder
    planned_requests: list[EvaluationRequest]
    sensitivity_requests: dict[PolicyVariation, list[EvaluationRequest]]
    evaluations: dict[EvaluationRequest, EndpointEvaluation]

    @property
    def planned_evaluations(self) -> dict[Target, EndpointEvaluation]:
        return {request.target: self.evaluations[request] for request in self.planned_requests}

    def build_finding(self, request: EvaluationRequest) -> Finding:
        return build_finding(self.builder, request, self.evaluations[request])


def iter_supported_claims(
    plan: Plan, cohorts: Iterable[Cohort], targets: Collection[Target] | None = None
) -> Iterator[list[bool]]:
    """Yield for each cohort whether `execute_plan` supports each claim, in the order of `group_claims_by_stage`.

    It is for simulations, so it computes no descriptive estimate and skips the stages behind a closed gate. With
    `targets`, only the entries of those claims are valid.
    """
    by_stage, views = group_claims_by_stage(plan), list_views(plan)
    claim_count = sum(map(len, by_stage.values()))
    stage_targets = ([claim for claim in claims if claim.target in (targets or ())] for claims in by_stage.values())
    earliest_claims = next(filter(None, stage_targets), [])
    for cohort in cohorts:
        evaluations = _evaluate_claims(views, cohort, earliest_claims)
        # No procedure rejects above alpha, and a hypothesis that is not rejected closes every later stage.
        p_values = [evaluation.p_value for evaluation in evaluations.values()]
        if p_values and all(p_value is None or p_value > plan.testing.alpha for p_value in p_values):
            yield [False] * claim_count
            continue
        supported: list[bool] = []
        for stage, claims in by_stage.items():
            evaluations |= _evaluate_claims(
                views, cohort, [claim for claim in claims if claim.target not in evaluations]
            )
            decisions = decide_hypotheses(plan, {stage: claims}, evaluations).by_target.values()
            supported += [decision.supports_claim for decision in decisions]
            if any(decision.verdict != "met" for decision in decisions):
                break
        yield supported + [False] * (claim_count - len(supported))


def _evaluate_claims(
    views: Sequence[View], cohort: Cohort, claims: Sequence[Claim]
) -> dict[Target, EndpointEvaluation]:
    evaluations: dict[Target, EndpointEvaluation] = {}
    for view in views:
        policies = Policies.from_data_section(view.plan.data)
        # A simulation may draw separate cohorts for the endpoints of one view.
        groups: dict[int, tuple[Cohort, list[EvaluationRequest]]] = {}
        for claim in claims:
            if claim.target.endpoint in view.plan.endpoints:
                endpoint_cohort = cohort.other_views.get(claim.target.endpoint, cohort)
                requests = groups.setdefault(id(endpoint_cohort), (endpoint_cohort, []))[1]
                requests.append(EvaluationRequest(claim.target, policies, claim))
        for endpoint_cohort, requests in groups.values():
            results = evaluate_endpoints(view.plan, endpoint_cohort, requests, include_parts=False)
            evaluations.update(zip((request.target for request in requests), results, strict=True))
    return evaluations


def execute_plan(plan: Plan, cohort: Cohort, min_subject_count: int = MIN_SUBJECT_COUNT) -> Findings:
    """Return the findings of `plan` as they may be published. See `Findings.min_subject_count`."""
    by_stage, views = group_claims_by_stage(plan), list_views(plan)
    claims = {claim.target: claim for stage in by_stage.values() for claim in stage}
    builders = [SampleBuilder(view.plan, cohort.get_view_cohort(view.plan)) for view in views]
    level_names = {name: list_level_names(builders, name) for name in plan.subgroups}
    evaluated_views = [_evaluate_view(builder, claims, level_names) for builder in builders]
    evaluations = {target: value for view in evaluated_views for target, value in view.planned_evaluations.items()}
    decisions = decide_hypotheses(plan, by_stage, evaluations)
    decided_fields = _build_decided_fields(plan, builders, evaluations, decisions)

    findings_by_view, cohort_sizes, curve_views = [], [], _select_curve_views(views)
    for index, evaluated in enumerate(evaluated_views):
        view_plan, view_cohort = evaluated.builder.plan, evaluated.builder.cohort
        statistics = {name: evaluations[Target(name)].result.statistics for name in view_plan.endpoints}
        request = DescriptionRequest(view_plan, view_cohort, min_subject_count)
        findings = Findings(
            success=decisions.success,
            stages=decisions.stages,
            roll_up_analyses=tuple(iter_roll_up_analyses(view_plan, view_cohort, claims)),
            **_build_view_fields(evaluated, decided_fields, level_names),
            **describe_study(request, statistics, counts_only=views[index] not in curve_views),
        )
        findings_by_view.append(findings)
        cohort_sizes.append(count_subjects(view_cohort.unit[view_cohort.analysed]))
    return merge_view_findings(plan, redact_views(plan, findings_by_view, cohort_sizes, min_subject_count))


def _select_curve_views(views: Sequence[View]) -> list[View]:
    """Return the views whose curves and distributions are published: the primary one, and those that need their own."""
    selected = [views[0]]
    for view in views[1:]:
        reads_numbers = any(endpoint.spec.input_kind != "call" for endpoint in view.plan.endpoints.values())
        if reads_numbers and not any(_has_same_outputs(view, other) for other in selected):
            selected.append(view)
    return selected


def _has_same_outputs(view: View, other: View) -> bool:
    """Return whether subtracting the two views' curves could give the outputs of the few subjects in only one."""
    has_same_rows = (view.reference_name, view.plan.data.roll_up) == (other.reference_name, other.plan.data.roll_up)
    return has_same_rows and not view.plan.models.keys().isdisjoint(other.plan.models)


def _evaluate_view(builder: SampleBuilder, claims: Mapping[Target, Claim], level_names: LevelNames) -> _EvaluatedView:
    plan, cohort = builder.plan, builder.cohort
    policies = Policies.from_data_section(plan.data)
    planned_requests = [
        EvaluationRequest(target, policies, claims.get(target)) for target in _iter_targets(plan, level_names)
    ]
    sensitivity_requests = {
        variation: [
            EvaluationRequest(Target(name), variation.policies, claims.get(Target(name)))
            for name in variation.endpoints
        ]
        for variation in iter_policy_variations(plan, cohort)
    }
    requests = [*planned_requests, *(request for group in sensitivity_requests.values() for request in group)]
    evaluations = dict(zip(requests, evaluate_endpoints(plan, cohort, requests), strict=True))
    return _EvaluatedView(builder, planned_requests, sensitivity_requests, evaluations)


def _iter_targets(plan: Plan, level_names: LevelNames) -> Iterator[Target]:
    yield from map(Target, plan.endpoints)
    for subgroup_name, subgroup in plan.subgroups.items():
        levels = [Level(subgroup_name, name) for name in level_names[subgroup_name]]
        pairs = list(combinations(levels[: len(subgroup.level_names)], 2)) if subgroup.hypothesis else []
        for name in subgroup.endpoints:
            yield from (Target(name, (level,)) for level in levels)
            yield from (Target(name, pair) for pair in pairs)


def _build_decided_fields(
    plan: Plan,
    builders: Sequence[SampleBuilder],
    evaluations: Mapping[Target, EndpointEvaluation],
    decisions: Decisions,
) -> dict[Target, RecordFields]:
    """Return the fields that the decision on each hypothesis adds to its `Finding`."""
    bounds = compute_simultaneous_bounds(plan, evaluations, decisions)
    diagnostics = build_method_diagnostics(plan, evaluations, decisions)
    for builder in builders:
        for target in filter(diagnostics.__contains__, map(Target, builder.plan.endpoints)):
            level = decisions.by_target[target].level
            analysis = analyse_missing_outcomes(builder, target.endpoint, evaluations[target], level)
            diagnostics[target] = diagnostics[target].model_copy(update={"missing_outcomes": analysis})
    return {
        target: {
            "verdict": decision.verdict,
            "explanation": decision.explanation,
            "p_adjusted": decision.p_adjusted,
            "supports_claim": decision.supports_claim,
            "borderline": evaluations[target].is_borderline(decision.level),
            "simultaneous": bounds.get(target),
            "diagnostics": diagnostics[target],
        }
        for target, decision in decisions.by_target.items()
    }


def _build_view_fields(
    view: _EvaluatedView, decided_fields: Mapping[Target, RecordFields], level_names: LevelNames
) -> RecordFields:
    """Return the fields of `Findings` that hold the flow and the estimates of `view`."""
    plan, evaluations = view.builder.plan, view.planned_evaluations
    findings = {
        request.target: view.build_finding(request).model_copy(update=decided_fields.get(request.target))
        for request in view.planned_requests
    }
    return {
        "flow": view.builder.cohort.flow,
        "operating_points": {
            name: Threshold(threshold=model.threshold)
            for name, model in plan.models.items()
            if model.threshold is not None
        },
        "endpoints": {name: findings[Target(name)] for name in plan.endpoints},
        "subgroups": {
            name: build_subgroup_finding(view.builder, name, level_names[name], findings, evaluations)
            for name in plan.subgroups
        },
        "sensitivity_analyses": tuple(
            SensitivityAnalysis(
                outputs=variation.outputs,
                policy=variation.policy,
                rows=variation.rows,
                endpoints={request.target.endpoint: view.build_finding(request) for request in group},
            )
            for variation, group in view.sensitivity_requests.items()
        ),
    }
