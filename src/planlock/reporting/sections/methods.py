"""The statistical methods. The titles and citations of methods come from the catalogue."""

from collections.abc import Iterator
from typing import NamedTuple

from planlock.catalogue.procedures import EXACT_TESTS, PROCEDURES
from planlock.catalogue.specs import Method, Side
from planlock.designs.registry import get_layout
from planlock.document import formats
from planlock.document.blocks import Block, Paragraph
from planlock.narrative import outline
from planlock.narrative.outline import PlanPart
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.titles import format_endpoint_title, format_level_title
from planlock.narrative.views import join_view_blocks
from planlock.protocol.claims import Target, group_claims_by_stage, has_equivalence_hypothesis
from planlock.protocol.nulls import orient_hypothesis
from planlock.protocol.plan import Plan
from planlock.protocol.testing import Graph
from planlock.protocol.views import list_views
from planlock.protocol.wording import format_list, format_metric_title, format_null_hypothesis
from planlock.reporting.sections.endpoints import format_plain_metric_title

_PROSE = ProseTemplate("statistical_methods")
_MAX_NAMED_LEVEL_COUNT = 6


class _MethodUse(NamedTuple):
    method: Method
    prefix: str
    """Such as "paired difference in "."""
    metric_title: str
    unique_title: str
    """The title that identifies this use if another with the same prefix and metric has another method."""


def _list_method_uses(plan: Plan) -> Iterator[_MethodUse]:
    for name, endpoint in plan.endpoints.items():
        title = format_plain_metric_title(plan, endpoint)
        if endpoint.event:
            title = "proportions"
        elif endpoint.parameters:
            title = format_metric_title(endpoint, plan)
        phrase, averaged = format_endpoint_title(plan, name), "reader-averaged " if endpoint.readers else ""
        if endpoint.comparison_kind == "single":
            yield _MethodUse(plan.get_method(endpoint), averaged, title, phrase)
            continue
        pairing = "paired " if endpoint.versus else ""
        preposition = "in" if endpoint.scale == "difference" else "of"
        prefix = f"{pairing}{endpoint.scale.replace('_', ' ')} {preposition} {averaged}"
        yield _MethodUse(plan.get_method(endpoint), prefix if endpoint.spec.function else averaged, title, phrase)
        if endpoint.spec.function:
            yield _MethodUse(plan.get_side_method(endpoint), averaged, title, f"two sides of the {phrase}")
    for subgroup_name, subgroup in plan.subgroups.items():
        for name in subgroup.endpoints if subgroup.hypothesis else ():
            phrase, method = format_endpoint_title(plan, name), plan.get_contrast_method(subgroup, name)
            unique_title = f"differences between levels of {subgroup_name} in {phrase}"
            yield _MethodUse(method, "differences between subgroups in ", phrase, unique_title)


def list_planned_methods(plan: Plan) -> list[Method]:
    """Return the interval methods of the endpoints, of their sides and of the contrasts between subgroups."""
    return [use.method for use in _list_method_uses(plan)]


def _format_method_purposes(uses: list[_MethodUse], method: Method) -> str:
    """Return a phrase such as "the sensitivity and specificity, and for the paired difference in sensitivity"."""
    titles_by_prefix: dict[str, list[str]] = {}
    other_targets = {(use.prefix, use.metric_title) for use in uses if use.method.title != method.title}
    for use in uses:
        if use.method.title != method.title:
            continue
        if (use.prefix, use.metric_title) in other_targets:
            titles_by_prefix.setdefault("", []).append(use.unique_title)
        else:
            titles_by_prefix.setdefault(use.prefix, []).append(use.metric_title)
    phrases = (f"{prefix}{format_list(dict.fromkeys(titles))}" for prefix, titles in titles_by_prefix.items())
    # A possessive, as in "Cohen’s kappa", takes no article.
    return ", and for ".join(phrase if phrase.split()[0].endswith("’s") else f"the {phrase}" for phrase in phrases)


def _build_unit_of_analysis(plan: Plan) -> Iterator[Paragraph]:
    yield _PROSE.render_paragraph("unit_of_analysis", plan, unit=get_layout(plan).reporter().get_counted_noun(plan))


def _build_analysis_set(plan: Plan) -> Iterator[Block]:
    views = list_views(plan)
    if len(views) == 1:
        yield _PROSE.render_paragraph("analysis_set", views[0].plan, has_several_views=False)
        return
    # Views with the same exclusions share a paragraph, so the rule on usable records is stated once, after them.
    yield from join_view_blocks(
        plan, [(view, [_PROSE.render_paragraph("analysis_set", view.plan, has_several_views=True)]) for view in views]
    )
    yield _PROSE.render_paragraph("usable_records", plan)


def _build_missing_data(plan: Plan) -> Iterator[Paragraph]:
    yield _PROSE.render_paragraph("missing_data", plan)


