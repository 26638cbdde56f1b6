"""Withholding of the estimates that would disclose the measurements of a few subjects.

The rules read only the findings and the plan, so they also apply to the results that release 0.1.0 stored.
"""

import math
from collections.abc import Collection, Mapping, Sequence

from planlock.analysis.descriptives import list_model_describers
from planlock.analysis.view_disclosure import EndpointScope, find_differenced_scopes
from planlock.designs.hooks.descriptives import RecordFields
from planlock.designs.registry import get_layout, get_outcome_type
from planlock.protocol.claims import Level, Target
from planlock.protocol.plan import Plan
from planlock.protocol.views import list_views
from planlock.results.claims import Finding, StageFinding
from planlock.results.descriptives import MIN_SUBJECT_COUNT, Descriptives, ModelDescriptives
from planlock.results.estimate import Estimate
from planlock.results.evidence import OriginalAnalysis
from planlock.results.findings import Findings
from planlock.results.results import Results
from planlock.results.subgroups import Heterogeneity, PooledEstimate, SubgroupFinding

_SMALL_GROUP_REASON = "Withheld for privacy: it describes fewer than {} subjects."
_OTHER_SET_REASON = "Withheld for privacy: its analysis set differs from another by very few subjects."
_COMPLEMENT_REASON = "Withheld for privacy: a withheld estimate could be derived from it."


def redact_views(
    plan: Plan, findings_by_view: Sequence[Findings], cohort_sizes: Sequence[int], min_subject_count: int
) -> Sequence[Findings]:
    """Return each view without the estimates, limits and p-values of small groups. Verdicts and counts are kept.

    `cohort_sizes` are the numbers of subjects that any endpoint of each view analyses.
    """
    if min_subject_count == 1:
        return findings_by_view
    differenced_scopes = find_differenced_scopes(plan, findings_by_view, min_subject_count)
    redacted, stages = [], findings_by_view[0].stages
    for view, findings, cohort_size in zip(list_views(plan), findings_by_view, cohort_sizes, strict=True):
        rules = _DisclosureRules(view.plan, cohort_size, min_subject_count, max(cohort_sizes), differenced_scopes)
        redacted.append(_redact_findings(findings.model_copy(update={"stages": stages}), rules))
        # Each view redacts the p-values of its own hypotheses.
        stages = redacted[-1].stages
    return redacted


def _redact_findings[T: Findings](findings: T, rules: _DisclosureRules) -> T:
    plan, min_subject_count = rules.plan, rules.min_subject_count
    endpoints = rules.redact_endpoints(findings.endpoints)
    subgroups = {name: rules.redact_subgroup(name, subgroup) for name, subgroup in findings.subgroups.items()}
    withheld_targets = _list_withheld_targets(endpoints, subgroups)
    descriptives = findings.descriptives
    if rules.has_small_complement(endpoints):
        descriptives = _redact_means(descriptives)
    findings = findings.model_copy(
        update={
            "min_subject_count": min_subject_count,
            "endpoints": endpoints,
            "subgroups": subgroups,
            "stages": tuple(_redact_steps(stage, withheld_targets) for stage in findings.stages),
            "sensitivity_analyses": tuple(
                analysis.model_copy(update={"endpoints": rules.redact_endpoints(analysis.endpoints)})
                for analysis in findings.sensitivity_analyses
            ),
            "roll_up_analyses": tuple(
                analysis.model_copy(update={"endpoints": rules.redact_endpoints(analysis.endpoints)})
                for analysis in findings.roll_up_analyses
            ),
            "descriptives": descriptives,
        }
    )
    return findings.model_copy(update=get_layout(plan).describer().redact_findings(findings))


def redact_results(results: Results) -> Results:
    """Return `results` as they may be rendered. Only those that were stored without disclosure control change."""
    if results.post_hoc:
        original = redact_original(results.post_hoc.original, results.post_hoc.original_plan)
        results = results.model_copy(update={"post_hoc": results.post_hoc.model_copy(update={"original": original})})
    return _redact_stored_findings(results, results.plan)


def redact_original(original: OriginalAnalysis, plan: Plan | None) -> OriginalAnalysis:
    """Return `original`, the analysis of `plan`, as it may be copied into new results."""
    if not (original.findings and plan):
        return original
    return original.model_copy(update={"findings": _redact_stored_findings(original.findings, plan)})


