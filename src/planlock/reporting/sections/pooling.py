"""Random-effects pooling over the levels of a subgroup: its method, its table and its forest plots."""

from collections.abc import Iterator

from planlock.document import formats
from planlock.document.blocks import Block, Cell, Column, Paragraph, Row, Table, build_columns, make_slug
from planlock.narrative import outline
from planlock.narrative.outline import PlanPart, ResultPart
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.quantities import Quantity
from planlock.narrative.titles import format_level_title
from planlock.protocol.plan import Plan
from planlock.protocol.wording import format_list
from planlock.reporting.figures.forest import ForestEntry, build_forest_figures
from planlock.results.results import Results
from planlock.results.subgroups import PooledEstimate

_PROSE = ProseTemplate("pooling")
_SCALE_TITLES = {"identity": "Original", "logit": "Logit", "log": "Log", "fisher_z": "Fisher’s z"}


def _list_pooled_subgroups(plan: Plan) -> list[str]:
    return [name for name, subgroup in plan.subgroups.items() if subgroup.pool and subgroup.endpoints]


def _build_methods_paragraph(plan: Plan) -> Iterator[Paragraph]:
    if names := _list_pooled_subgroups(plan):
        yield _PROSE.render_paragraph("methods", plan, lead="Pooling.", names=names)


def _build_pooled_quantities(results: Results, name: str, pooled: PooledEstimate) -> tuple[Quantity, Quantity]:
    """Return the pooled estimate with its confidence interval, and the prediction interval alone."""
    finding = results.endpoints[name].model_copy(update={"confidence": pooled.confidence, "hypothesis": None})
    mean = {"estimate": pooled.estimate, "lower": pooled.lower, "upper": pooled.upper}
    prediction = {"estimate": None, "lower": pooled.prediction_lower, "upper": pooled.prediction_upper}
    return (
        Quantity(results, name, finding.model_copy(update=mean)),
        Quantity(results, name, finding.model_copy(update=prediction)),
    )


def _build_table_row(results: Results, subgroup_name: str, name: str, pooled: PooledEstimate) -> Row:
    mean, prediction = _build_pooled_quantities(results, name, pooled)
    omitted = [format_level_title(results.plan.subgroups[subgroup_name], level) for level in pooled.omitted_levels]
    details = [
        pooled.reason,
        f"Omitted for lack of an estimate or a variance: {format_list(omitted)}." if omitted else "",
    ]
    return [
        subgroup_name,
        Cell(mean.title, " ".join(filter(None, details))),
        formats.format_count(len(pooled.weights)),
        Cell(mean.estimate_with_interval, f"{mean.confidence_level} CI"),
        prediction.interval,
        formats.NOT_AVAILABLE if pooled.tau2 is None else Cell(f"{pooled.tau2:.3g}", _SCALE_TITLES[pooled.scale]),
        formats.NOT_AVAILABLE if pooled.i2 is None else f"{pooled.i2:.0%}",
    ]


def _build_forest_entries(results: Results, subgroup_name: str, name: str) -> Iterator[ForestEntry]:
    subgroup = results.subgroups[subgroup_name]
    pooled = subgroup.pooled[name]
    mean, prediction = _build_pooled_quantities(results, name, pooled)
    yield ForestEntry("Random-effects mean", mean, is_overall=True)
    if pooled.prediction_lower is not None:
        yield ForestEntry("Prediction interval", prediction, is_overall=True, is_prediction=True)
    yield ForestEntry(subgroup_name)
    for level, weight in pooled.weights.items():
        title = format_level_title(results.plan.subgroups[subgroup_name], level)
        yield ForestEntry(f"{title} (weight {weight:.1%})", Quantity(results, name, subgroup.levels[level][name]))


def _build_pooled_results(results: Results) -> Iterator[Block]:
    analyses = [
        (subgroup_name, name, pooled)
        for subgroup_name, subgroup in results.subgroups.items()
        for name, pooled in subgroup.pooled.items()
    ]
    rows = [_build_table_row(results, *analysis) for analysis in analyses]
    columns = [Column("Subgroup"), *build_columns("Endpoint", "Levels", "Pooled", "Prediction interval", "τ²", "I²")]
    yield Table("pooled", "Random-effects pooling", columns, rows, [_PROSE.render_text("table")])
    for subgroup_name, name, pooled in analyses:
        if pooled.estimate is not None:
            entries = list(_build_forest_entries(results, subgroup_name, name))
            figure_id = f"pooled-{make_slug(subgroup_name, results.subgroups)}.{make_slug(name, results.endpoints)}"
            caption = f"{Quantity(results, name, results.endpoints[name]).title}, pooled over {subgroup_name}"
            yield from build_forest_figures(figure_id, caption, entries, _PROSE.render_text("forest"))


PARTS = (
    PlanPart(outline.SUBGROUP_METHODS, _build_methods_paragraph, "Pooling"),
    ResultPart(outline.SUBGROUP_RESULTS, _build_pooled_results, _list_pooled_subgroups, anchors=("pooled",)),
)
