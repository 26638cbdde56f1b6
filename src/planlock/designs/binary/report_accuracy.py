"""The accuracy measures beside each 2×2 table, and the worst case for units without a reference."""

import math
from collections.abc import Iterator

from planlock.catalogue.metrics import METRICS
from planlock.document import formats
from planlock.document.blocks import Group, Paragraph, Row, Table, build_columns
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.quantities import list_endpoint_quantities
from planlock.narrative.series import Series, list_series
from planlock.narrative.terms import get_terms
from planlock.protocol.plan import Plan
from planlock.results.descriptives import ResultCounts
from planlock.results.estimate import Interval
from planlock.results.results import Results

PROSE = ProseTemplate("designs/binary")


def is_reference_standard(plan: Plan) -> bool:
    return bool(plan.reference and plan.reference.standard)


def format_metric_heading(metric: str, plan: Plan) -> str:
    """Return the title of `metric`, as a measure of agreement if the plan has no reference standard."""
    spec = METRICS[metric]
    agreement_title = None if is_reference_standard(plan) else spec.agreement_title
    return formats.format_sentence_case(agreement_title or spec.title)


def _compute_fractions(counts: ResultCounts) -> dict[str, tuple[int, int]]:
    """Return the numerator and the denominator of each proportion of a 2×2 table, by metric name."""
    true_positives, false_positives = counts.positive.positive, counts.positive.negative
    false_negatives, true_negatives = counts.negative.positive, counts.negative.negative
    positives, negatives = true_positives + false_negatives, false_positives + true_negatives
    return {
        "sensitivity": (true_positives, positives),
        "specificity": (true_negatives, negatives),
        "ppv": (true_positives, true_positives + false_positives),
        "npv": (true_negatives, true_negatives + false_negatives),
        "accuracy": (true_positives + true_negatives, positives + negatives),
    }


def _compute_likelihood_ratio(metric: str, counts: ResultCounts) -> float | None:
    fractions, result = _compute_fractions(counts), counts.positive if metric == "lr_positive" else counts.negative
    positives, negatives = fractions["sensitivity"][1], fractions["specificity"][1]
    return (result.positive / positives) / (result.negative / negatives) if positives and result.negative else None


def _build_proportion_row(title: str, fraction: tuple[int, int], interval: Interval | None) -> Row:
    numerator, denominator = fraction
    if not denominator:
        return [title, "0/0", formats.NOT_AVAILABLE, formats.NOT_AVAILABLE if interval else ""]
    lower, upper = (interval.lower, interval.upper) if interval else (None, None)
    notation = formats.Notation(formats.choose_interval_decimals(numerator / denominator, lower, upper), "%", (0, 1))
    interval_text = notation.format_interval(lower, upper) if interval else ""
    return [title, f"{numerator:,}/{denominator:,}", notation(numerator / denominator), interval_text]


def _find_planned_interval(results: Results, series: Series, metric: str, size: int | None) -> Interval | None:
    """Return the interval of an endpoint that estimates the same measure on the same units, so the report has one."""
    stored = series.descriptives.accuracy.get(metric)
    if results.plan.arms or not stored or stored.estimate is None:
        return None
    for name, finding in results.endpoints.items():
        endpoint = results.plan.endpoints[name]
        is_same_measure = (endpoint.metric, endpoint.model_names) == (metric, [series.model_name])
        is_same_sample = not (endpoint.where or endpoint.prevalence) and size in (None, finding.n)
        if is_same_measure and is_same_sample and finding.confidence == stored.confidence:
            is_same_estimate = finding.estimate is not None and math.isclose(finding.estimate, stored.estimate)
            return finding if is_same_estimate else None
    return None


def _build_estimate_table(plan: Plan, table_id: str, caption: str, rows: list[Row | Group], note: str) -> Table:
    interval_title = f"{formats.format_confidence_level(plan.testing.confidence)} CI"
    columns = build_columns("Measure", "n/N", "Estimate", interval_title)
    return Table(table_id, caption, columns, rows, [note]).drop_empty_columns()


