"""Limitations that follow from the plan and the results. None of them changes a verdict."""

from collections.abc import Iterator

from planlock.document.blocks import Paragraph
from planlock.narrative import outline
from planlock.narrative.outline import ResultPart
from planlock.narrative.post_hoc import has_post_hoc_analyses
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.quantities import Quantity, list_endpoint_quantities
from planlock.narrative.titles import format_endpoint_title
from planlock.reporting.sections.disposition import get_evaluable_set
from planlock.reporting.sections.sensitivity import Variation, format_analysis_title
from planlock.reporting.sections.views import list_roll_up_variations
from planlock.results.results import Results
from planlock.results.views import get_primary_results, list_view_results

MIN_ENDPOINT_SUBJECT_COUNT = 50
MIN_LEVEL_SUBJECT_COUNT = 30
MIN_RELATIVE_GOAL_DISTANCE = 0.1
"""The distance between a confidence limit and its goal, in interval widths, below which a result is borderline."""
MAX_EXCLUDED_PROPORTION = 0.1

_PROSE = ProseTemplate("limitations")


def _is_near_goal(quantity: Quantity) -> bool:
    finding, hypothesis = quantity.finding, quantity.finding.hypothesis
    if not hypothesis or finding.lower is None or finding.upper is None or finding.verdict == "not_tested":
        return False
    pairs = (
        (finding.lower, hypothesis.above),
        (finding.upper, hypothesis.below),
        (finding.estimate, hypothesis.estimate_must_reach),
    )
    min_distance = MIN_RELATIVE_GOAL_DISTANCE * (finding.upper - finding.lower)
    return any(value is not None and goal is not None and abs(value - goal) < min_distance for value, goal in pairs)


def _list_seed_dependent_titles(results: Results) -> Iterator[str]:
    plan = results.plan
    yield from (format_endpoint_title(plan, name) for name, finding in results.endpoints.items() if finding.borderline)
    for subgroup_name, subgroup in results.subgroups.items():
        for level, findings in subgroup.levels.items():
            for name in (name for name, finding in findings.items() if finding.borderline):
                yield f"{format_endpoint_title(plan, name)} in {level} ({subgroup_name})"
        for contrast in (contrast for contrast in subgroup.contrasts if contrast.borderline):
            title = format_endpoint_title(plan, contrast.endpoint)
            yield f"{title} between {contrast.first} and {contrast.second} ({subgroup_name})"


def _list_changed_tests(results: Results) -> Iterator[tuple[str, list[str], list[str]]]:
    """Yield each sensitivity analysis with the titles of the endpoints that lose, and that gain, significance in it."""
    plan, alpha = results.plan, results.plan.testing.alpha
    variations = []
    for view, selected in list_view_results(results):
        variations += [
            Variation(format_analysis_title(view.plan, analysis), analysis.endpoints)
            for analysis in selected.sensitivity_analyses
        ]
        variations += list_roll_up_variations(selected)
    for analysis in variations:
        lost_titles: list[str] = []
        gained_titles: list[str] = []
        for name, finding in analysis.endpoints.items():
            main_p, other_p = results.endpoints[name].p_value, finding.p_value
            if main_p is not None and other_p is not None and (main_p <= alpha) != (other_p <= alpha):
                (lost_titles if main_p <= alpha else gained_titles).append(format_endpoint_title(plan, name))
        if lost_titles or gained_titles:
            yield analysis.title, lost_titles, gained_titles


def _count_small_levels(results: Results) -> dict[str, int]:
    return {
        name: sum(
            any(finding.subjects < MIN_LEVEL_SUBJECT_COUNT for finding in findings.values())
            for findings in subgroup.levels.values()
        )
        for name, subgroup in results.subgroups.items()
    }


def build_limitations(results: Results) -> Iterator[Paragraph]:
    """Yield one paragraph for each limitation. One that does not apply is empty."""
    plan, flow, quantities = results.plan, results.flow, list_endpoint_quantities(results)
    yield _PROSE.render_paragraph("scope", plan)
    if has_post_hoc_analyses(results):
        yield _PROSE.render_paragraph("post_hoc", lead="Post hoc analyses.")
    yield _PROSE.render_paragraph("not_estimable", plan, lead="Not estimable.", quantities=quantities)
    yield _PROSE.render_paragraph(
        "small_sample",
        plan,
        lead="Sample size.",
        titles=[quantity.phrase for quantity in quantities if quantity.finding.subjects < MIN_ENDPOINT_SUBJECT_COUNT],
        min_count=MIN_ENDPOINT_SUBJECT_COUNT,
    )
    yield _PROSE.render_paragraph(
        "borderline",
        lead="Borderline results.",
        quantities=list(filter(_is_near_goal, quantities)),
        seed_dependent_titles=list(_list_seed_dependent_titles(results)),
    )
    excluded_proportion = 1 - flow.analysed / flow.read if flow.read else 0
    yield _PROSE.render_paragraph(
        "missing_data",
        get_primary_results(results).plan,
        lead="Missing data.",
        excluded_proportion=excluded_proportion if excluded_proportion > MAX_EXCLUDED_PROPORTION else 0,
        has_exclusions=flow.analysed < flow.read,
        evaluable=get_evaluable_set(results),
        incomplete=[quantity for quantity in quantities if quantity.finding.left_out],
        changed_tests=list(_list_changed_tests(results)),
    )
    yield Paragraph(" ".join(flow.notes), "Data quality.")
    yield _PROSE.render_paragraph(
        "small_subgroups",
        plan,
        lead="Small subgroups.",
        level_counts={name: count for name, count in _count_small_levels(results).items() if count},
        min_count=MIN_LEVEL_SUBJECT_COUNT,
    )
    if any(reference and not reference.standard for reference in (plan.reference, *plan.references.values())):
        yield _PROSE.render_paragraph("no_reference_standard", lead="No reference standard.")


PARTS = (ResultPart(outline.LIMITATIONS, build_limitations, anchors=("limitations",)),)
