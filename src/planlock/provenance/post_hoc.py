"""Mark the findings that a change made after the test set was opened affects.

Two rules keep a post hoc result from passing for a pre-specified one. A verdict reads `met` only where the original
analysis gave that same finding, and `success` is true only if the original analysis succeeded.
"""

from typing import Any

from planlock.analysis.compare import find_differences
from planlock.protocol.plan import Plan
from planlock.results.claims import Finding, ProcedureStep, StageFinding
from planlock.results.evidence import OriginalAnalysis, PostHoc
from planlock.results.findings import Findings
from planlock.results.subgroups import SubgroupFinding

_POST_HOC_VERDICTS = {"met": "post_hoc_met", "not_met": "post_hoc_not_met"}
# Sections that either are compared entry by entry, or bear on an analysis only through the numbers of its finding.
_EXCLUDED_SECTIONS = {
    **dict.fromkeys(
        ["study", "sample_size", "evidence", "testing", "bootstrap", "endpoints", "subgroups", "models"], True
    ),
    "data": {"file", "flow"},
    "baseline": True,
}


def mark_post_hoc(
    findings: Findings,
    plan: Plan,
    original: OriginalAnalysis,
    original_plan: Plan | None,
    *,
    amended: bool,
    new_data: bool,
) -> tuple[Findings, PostHoc]:
    """Mark each analysis in `findings` that differs from `original` in its definition or its numbers.

    `amended` and `new_data` say whether `plan` and the data differ from those of the original analysis.
    """
    original_findings = original.findings
    endpoints = {name: _mark_verdict(finding) for name, finding in findings.endpoints.items()}
    subgroups = {name: _mark_subgroup(finding) for name, finding in findings.subgroups.items()}
    changed_endpoints, changed_subgroups = list(endpoints), list(subgroups)
    if original_findings and original_plan:
        unchanged_endpoints = _find_unchanged_endpoints(original_plan, plan)
        for name, finding in findings.endpoints.items():
            # Whether a finding supports a claim depends on the others, so it is no change in this one.
            if name in unchanged_endpoints and not find_differences(
                original_findings.endpoints[name], finding, {"supports_claim"}, original.release
            ):
                endpoints[name] = _limit_claim(finding, original_findings.endpoints[name])
                changed_endpoints.remove(name)
        for name, subgroup in findings.subgroups.items():
            endpoint_names = {endpoint for level in subgroup.levels.values() for endpoint in level}
            is_unchanged = (
                endpoint_names <= unchanged_endpoints and original_plan.subgroups.get(name) == plan.subgroups[name]
            )
            if is_unchanged and not find_differences(
                original_findings.subgroups[name], subgroup, release=original.release
            ):
                subgroups[name] = subgroup
                changed_subgroups.remove(name)
    stages = tuple(_mark_stage(stage, changed_endpoints, bool(changed_subgroups)) for stage in findings.stages)
    record = PostHoc(
        amended=amended,
        new_data=new_data,
        original=original,
        original_plan=original_plan,
        success=findings.success,
        endpoints=tuple(changed_endpoints),
        subgroups=tuple(changed_subgroups),
    )
    success = _compute_success(original_findings, original_plan or plan, findings.success)
    update = {"success": success, "endpoints": endpoints, "subgroups": subgroups, "stages": stages}
    return findings.model_copy(update=update), record


def _compute_success(original: Findings | None, original_plan: Plan, current_success: bool | None) -> bool | None:
    """Return True only if `original` succeeded and the changed analysis does not fail."""
    if original is None:
        return False if any(endpoint.hypothesis for endpoint in original_plan.endpoints.values()) else None
    return original.success and current_success is not False


def _find_unchanged_endpoints(original: Plan, plan: Plan) -> set[str]:
    """Return the endpoints that `original` and `plan` define equally. Equal numbers alone could be a coincidence."""
    descriptive_keys = {"name", "description", "title", "assume"}
    return {
        name
        for name, endpoint in plan.endpoints.items()
        if name in original.endpoints
        and _dump_shared_sections(original, name) == _dump_shared_sections(plan, name)
        and original.endpoints[name].model_dump(exclude=descriptive_keys)
        == endpoint.model_dump(exclude=descriptive_keys)
        and all(
            original.models[model].model_dump(exclude=descriptive_keys)
            == plan.models[model].model_dump(exclude=descriptive_keys)
            for model in endpoint.model_names
        )
    }


def _dump_shared_sections(plan: Plan, endpoint_name: str) -> dict[str, Any]:
    """Return the sections outside `_EXCLUDED_SECTIONS` as they apply to one endpoint."""
    plan = plan.apply_view_keys(plan.endpoints[endpoint_name])
    values = plan.model_dump(exclude=_EXCLUDED_SECTIONS)  # type: ignore[arg-type]
    if not plan.data.roll_up:
        values["data"].pop("positive_reference_decides", None)
    return values


def _limit_claim(finding: Finding, original: Finding) -> Finding:
    """Return `finding`, which supports no claim if `original` supported none."""
    if original.supports_claim:
        return finding
    return finding.model_copy(update={"supports_claim": original.supports_claim, "explanation": original.explanation})


def _mark_verdict[Tested: Finding | ProcedureStep](tested: Tested) -> Tested:
    update: dict[str, object] = {"verdict": _POST_HOC_VERDICTS.get(tested.verdict or "", tested.verdict)}
    if isinstance(tested, Finding) and tested.verdict:
        update |= {"supports_claim": False, "explanation": "This analysis is post hoc, and supports no claim."}
    return tested.model_copy(update=update)  # type: ignore[return-value]


def _mark_subgroup(subgroup: SubgroupFinding) -> SubgroupFinding:
    levels = {
        level: {name: _mark_verdict(finding) for name, finding in findings.items()}
        for level, findings in subgroup.levels.items()
    }
    return subgroup.model_copy(update={"levels": levels, "contrasts": tuple(map(_mark_verdict, subgroup.contrasts))})


def _mark_stage(stage: StageFinding, changed_endpoints: list[str], has_changed_subgroups: bool) -> StageFinding:
    steps = []
    for step in stage.steps:
        is_changed = has_changed_subgroups if stage.stage == "subgroups" else step.hypothesis in changed_endpoints
        steps.append(_mark_verdict(step) if is_changed else step)
    return stage.model_copy(update={"steps": tuple(steps)})
