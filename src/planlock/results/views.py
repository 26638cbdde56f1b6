"""The findings of a plan with several views: stored as one record, and read back view by view."""

from collections.abc import Sequence
from typing import Any

from planlock.protocol.plan import Plan
from planlock.protocol.views import View, list_views
from planlock.results.findings import Findings, ViewFindings
from planlock.results.results import Results
from planlock.results.subgroups import SubgroupFinding


def merge_view_findings(plan: Plan, findings_by_view: Sequence[Findings]) -> Findings:
    """Return the findings of the primary view, which is first, with the endpoints and subgroups of all views.

    An estimate is stored once, so `other_views` keeps only each view's counts, descriptives and sensitivity analyses.
    """
    primary, *others = findings_by_view
    if not others:
        return primary
    endpoints = {name: finding for view in findings_by_view for name, finding in view.endpoints.items()}
    thresholds = {name: point for view in findings_by_view for name, point in view.operating_points.items()}
    return primary.model_copy(
        update={
            "endpoints": {name: endpoints[name] for name in plan.endpoints},
            "operating_points": {name: thresholds[name] for name in plan.models if name in thresholds},
            "stages": findings_by_view[-1].stages,
            "subgroups": {
                name: _merge_subgroups([view.subgroups[name] for view in findings_by_view if name in view.subgroups])
                for name in plan.subgroups
            },
            "other_views": tuple(map(_build_view_record, others)),
        }
    )


def list_view_results(results: Results) -> list[tuple[View, Results]]:
    """Return each view, primary first, with the results that a plan of that view alone would have stored.

    `success` and `stages` remain those of the whole plan.
    """
    views = list_views(results.plan)
    if not results.plan.has_views:
        return [(views[0], results)]
    records = [results, *(record.findings for record in results.other_views)]
    return [(view, _select_view(results, view.plan, record)) for view, record in zip(views, records, strict=True)]


def get_primary_results(results: Results) -> Results:
    return list_view_results(results)[0][1]


def _select_view(results: Results, plan: Plan, record: Findings) -> Results:
    fields: dict[str, Any] = {name: getattr(record, name) for name in Findings.model_fields}
    subgroups = {
        name: _select_endpoints(results.subgroups[name], subgroup.endpoints).model_copy(
            update={"sizes": record.subgroups[name].sizes}
        )
        for name, subgroup in plan.subgroups.items()
        if subgroup.endpoints
    }
    fields |= {
        "plan": plan,
        "success": results.success,
        "stages": results.stages,
        "endpoints": {name: results.endpoints[name] for name in plan.endpoints},
        "subgroups": subgroups,
        "other_views": (),
    }
    return results.model_copy(update=fields)


def _build_view_record(findings: Findings) -> ViewFindings:
    subgroups = {
        name: SubgroupFinding(sizes=subgroup.sizes, levels={}) for name, subgroup in findings.subgroups.items()
    }
    update = {"success": None, "endpoints": {}, "stages": (), "subgroups": subgroups}
    return ViewFindings(endpoints=tuple(findings.endpoints), findings=findings.model_copy(update=update))


def _list_fields_by_endpoint() -> list[str]:
    return [name for name in SubgroupFinding.model_fields if name not in ("sizes", "levels", "contrasts")]


def _merge_subgroups(subgroups: Sequence[SubgroupFinding]) -> SubgroupFinding:
    """Return one subgroup's findings from all views. They have the same levels, and `sizes` is that of the first."""
    fields: dict[str, Any] = {
        field: {name: value for subgroup in subgroups for name, value in getattr(subgroup, field).items()}
        for field in _list_fields_by_endpoint()
    }
    fields["contrasts"] = tuple(contrast for subgroup in subgroups for contrast in subgroup.contrasts)
    fields["levels"] = {
        level: {name: finding for subgroup in subgroups for name, finding in subgroup.levels[level].items()}
        for level in subgroups[0].levels
    }
    return subgroups[0].model_copy(update=fields)


def _select_endpoints(subgroup: SubgroupFinding, names: Sequence[str]) -> SubgroupFinding:
    fields: dict[str, Any] = {
        field: {name: value for name, value in getattr(subgroup, field).items() if name in names}
        for field in _list_fields_by_endpoint()
    }
    fields["contrasts"] = tuple(contrast for contrast in subgroup.contrasts if contrast.endpoint in names)
    fields["levels"] = {level: {name: findings[name] for name in names} for level, findings in subgroup.levels.items()}
    return subgroup.model_copy(update=fields)