def _build_worst_case_directions(plan: Plan) -> Iterator[Paragraph]:
    view_plans = [view.plan for view in list_views(plan)]
    imputed_plans = [view for view in view_plans if "worst_case" in (view.data.on_missing, view.data.on_indeterminate)]
    endpoints = [endpoint for view in imputed_plans for endpoint in view.endpoints.values()]
    yield _PROSE.render_paragraph(
        "worst_case_directions",
        has_comparison=any(endpoint.comparison_kind != "single" for endpoint in endpoints),
        has_equivalence=any(map(has_equivalence_hypothesis, imputed_plans)),
    )


def _build_estimation(plan: Plan) -> Iterator[Paragraph]:
    levels = sorted({plan.get_confidence_level(endpoint) for endpoint in plan.endpoints.values()})
    uses = list(_list_method_uses(plan))
    methods = {use.method.title: use.method for use in uses}.values()
    yield _PROSE.render_paragraph(
        "estimation",
        plan,
        levels=list(map(formats.format_confidence_level, levels)),
        methods=[(method, _format_method_purposes(uses, method)) for method in methods],
    )


def _build_bootstrap(plan: Plan) -> Iterator[Paragraph]:
    if any(use.method.uses_resamples for use in _list_method_uses(plan)):
        yield _PROSE.render_paragraph("bootstrap", plan)


def _format_target(target: Target) -> str:
    """Return a phrase such as "sensitivity in female against male"."""
    levels = " against ".join(level.name for level in target.levels)
    return f"{target.endpoint} in {levels}" if levels else target.endpoint


def _build_testing(plan: Plan) -> Iterator[Paragraph]:
    stages = group_claims_by_stage(plan)
    if not stages:
        yield _PROSE.render_paragraph("no_tests")
        return
    exact_tests = [
        (format_endpoint_title(plan, name), EXACT_TESTS[endpoint.hypothesis.test])
        for name, endpoint in plan.endpoints.items()
        if endpoint.hypothesis and endpoint.hypothesis.test
    ]
    yield _PROSE.render_paragraph(
        "testing", plan, stages=stages, exact_tests=exact_tests, has_equivalence=has_equivalence_hypothesis(plan)
    )
    for stage, claims in stages.items():
        procedure_name, procedure = plan.testing.get_procedure_name(stage), plan.testing.get_procedure(stage)
        is_single_test = len(claims) == 1 and procedure_name not in ("graph", "benjamini_hochberg")
        yield _PROSE.render_paragraph(
            "stage",
            stage=stage.removesuffix("s"),
            names=[
                str(claim.target) if isinstance(procedure, Graph) else _format_target(claim.target) for claim in claims
            ],
            procedure=None if is_single_test else PROCEDURES[procedure_name],
            graph=procedure if isinstance(procedure, Graph) else None,
        )


def _build_subgroup_methods(plan: Plan) -> Iterator[Paragraph]:
    factors_by_endpoints: dict[tuple[str, ...], list[str]] = {}
    for name, subgroup in plan.subgroups.items():
        levels = [format_level_title(subgroup, level) for level in subgroup.level_names]
        level_text = "; ".join(levels) if len(levels) <= _MAX_NAMED_LEVEL_COUNT else f"{len(levels)} levels"
        columns = " crossed with ".join(grouping.column for grouping in subgroup.groupings)
        factor = f"{name} ({level_text})" if columns == name else f"{name} (column {columns}: {level_text})"
        factors_by_endpoints.setdefault(subgroup.endpoints, []).append(factor)
    analyses = [
        ([format_endpoint_title(plan, name) for name in names], factors)
        for names, factors in factors_by_endpoints.items()
    ]
    null_hypotheses = {
        name: format_null_hypothesis("difference", orient_hypothesis(subgroup.hypothesis, Side.ABOVE, "difference"))
        for name, subgroup in plan.subgroups.items()
        if subgroup.hypothesis
    }
    heterogeneity_names = [name for name, subgroup in plan.subgroups.items() if subgroup.heterogeneity]
    yield _PROSE.render_paragraph(
        "subgroups", plan, analyses=analyses, null_hypotheses=null_hypotheses, heterogeneity_names=heterogeneity_names
    )


PARTS = (
    PlanPart(outline.ANALYSIS_SETS, _build_unit_of_analysis, check_heading="Data", scope="each_view"),
    PlanPart(outline.ANALYSIS_SETS, _build_analysis_set, check_heading="Data"),
    PlanPart(outline.MISSING_DATA, _build_missing_data, check_heading="Data", scope="each_view"),
    PlanPart(outline.MISSING_DATA, _build_worst_case_directions, check_heading="Data"),
    PlanPart(outline.ESTIMATION, _build_estimation),
    PlanPart(outline.ESTIMATION, _build_bootstrap, check_heading="Testing"),
    PlanPart(outline.TESTING, _build_testing, check_heading="Testing"),
    PlanPart(outline.SUBGROUP_METHODS, _build_subgroup_methods, check_heading="Subgroups"),
)
