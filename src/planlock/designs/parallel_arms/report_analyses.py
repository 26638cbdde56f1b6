"""Report content of adjusted, stratified and cluster-randomised comparisons, and of tipping points."""

from collections.abc import Iterator

from planlock.catalogue.trials import LOCATION_SHIFT
from planlock.document import formats
from planlock.document.blocks import Block, Paragraph, Row, Table, build_columns, make_slug
from planlock.narrative import outline
from planlock.narrative.outline import PlanPart, ResultPart, Subsection
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.quantities import Quantity, list_endpoint_quantities
from planlock.narrative.tables import build_interval_cell, get_interval_heading
from planlock.narrative.terms import get_terms
from planlock.protocol.plan import Plan
from planlock.results.results import Results
from planlock.results.trials import EventTippingPoint, MissingOutcomeAnalysis

_PROSE = ProseTemplate("designs/trials")
_ALWAYS_MET, _NEVER_MET = "Always met", "Never met"
_CLUSTERS = Subsection(outline.RESULTS, 32, "clusters", "Clusters and intracluster correlation")
_ADJUSTMENT = Subsection(outline.RESULTS, 34, "adjustment", "Covariate adjustment")


def _build_method_paragraphs(plan: Plan) -> Iterator[Paragraph]:
    if plan.arms and plan.arms.randomised_by:
        yield _PROSE.render_paragraph("cluster_method", plan, lead="Cluster randomisation.")
    # A Cox model is described with its own outcome type.
    endpoints = {name: endpoint for name, endpoint in plan.endpoints.items() if not endpoint.spec.outcome}
    names_by_model: dict[object, list[str]] = {}
    for name, endpoint in endpoints.items():
        if endpoint.adjust or endpoint.stratify:
            names_by_model.setdefault((endpoint.metric, endpoint.adjust, endpoint.stratify), []).append(name)
    for names in names_by_model.values():
        endpoint = endpoints[names[0]]
        block, lead = ("adjustment", "Adjustment.") if endpoint.adjust else ("stratification", "Stratification.")
        yield _PROSE.render_paragraph(block, plan, lead=lead, names=names, endpoint=endpoint)


def _build_tipping_method(plan: Plan) -> Iterator[Paragraph]:
    endpoints = [endpoint for endpoint in plan.endpoints.values() if endpoint.between and endpoint.hypothesis]
    has_events = any(endpoint.event for endpoint in endpoints)
    has_means = any(endpoint.metric == "mean" and endpoint.scale == "difference" for endpoint in endpoints)
    if plan.data.on_missing != "refuse" and (has_events or has_means):
        yield _PROSE.render_paragraph("tipping_method", plan, has_events=has_events, has_means=has_means)


def iter_endpoint_notes(quantity: Quantity) -> Iterator[str]:
    endpoint = quantity.endpoint
    if (endpoint.adjust or endpoint.stratify) and not endpoint.spec.outcome:
        yield _PROSE.render_text("adjusted_note")
    if endpoint.metric == LOCATION_SHIFT:
        yield _PROSE.render_text("shift_note")


def format_cluster_lines(results: Results, arm_name: str | None) -> tuple[list[str], list[str]]:
    """Return the lines of the flow diagram on allocated and on analysed clusters, in one arm or, for None, in all."""
    clusters = results.trial.clusters if results.trial else {}
    if not clusters:
        return [], []
    arms = [clusters[arm_name]] if arm_name else list(clusters.values())
    counts = sum(arm.allocated for arm in arms), sum(arm.analysed for arm in arms)
    allocated, analysed = (_PROSE.render_text("cluster_line", count=count) for count in counts)
    return [allocated], [analysed]


