"""Report content of a reference with several classes: confusion matrices, and each class against the rest."""

from collections.abc import Iterator, Sequence

from planlock.designs.binary.report import MIN_CLASS_SIZE, BinaryReporter
from planlock.designs.binary.report_accuracy import format_metric_heading, is_reference_standard
from planlock.document import formats
from planlock.document.blocks import Cell, Group, Paragraph, Row, Table, build_columns, make_slug
from planlock.narrative import outline
from planlock.narrative.disposition import EvaluableSet
from planlock.narrative.outline import ResultPart
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.terms import get_terms
from planlock.protocol.plan import Plan
from planlock.results.designs import ConfusionMatrix
from planlock.results.results import Results

_PROSE = ProseTemplate("designs/multiclass")
# The characters of column headings that fit across a page.
_MAX_HEADING_LENGTH = 80


def build_class_tables(results: Results) -> Iterator[Table]:
    plan = results.plan
    if results.confusion and plan.reference:
        for name in results.confusion:
            yield _build_confusion_table(results, name, plan.reference.classes)
        yield _build_one_vs_rest_table(results, plan.reference.classes)


def _build_confusion_table(results: Results, name: str, classes: Sequence[str]) -> Table:
    plan, confusion, terms = results.plan, results.confusion[name], get_terms(results.plan)
    table_id, caption = f"confusion-{make_slug(name, results.confusion)}", f"Confusion matrix of {name}"
    reference_title = formats.format_sentence_case(terms.reference)
    result_titles, counts = list(classes), [list(row) for row in confusion.counts]
    if any(confusion.no_output):
        result_titles.append("No result")
        counts = [[*row, missing_count] for row, missing_count in zip(counts, confusion.no_output, strict=True)]
    is_long_format = sum(max(len(title), 5) + 2 for title in result_titles) > _MAX_HEADING_LENGTH
    notes = [_PROSE.render_text("confusion", plan, is_long_format=is_long_format)]
    rows: list[Row] = []
    if is_long_format:
        for title, row in zip(classes, counts, strict=True):
            rows += [[title, result, f"{count:,}"] for result, count in zip(result_titles, row, strict=True) if count]
        return Table(table_id, caption, [reference_title, *build_columns("Result", "N")], rows, notes)
    for class_index, (title, row) in enumerate(zip(classes, counts, strict=True)):
        cells = [Cell(f"{count:,}", style="strong" if index == class_index else "") for index, count in enumerate(row)]
        rows.append([title, *cells, formats.format_count(sum(row))])
    totals = [sum(column) for column in zip(*counts, strict=True)]
    rows.append([Cell("Total", style="strong"), *map(formats.format_count, (*totals, sum(totals)))])
    return Table(table_id, caption, build_columns(reference_title, *result_titles, "Total"), rows, notes)


def _build_one_vs_rest_table(results: Results, classes: Sequence[str]) -> Table:
    plan, metrics = results.plan, ["sensitivity", "specificity"]
    if is_reference_standard(plan):
        metrics.append("ppv")
    rows: list[Row | Group] = []
    for name, confusion in results.confusion.items():
        rows.append(Group(name))
        for class_index, title in enumerate(classes):
            rates = _format_class_rates(confusion, class_index)
            rows.append([title, *(rates[metric] for metric in metrics)])
    columns = build_columns("Class", *(format_metric_heading(metric, plan) for metric in metrics))
    return Table("each-class", "Each class against the rest", columns, rows, [_PROSE.render_text("one_vs_rest", plan)])


def _format_class_rates(confusion: ConfusionMatrix, class_index: int) -> dict[str, str]:
    counts = confusion.counts
    true_positives, positives = counts[class_index][class_index], sum(counts[class_index])
    positive_results, negatives = sum(row[class_index] for row in counts), sum(map(sum, counts)) - positives
    return {
        "sensitivity": formats.format_fraction(true_positives, positives),
        "specificity": formats.format_fraction(negatives - positive_results + true_positives, negatives),
        "ppv": formats.format_fraction(true_positives, positive_results),
    }


def _build_class_size_caution(results: Results) -> Iterator[Paragraph]:
    plan, confusion = results.plan, next(iter(results.confusion.values()), None)
    if plan.reference and confusion:
        sizes = [sum(row) + count for row, count in zip(confusion.counts, confusion.no_output, strict=True)]
        named_sizes = zip(plan.reference.classes, sizes, strict=True)
        if classes := [f"{name} ({size})" for name, size in named_sizes if size < MIN_CLASS_SIZE]:
            yield _PROSE.render_paragraph("small", plan, lead="Class size.", classes=classes, min_count=MIN_CLASS_SIZE)


class MulticlassReporter(BinaryReporter):
    result_parts = (
        ResultPart(outline.MODEL_OUTPUTS, build_class_tables),
        ResultPart(outline.LIMITATIONS, _build_class_size_caution),
    )

    def describe_model_output(self, plan: Plan, name: str) -> str:
        return _PROSE.render_text("model_output", plan, model=plan.models[name])

    def get_evaluable_set(self, results: Results, model_name: str) -> EvaluableSet | None:
        if model_name not in results.confusion:
            return None
        confusion = results.confusion[model_name]
        count = sum(map(sum, confusion.counts)) + sum(confusion.no_output)
        excluded_count = results.descriptives.cohort.rows - count
        reason = f"No {get_terms(results.plan).reference} result"
        return EvaluableSet(count, {reason: excluded_count} if excluded_count else {})
