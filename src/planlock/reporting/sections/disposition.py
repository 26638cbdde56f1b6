"""The disposition of the test set: the flow diagram and the exclusions."""

from collections.abc import Callable, Iterator

from planlock.designs.registry import get_layout, get_model_outcome_type
from planlock.document import formats
from planlock.document.blocks import Block, Cell, Row, Table, build_columns
from planlock.document.figures.flow import build_flow_figure
from planlock.narrative import outline
from planlock.narrative.disposition import (
    EvaluableSet,
    are_reasons_drawn,
    format_exclusion_reason,
    get_tested_model_name,
)
from planlock.narrative.outline import ResultPart
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.terms import get_terms
from planlock.protocol.views import list_views
from planlock.results.flow import Flow
from planlock.results.results import Results
from planlock.results.views import get_primary_results

_PROSE = ProseTemplate("results")


def get_evaluable_set(results: Results) -> EvaluableSet | None:
    results = get_primary_results(results)
    plan, name = results.plan, get_tested_model_name(results.plan)
    if name is None:
        return None
    return get_model_outcome_type(plan, plan.models[name]).reporter().get_evaluable_set(results, name)


def describe_analysis_set(results: Results) -> str:
    """Return the sizes of the analysis set and of its evaluable part, for the synopsis and the model card."""
    results = get_primary_results(results)
    layout = get_layout(results.plan).reporter()
    return _PROSE.render_text(
        "analysis_set",
        results.plan,
        flow=results.flow,
        layout_text=layout.describe_analysis_set(results),
        evaluable=get_evaluable_set(results),
        noun=layout.get_counted_noun(results.plan),
    )


def _build_disposition(results: Results) -> Iterator[Block]:
    plan, layout = results.plan, get_layout(results.plan).reporter()
    classes = results.descriptives.cohort.reference
    yield _PROSE.render_paragraph(
        "disposition",
        plan,
        classes=classes,
        weighted_prevalence=results.descriptives.weighted_prevalence,
        noun=layout.get_counted_noun(plan),
    )
    root = layout.build_flow_nodes(results, get_evaluable_set(results))
    yield build_flow_figure("flow-diagram", f"Flow of {get_terms(plan).subject.plural} through the study.", root)


def _build_exclusions(results: Results) -> Iterator[Table]:
    # With several views and no arms, the table of analysis sets has the same counts.
    if len(list_views(results.plan)) > 1 and not results.plan.arms:
        return
    results = get_primary_results(results)
    flow = results.flow
    if flow.steps and (flow.read != flow.subjects_read or not are_reasons_drawn(flow)):
        yield _build_exclusion_table(results)


def _build_exclusion_table(results: Results) -> Table:
    overall, terms = results.flow, get_terms(results.plan)
    flows = {f"{name}: ": overall.arms[name] for name in results.descriptives.arms}
    flows["All " if flows else ""] = overall
    has_records = overall.read != overall.subjects_read
    nouns = [terms.record, terms.subject] if has_records else [terms.record]

    def build_row(label: str | Cell, get_counts: Callable[[Flow], tuple[int, int]]) -> Row:
        return [label, *(f"{count:,}" for flow in flows.values() for count in get_counts(flow)[: len(nouns)])]

    def build_step_row(index: int) -> Row:
        label = f"Excluded: {format_exclusion_reason(terms, overall.steps[index].reason)}"
        return build_row(label, lambda flow: (flow.steps[index].rows, flow.steps[index].subjects))

    rows = [
        build_row(Cell("Test set", style="strong"), lambda flow: (flow.read, flow.subjects_read)),
        *map(build_step_row, range(len(overall.steps))),
        build_row(Cell("Analysis set", style="strong"), lambda flow: (flow.analysed, flow.subjects_analysed)),
    ]
    titles = [
        prefix + noun.plural if prefix else formats.format_sentence_case(noun.plural)
        for prefix in flows
        for noun in nouns
    ]
    notes = [_PROSE.render_text("excluded_subjects", results.plan)] if has_records else []
    return Table("flow", "Exclusions, in the order of application", build_columns("Step", *titles), rows, notes)


PARTS = (
    ResultPart(outline.DISPOSITION, _build_disposition, anchors=("flow-diagram",), scope="primary_view"),
    ResultPart(outline.DISPOSITION, _build_exclusions),
)