def build_accuracy_table(results: Results) -> Iterator[Table]:
    plan = results.plan
    metrics = ["sensitivity", "specificity"]
    metrics += ["ppv", "npv", "lr_positive", "lr_negative"] if is_reference_standard(plan) else ["accuracy"]
    rows: list[Row | Group] = []
    has_planned, has_intervals = False, False
    for series in list_series(results):
        if not (counts := series.descriptives.calls):
            continue
        rows.append(Group(series.label))
        fractions = _compute_fractions(counts)
        for metric in metrics:
            title, fraction = format_metric_heading(metric, plan), fractions.get(metric)
            planned = _find_planned_interval(results, series, metric, fraction[1] if fraction else None)
            interval = planned or series.descriptives.accuracy.get(metric)
            has_planned, has_intervals = has_planned or bool(planned), has_intervals or bool(interval)
            if fraction:
                rows.append(_build_proportion_row(title, fraction, interval))
                continue
            ratio = _compute_likelihood_ratio(metric, counts)
            notation = formats.Notation(formats.choose_decimals(ratio))
            interval_text = notation.format_interval(interval.lower, interval.upper) if interval else ""
            rows.append([title, "", notation(ratio), interval_text])
    if rows:
        caption = "Observed diagnostic accuracy" if is_reference_standard(plan) else "Observed agreement"
        note = PROSE.render_text("accuracy_panel", plan, has_planned=has_planned, has_intervals=has_intervals)
        yield _build_estimate_table(plan, "accuracy", caption, rows, note)


def build_worst_case_table(results: Results) -> Iterator[Table]:
    """Yield each model's results where the reference is unknown, and its rates if all of those results are wrong."""
    plan = results.plan
    rows: list[Row | Group] = []
    for series in list_series(results):
        counts, unverified = series.descriptives.calls, series.descriptives.calls_without_reference
        if not (counts and unverified):
            continue
        rows.append(Group(PROSE.render_text("unverified_counts", plan, label=series.label, counts=unverified)))
        for metric, error_count in (("sensitivity", unverified.negative), ("specificity", unverified.positive)):
            numerator, denominator = _compute_fractions(counts)[metric]
            title, interval = format_metric_heading(metric, plan), series.descriptives.worst_case.get(metric)
            rows.append(_build_proportion_row(title, (numerator, denominator + error_count), interval))
    if rows:
        terms = get_terms(plan)
        caption = f"Worst case for {terms.unit.plural} without a {terms.reference} result"
        yield _build_estimate_table(plan, "no-reference", caption, rows, PROSE.render_text("unverified", plan))


def build_worst_case_caution(results: Results) -> Iterator[Paragraph]:
    """Name the primary endpoints that are met, and that would miss their goal in the worst case."""
    overturned = []
    for quantity in list_endpoint_quantities(results):
        endpoint, hypothesis = quantity.endpoint, quantity.finding.hypothesis
        descriptives = results.descriptives.models.get(endpoint.model or "")
        is_met_primary = endpoint.role == "primary" and quantity.finding.verdict == "met"
        if (
            not (is_met_primary and hypothesis and descriptives)
            or endpoint.where
            or endpoint.comparison_kind != "single"
        ):
            continue
        worst_case = descriptives.worst_case.get(endpoint.metric)
        if not worst_case or worst_case.estimate is None or worst_case.lower is None or hypothesis.above is None:
            continue
        if worst_case.lower <= hypothesis.above or worst_case.estimate < (hypothesis.estimate_must_reach or 0):
            interval = quantity.notation.format_interval(worst_case.lower, worst_case.upper)
            overturned.append((quantity, f"{quantity.notation(worst_case.estimate)} ({interval})"))
    yield PROSE.render_paragraph("worst_case", results.plan, lead="Worst case.", overturned=overturned)