def _build_cluster_tables(results: Results) -> Iterator[Block]:
    if not (results.trial and results.trial.clusters):
        return
    plan, trial = results.plan, results.trial
    rows: list[Row] = [
        [
            name,
            *map(formats.format_count, (arm.allocated, arm.analysed, results.flow.arms[name].subjects_analysed)),
            f"{arm.median_size:,g} ({arm.min_size:,} to {arm.max_size:,})" if arm.analysed else formats.NOT_AVAILABLE,
        ]
        for name, arm in trial.clusters.items()
    ]
    subjects = formats.format_sentence_case(get_terms(plan).subject.plural)
    headings = "Clusters allocated", "Clusters analysed", f"{subjects} analysed", "Cluster size, median (range)"
    yield Table("cluster-counts", "Clusters by arm", build_columns("Arm", *headings), rows, [])
    rows = [
        [quantity.title, formats.format_decimal(trial.icc[quantity.name], 4)]
        for quantity in list_endpoint_quantities(results)
        if quantity.name in trial.icc
    ]
    if rows:
        notes = [_PROSE.render_text("icc_note", plan)]
        yield Table(
            "intracluster-correlation", "Intracluster correlation", build_columns("Endpoint", "ICC"), rows, notes
        )


def _build_adjustment_blocks(results: Results) -> Iterator[Block]:
    if not results.trial:
        return
    means = results.trial.standardised_means
    quantities = [quantity for quantity in list_endpoint_quantities(results) if quantity.name in means]
    if quantities:
        heading = get_interval_heading(quantities)
        rows: list[Row] = [
            [
                quantity.title,
                *map(quantity.side_notation, means[quantity.name].values()),
                quantity.estimate,
                build_interval_cell(quantity, heading),
            ]
            for quantity in quantities
        ]
        columns = build_columns("Endpoint", "Test arm", "Control arm", "Estimate", heading)
        notes = [_PROSE.render_text("standardised_note", results.plan)]
        yield Table("standardised-means", "Standardised value of each arm", columns, rows, notes)
    if results.trial.missing_covariates:
        yield _PROSE.render_paragraph("missing_covariates", results.plan, counts=results.trial.missing_covariates)


def _format_tipping_condition(quantity: Quantity, point: EventTippingPoint, missing_count: int) -> str:
    is_lower_better = quantity.endpoint.better == "lower"
    if point.test_events is None:
        return _NEVER_MET
    if point.test_events == (missing_count if is_lower_better else 0):
        return _ALWAYS_MET
    return f"{'At most' if is_lower_better else 'At least'} {formats.format_fraction(point.test_events, missing_count)}"


def _build_event_tipping_block(quantity: Quantity, analysis: MissingOutcomeAnalysis) -> Block:
    """Return a table of the scenarios, or one sentence if all have the same conclusion."""
    (test_name, test_count), (control_name, control_count) = analysis.missing.items()
    rows: list[Row] = [
        [
            formats.format_fraction(point.control_events, control_count) if control_count else "None missing",
            _format_tipping_condition(quantity, point, test_count),
        ]
        for point in analysis.events
    ]
    conditions = {row[1] for row in rows}
    if conditions in ({_ALWAYS_MET}, {_NEVER_MET}):
        is_met = _ALWAYS_MET in conditions
        return _PROSE.render_paragraph(
            "tipping_constant", quantity.plan, quantity=quantity, analysis=analysis, is_met=is_met
        )
    return Table(
        f"tipping-{make_slug(quantity.name, quantity.plan.endpoints)}",
        f"{quantity.title}: tipping points for missing outcomes",
        build_columns(f"Events assumed in {control_name}", f"Events in {test_name} that meet the hypothesis"),
        rows,
        [_PROSE.render_text("tipping_note", quantity.plan, analysis=analysis, endpoint=quantity.endpoint)],
    )


def _build_tipping_blocks(results: Results) -> Iterator[Block]:
    for quantity in list_endpoint_quantities(results):
        diagnostics = quantity.finding.diagnostics
        analysis = diagnostics.missing_outcomes if diagnostics else None
        if analysis and analysis.events:
            yield _build_event_tipping_block(quantity, analysis)
        elif analysis:
            shifts = {name: shift for name, shift in analysis.shifts.items() if shift is not None}
            yield _PROSE.render_paragraph(
                "tipping_shifts", results.plan, quantity=quantity, analysis=analysis, shifts=shifts
            )


PLAN_PARTS = (
    PlanPart(outline.ESTIMATION, _build_method_paragraphs, check_heading="Endpoints"),
    PlanPart(outline.MISSING_DATA, _build_tipping_method),
)
RESULT_PARTS = (
    ResultPart(_CLUSTERS, _build_cluster_tables),
    ResultPart(_ADJUSTMENT, _build_adjustment_blocks),
    ResultPart(outline.SENSITIVITY_ANALYSES, _build_tipping_blocks),
)