class _DisclosureRules:
    def __init__(
        self,
        plan: Plan,
        cohort_size: int,
        min_subject_count: int,
        study_size: int,
        differenced_scopes: Collection[EndpointScope] = (),
    ) -> None:
        """`plan` and `cohort_size` are those of one view, and `study_size` is the size of the largest view."""
        self.study_size = study_size
        self.differenced_scopes = differenced_scopes
        self.plan = plan
        self.cohort_size = cohort_size
        self.min_subject_count = min_subject_count
        self.measurements, self.order_statistics = set[str](), set[str]()
        for name, endpoint in plan.endpoints.items():
            describer = get_outcome_type(plan, endpoint).describer()
            if describer.is_measurement(endpoint):
                self.measurements.add(name)
            if describer.is_order_statistic(endpoint):
                self.order_statistics.add(name)

    def redact_endpoints(self, findings: Mapping[str, Finding]) -> dict[str, Finding]:
        published = dict(findings)
        for name, finding in findings.items():
            # A whole cohort this small is a trial of the software, and its estimate is the study's only result.
            is_exempt = self.study_size < self.min_subject_count and not self.plan.endpoints[name].where
            # A `where` selects a group, as a level of a subgroup does.
            required = self._get_min_group_size(name) if self.plan.endpoints[name].where else self.min_subject_count
            if name in self.measurements and not is_exempt and _is_small(finding, required):
                published[name] = _redact_finding(finding, _SMALL_GROUP_REASON.format(required))
            elif name in self.measurements and (name, None) in self.differenced_scopes:
                published[name] = _redact_finding(finding, _OTHER_SET_REASON)
            elif name in self.order_statistics:
                # Each further confidence level would publish two more subjects' values.
                published[name] = _redact_other_limits(finding)
        return published

    def redact_subgroup(self, subgroup_name: str, subgroup: SubgroupFinding) -> SubgroupFinding:
        levels = {level: dict(findings) for level, findings in subgroup.levels.items()}
        heterogeneity, pooled = dict(subgroup.heterogeneity), dict(subgroup.pooled)
        for name in self.measurements.intersection(*levels.values()):
            reasons = self._select_withheld_levels(name, {level: findings[name] for level, findings in levels.items()})
            if (name, None) in self.differenced_scopes or (name, subgroup_name) in self.differenced_scopes:
                reasons = dict.fromkeys(levels, _OTHER_SET_REASON)
            for level, reason in reasons.items():
                levels[level][name] = _redact_finding(levels[level][name], reason)
            if name in pooled and not reasons.keys().isdisjoint(pooled[name].weights):
                scale, confidence = pooled[name].scale, pooled[name].confidence
                pooled[name] = PooledEstimate(scale=scale, confidence=confidence, reason=_COMPLEMENT_REASON)
            published_count = sum(findings[name].estimate is not None for findings in levels.values())
            if reasons and not published_count and name in heterogeneity:
                heterogeneity[name] = Heterogeneity(statistic=None, df=None, p_value=None, reason=_COMPLEMENT_REASON)
        contrasts = tuple(
            _redact_finding(contrast, _COMPLEMENT_REASON)
            if any(levels[level][contrast.endpoint].withheld for level in (contrast.first, contrast.second))
            else contrast
            for contrast in subgroup.contrasts
        )
        update = {"levels": levels, "contrasts": contrasts, "heterogeneity": heterogeneity, "pooled": pooled}
        return subgroup.model_copy(update=update)

    def has_small_complement(self, findings: Mapping[str, Finding]) -> bool:
        """Return whether an endpoint's `where` omits so few subjects that the cohort's mean would disclose theirs."""
        return any(
            0 < self.cohort_size - findings[name].subjects < self.min_subject_count
            for name in self.measurements
            if self.plan.endpoints[name].where
        )

    def _get_min_group_size(self, endpoint_name: str) -> int:
        """Below 9 subjects, the 95% limits of a median are the minimum and the maximum, so it needs twice as many."""
        return self.min_subject_count * (2 if endpoint_name in self.order_statistics else 1)

    def _select_withheld_levels(self, endpoint_name: str, findings: Mapping[str, Finding]) -> dict[str, str]:
        """Return the reason for each withheld level.

        Subtraction from the total gives the pooled estimate of the withheld levels. The next smallest levels are
        therefore withheld too, until that estimate covers enough subjects on each side of a comparison.
        """
        required = self._get_min_group_size(endpoint_name)
        reasons = {
            level: _SMALL_GROUP_REASON.format(required)
            for level, finding in findings.items()
            if _is_small(finding, required)
        }
        candidates = [level for level, finding in findings.items() if finding.subjects and level not in reasons]
        # A subject with several rows can be in several levels, so the counts of clustered levels do not add up.
        pool_counts = max if self.plan.data.is_clustered else sum
        for level in sorted(candidates, key=lambda level: findings[level].subjects):
            counts_by_side = zip(*(_list_subject_counts(findings[name]) for name in reasons), strict=True)
            if not any(0 < pool_counts(counts) < self.min_subject_count for counts in counts_by_side):
                break
            reasons[level] = _COMPLEMENT_REASON
        return reasons


