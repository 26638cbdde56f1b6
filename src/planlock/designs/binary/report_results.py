"""Descriptive tables and figures of models with a binary reference."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from planlock.designs.binary import report_figures as figures
from planlock.designs.binary.report_accuracy import (
    PROSE,
    build_accuracy_table,
    build_worst_case_table,
    format_metric_heading,
    is_reference_standard,
)
from planlock.document import formats
from planlock.document.blocks import FULL_WIDTH, HALF_WIDTH, Block, Cell, Figure, Group, Row, Table, build_columns
from planlock.document.figures.plots import MAX_CURVE_COUNT, batch_curves, compute_size_with_legend
from planlock.narrative.series import Series, group_descriptives_by_arm, list_series
from planlock.narrative.terms import get_terms
from planlock.protocol.plan import Plan
from planlock.results.descriptives import ClassCounts
from planlock.results.results import Results


def has_result_table(plan: Plan) -> bool:
    """Results are not cross-tabulated where they would be pooled over readers."""
    has_results = any(model.provides_input("call") for model in plan.models.values())
    return bool(plan.reference and plan.reference.positive and has_results and not plan.data.reader)


def build_result_tables(results: Results) -> Iterator[Table]:
    plan, reference = results.plan, get_terms(results.plan).reference
    counts = {series.label: series.descriptives.calls for series in list_series(results) if series.descriptives.calls}
    titles = [f"{formats.format_sentence_case(reference)} {label}" for label in ("positive", "negative")]
    rows: list[Row | Group] = []
    for label, result_counts in counts.items():
        shown_counts = {
            result.capitalize(): classes
            for result, classes in result_counts
            if result in ("positive", "negative") or classes.positive or classes.negative
        }
        rows += [Group(label), *_build_count_rows(shown_counts)]
    if rows:
        columns, notes = build_columns("Result", *titles, "Total"), [PROSE.render_text("observed_counts", plan)]
        yield Table("two-by-two", f"Model result by {reference}", columns, rows, notes)
    if weighted_rows := list(_build_weighted_rows(results)):
        columns, notes = build_columns("Result", *titles, "Total"), [PROSE.render_text("weighted_results", plan)]
        yield Table("weighted-two-by-two", f"Weighted model result by {reference}", columns, weighted_rows, notes)
    # Under sampling weights, ratios of raw counts estimate nothing.
    if not plan.data.is_weighted:
        yield from build_accuracy_table(results)
        yield from build_worst_case_table(results)
    if rows := list(_build_paired_rows(results)):
        columns, notes = build_columns("Results", *titles, "Total"), [PROSE.render_text("paired_counts", plan)]
        yield Table("paired-results", f"Paired results by {reference}", columns, rows, notes)


def _build_count_rows(counts: dict[str, ClassCounts]) -> Iterator[Row]:
    def build_row(label: Cell, positive_count: int, negative_count: int) -> Row:
        return [label, *map(formats.format_count, (positive_count, negative_count, positive_count + negative_count))]

    for label, classes in counts.items():
        yield build_row(Cell(label), classes.positive, classes.negative)
    positive_total = sum(classes.positive for classes in counts.values())
    yield build_row(Cell("Total", style="strong"), positive_total, sum(classes.negative for classes in counts.values()))


def _build_weighted_rows(results: Results) -> Iterator[Row | Group]:
    for series in list_series(results):
        if table := series.descriptives.weighted_calls:
            yield Group(series.label)
            for result, cell in table:
                proportions = (cell.positive, cell.negative, cell.positive + cell.negative)
                yield [result.capitalize(), *map(formats.format_percent, proportions)]


def _build_paired_rows(results: Results) -> Iterator[Row | Group]:
    for suffix, descriptives in group_descriptives_by_arm(results).items():
        for pair in descriptives.pairs:
            yield Group(f"{pair.model} and {pair.versus}{suffix}")
            yield from _build_count_rows(
                {
                    "Both positive": pair.both,
                    f"Only {pair.model} positive": pair.model_only,
                    f"Only {pair.versus} positive": pair.versus_only,
                    "Both negative": pair.neither,
                }
            )


def build_figures(results: Results) -> Iterator[Block]:
    plan, all_series = results.plan, list_series(results)
    all_figures = list(_build_ranking_figures(plan, all_series))
    if is_reference_standard(plan) and any(series.descriptives.risks for series in all_series):
        yield PROSE.render_paragraph("risk_figures", plan)
        all_figures += _build_risk_figures(plan, all_series)
    if any(series.descriptives.ranking and not series.descriptives.scores for series in all_series):
        yield PROSE.render_paragraph("missing_figures", plan)
    score_figures = list(_build_score_figures(plan, all_series))
    # A last figure without a neighbour takes the full width.
    if score_figures and (len(all_figures) + len(score_figures)) % 2:
        score_figures[-1] = replace(score_figures[-1], size=(FULL_WIDTH, 2.5))
    yield from (*all_figures, *score_figures)


def _iter_label_points(all_series: list[Series]) -> Iterator[tuple[str, tuple[float, float]]]:
    """Yield the false and the true positive rate of each model that has results but no score."""
    for series in all_series:
        counts = series.descriptives.weighted_calls or series.descriptives.calls
        if counts and series.model.label:
            positives = counts.positive.positive + counts.negative.positive
            negatives = counts.positive.negative + counts.negative.negative
            if positives and negatives:
                yield series.label, (counts.positive.negative / negatives, counts.positive.positive / positives)


def _build_ranking_figures(plan: Plan, all_series: list[Series]) -> Iterator[Figure]:
    rate_titles = format_metric_heading("sensitivity", plan), format_metric_heading("specificity", plan).lower()
    points = dict(list(_iter_label_points(all_series))[:MAX_CURVE_COUNT])
    curves = {series.label: series.descriptives.ranking for series in all_series if series.descriptives.ranking}
    for suffix, batch in batch_curves(curves):
        size = compute_size_with_legend([*batch, *points])
        has_threshold = any(ranking.called_positive for ranking in batch.values())
        has_band = any(ranking.roc_band for ranking in batch.values())
        note = PROSE.render_text("roc", plan, has_threshold=has_threshold, has_points=bool(points), has_band=has_band)
        yield Figure(f"roc{suffix}", "ROC curve.", partial(figures.draw_roc, batch, points, rate_titles), size, note)
        if is_reference_standard(plan):
            note = PROSE.render_text("precision_recall", plan, has_threshold=has_threshold)
            draw = partial(figures.draw_precision_recall, batch)
            yield Figure(f"precision-recall{suffix}", "Precision–recall curve.", draw, size, note)


def _build_risk_figures(plan: Plan, all_series: list[Series]) -> Iterator[Figure]:
    for series in all_series:
        risks, scores = series.descriptives.risks, series.descriptives.scores
        if risks and scores:
            note = PROSE.render_text(
                "calibration", plan, has_intervals=risks.groups[0].lower is not None, has_band=risks.smooth_band
            )
            draw = partial(figures.draw_calibration, risks, scores)
            yield Figure(f"calibration-{series.id}", f"Calibration ({series.label}).", draw, (HALF_WIDTH, 3.4), note)
    curves = {series.label: series.descriptives.risks for series in all_series if series.descriptives.risks}
    for suffix, batch in batch_curves(curves):
        size, note = compute_size_with_legend([*batch, "Treat all", "Treat none"]), PROSE.render_text("benefit", plan)
        draw_curve = partial(figures.draw_decision_curve, batch, not plan.arms)
        yield Figure(f"decision-curve{suffix}", "Decision curve.", draw_curve, size, note)


def _build_score_figures(plan: Plan, all_series: list[Series]) -> Iterator[Figure]:
    for series in all_series:
        if scores := series.descriptives.scores:
            threshold, title = series.model.threshold, "Predicted risk" if series.model.probability else "Score"
            caption = f"{title} by {get_terms(plan).reference} ({series.label})."
            draw = partial(figures.draw_score_histograms, scores, threshold, title)
            note = PROSE.render_text("scores", plan, threshold=threshold)
            yield Figure(f"scores-{series.id}", caption, draw, (HALF_WIDTH, 3.4), note)