def _list_subject_counts(estimate: Estimate) -> list[int]:
    return [estimate.subjects, *(side.subjects for side in estimate.parts.values())]


def _is_small(estimate: Estimate, min_subject_count: int) -> bool:
    return any(0 < count < min_subject_count for count in _list_subject_counts(estimate))


def _redact_finding[T: Estimate](estimate: T, reason: str) -> T:
    update: RecordFields = dict.fromkeys(["estimate", "lower", "upper", "events"])
    update |= {"withheld": True, "reason": reason, "other_intervals": ()}
    update["parts"] = {name: _redact_finding(side, reason) for name, side in estimate.parts.items()}
    if isinstance(estimate, Finding):
        update |= dict.fromkeys(["p_value", "p_adjusted", "simultaneous", "diagnostics"])
        update["explanation"] = reason if estimate.verdict else None
    return estimate.model_copy(update=update)


def _redact_other_limits(finding: Finding) -> Finding:
    """Return `finding` without the limits of any method but the planned one. The conventional verdict is kept."""
    diagnostics = finding.diagnostics
    if diagnostics and diagnostics.conventional:
        conventional = diagnostics.conventional.model_copy(update={"lower": None, "upper": None})
        diagnostics = diagnostics.model_copy(update={"conventional": conventional})
    return finding.model_copy(update={"other_intervals": (), "diagnostics": diagnostics})


def _list_withheld_targets(endpoints: Mapping[str, Finding], subgroups: Mapping[str, SubgroupFinding]) -> set[str]:
    findings = {Target(name): finding for name, finding in endpoints.items()}
    for subgroup_name, subgroup in subgroups.items():
        for level, level_findings in subgroup.levels.items():
            for name, finding in level_findings.items():
                findings[Target(name, (Level(subgroup_name, level),))] = finding
        for contrast in subgroup.contrasts:
            pair = Level(subgroup_name, contrast.first), Level(subgroup_name, contrast.second)
            findings[Target(contrast.endpoint, pair)] = contrast
    return {str(target) for target, finding in findings.items() if finding.withheld}


def _redact_steps(stage: StageFinding, withheld_targets: set[str]) -> StageFinding:
    steps = tuple(
        step.model_copy(update={"p_value": None}) if step.hypothesis in withheld_targets else step
        for step in stage.steps
    )
    return stage.model_copy(update={"steps": steps})


def _redact_means(descriptives: Descriptives) -> Descriptives:
    models = {}
    for model_name, model in descriptives.models.items():
        measures = {
            name: summary.model_copy(update={"mean": None, "sd": None}) for name, summary in model.measures.items()
        }
        models[model_name] = model.model_copy(update={"measures": measures, "agreement": None})
    arms = {name: _redact_means(arm) for name, arm in descriptives.arms.items()}
    return descriptives.model_copy(update={"models": models, "arms": arms})


def _redact_stored_findings[T: Findings](findings: T, plan: Plan) -> T:
    if findings.min_subject_count > 1:
        return findings
    findings = findings.model_copy(update={"descriptives": _redact_stored_descriptives(findings.descriptives, plan)})
    cohort_size = findings.descriptives.cohort.subjects
    return _redact_findings(findings, _DisclosureRules(plan, cohort_size, MIN_SUBJECT_COUNT, cohort_size))


def _redact_stored_descriptives(stored: Descriptives, plan: Plan) -> Descriptives:
    # Stored curves count rows, so each subject is taken to have the mean number of rows.
    min_row_count = MIN_SUBJECT_COUNT * max(1, math.ceil(stored.cohort.rows / max(stored.cohort.subjects, 1)))
    models = {}
    for name, model in stored.models.items():
        update: RecordFields = {}
        for describer in list_model_describers(plan, name):
            update |= describer.redact_stored_model(model, min_row_count)
        models[name] = ModelDescriptives(calls=model.calls) if stored.arms else model.model_copy(update=update)
    arms = {name: _redact_stored_descriptives(arm, plan) for name, arm in stored.arms.items()}
    return stored.model_copy(update={"models": models, "arms": arms})
