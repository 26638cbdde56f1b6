"""Report content of a binary reference and a model's label, score or probability."""

from collections.abc import Iterator

from planlock.designs.binary import report_bands
from planlock.designs.binary.report_accuracy import PROSE, build_worst_case_caution
from planlock.designs.binary.report_results import build_figures, build_result_tables, has_result_table
from planlock.designs.hooks.report import OutcomeReporter
from planlock.document import formats
from planlock.document.blocks import Paragraph
from planlock.document.figures.flow import FlowNode
from planlock.narrative import outline
from planlock.narrative.disposition import EvaluableSet
from planlock.narrative.outline import PlanPart, ResultPart
from planlock.narrative.terms import Noun, get_terms
from planlock.narrative.titles import format_endpoint_title
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.policies import Policies
from planlock.results.descriptives import ClassCounts, ReferenceCounts
from planlock.results.results import Results

MIN_CLASS_SIZE = 50
MIN_CALIBRATION_CLASS_SIZE = 100
MAX_PREVALENCE_RATIO = 1.5


def _build_reference_paragraph(plan: Plan) -> Iterator[Paragraph]:
    if plan.reference:
        yield PROSE.render_paragraph("reference_labels", plan)


def _build_class_size_caution(results: Results) -> Iterator[Paragraph]:
    cohort = results.descriptives.cohort
    if classes := cohort.reference_subjects or cohort.reference:
        count, label = min((classes.positive, "positive"), (classes.negative, "negative"))
        has_calibration = any(endpoint.spec.input_kind == "probability" for endpoint in results.plan.endpoints.values())
        yield PROSE.render_paragraph(
            "small_class",
            results.plan,
            lead="Class size.",
            count=count,
            label=label,
            min_count=MIN_CLASS_SIZE,
            min_calibration_count=MIN_CALIBRATION_CLASS_SIZE if has_calibration else 0,
        )


def _build_enrichment_caution(results: Results) -> Iterator[Paragraph]:
    plan, classes = results.plan, results.descriptives.cohort.reference
    if not (classes and classes.positive and classes.negative):
        return
    prevalence = results.descriptives.weighted_prevalence or classes.positive / (classes.positive + classes.negative)
    other_prevalences = [
        formats.PERCENT.format_exact(planned)
        for planned in sorted({endpoint.prevalence for endpoint in plan.endpoints.values() if endpoint.prevalence})
        if not 1 / MAX_PREVALENCE_RATIO < prevalence / planned < MAX_PREVALENCE_RATIO
    ]
    is_enriched = plan.study.sampling == "enriched" or plan.bootstrap.stratify
    if other_prevalences or (is_enriched and not plan.data.is_weighted):
        dependent_titles = [
            format_endpoint_title(plan, name)
            for name, endpoint in plan.endpoints.items()
            if endpoint.spec.depends_on_prevalence and not endpoint.prevalence
        ]
        yield PROSE.render_paragraph(
            "enrichment",
            plan,
            lead="Prevalence.",
            prevalence=prevalence,
            other_prevalences=other_prevalences,
            titles=dependent_titles,
        )


def _build_reference_node(counts: ClassCounts, plan: Plan) -> FlowNode:
    lines = [f"Positive: {counts.positive:,}", f"Negative: {counts.negative:,}"]
    return FlowNode(formats.format_sentence_case(get_terms(plan).reference), lines)


def _build_branch(title: str, counts: ClassCounts, plan: Plan) -> FlowNode:
    size = get_terms(plan).unit.format_count(counts.positive + counts.negative)
    return FlowNode(title, [size], [_build_reference_node(counts, plan)])


def _build_index_test_node(plan: Plan, model_name: str, disposition: dict[str, ReferenceCounts]) -> FlowNode:
    """Branch by the model's result, and then by whether the reference is known, as STARD does."""
    terms, branches, total = get_terms(plan), [], 0
    for result, counts in disposition.items():
        size = counts.positive + counts.negative + counts.unknown
        total += size
        children = [_build_reference_node(counts, plan)] if size > counts.unknown else []
        if counts.unknown:
            children.append(FlowNode(f"No {terms.reference} result", [terms.unit.format_count(counts.unknown)]))
        if size:
            title = "Missing or indeterminate" if result == "no" else result.capitalize()
            branches.append(FlowNode(f"{title} by {model_name}", [terms.unit.format_count(size)], children))
    return FlowNode(f"Index test: {model_name}", [terms.unit.format_count(total)], branches)


REFERENCE_PART = PlanPart(outline.REFERENCE, _build_reference_paragraph, check_heading="Reference")


class BinaryReporter(OutcomeReporter):
    plan_parts: tuple[PlanPart, ...] = (REFERENCE_PART, report_bands.DEFINITION_PART)
    result_parts: tuple[ResultPart, ...] = (
        ResultPart(outline.MODEL_OUTPUTS, build_result_tables, has_result_table, anchors=("two-by-two",)),
        report_bands.TABLE_PART,
        ResultPart(outline.MODEL_OUTPUTS, build_figures),
        ResultPart(outline.LIMITATIONS, build_worst_case_caution, has_result_table),
        ResultPart(outline.LIMITATIONS, _build_class_size_caution),
        ResultPart(outline.LIMITATIONS, _build_enrichment_caution),
    )

    def describe_model_output(self, plan: Plan, name: str) -> str:
        return PROSE.render_text("model_output", plan, model=plan.models[name])

    def get_evaluable_set(self, results: Results, model_name: str) -> EvaluableSet | None:
        """Branch by the model's result and then by the reference or, without results, by the reference alone."""
        plan, cohort, terms = results.plan, results.descriptives.cohort, get_terms(results.plan)
        if not cohort.reference:
            return None
        count = cohort.reference.positive + cohort.reference.negative
        # A reader study counts its classes in cases.
        noun, total = (terms.subject, cohort.subjects) if plan.data.reader else (terms.unit, cohort.rows)
        exclusions = {f"No {terms.reference} result": total - count}
        descriptives = results.descriptives.models.get(model_name)
        if descriptives and descriptives.calls:
            policies, branches = Policies.from_data_section(plan.data), []
            for result, counts in descriptives.calls:
                size = counts.positive + counts.negative
                if getattr(policies, result, None) == "exclude":
                    exclusions[f"{result.capitalize()} result of {model_name}"] = size
                    count -= size
                elif size or result in ("positive", "negative"):
                    branches.append(_build_branch(f"{result.capitalize()} by {model_name}", counts, plan))
        else:
            reference_title = formats.format_sentence_case(terms.reference)
            branches = [
                FlowNode(f"{reference_title} {label}", [noun.format_count(size)]) for label, size in cohort.reference
            ]
        index_test = None
        if descriptives and descriptives.disposition:
            index_test = _build_index_test_node(plan, model_name, descriptives.disposition)
        return EvaluableSet(count, {reason: size for reason, size in exclusions.items() if size}, branches, index_test)

    def get_size_unit(self, endpoint: Endpoint, noun: Noun) -> str:
        spec = endpoint.spec
        if endpoint.average:
            return noun.plural
        if endpoint.metric == "band_risk":
            return f"{noun.plural} in the band"
        if spec.reference_class is not None:
            return f"{'positive' if spec.reference_class else 'negative'} {noun.plural}"
        if spec.predicted_class is not None and not endpoint.prevalence:
            return f"{'positive' if spec.predicted_class else 'negative'} results"
        return noun.plural

    def has_random_denominator(self, plan: Plan, endpoint: Endpoint) -> bool:
        is_class_size_random = endpoint.spec.reference_class is not None and not plan.sample_size.enriched_to
        return is_class_size_random or endpoint.spec.predicted_class is not None or endpoint.metric == "band_risk"

    def describe_simulated_outputs(self, plan: Plan, endpoint: Endpoint) -> str:
        if endpoint.band:
            return PROSE.render_text("simulated_bands", plan)
        return PROSE.render_text("simulated_scores", plan) if endpoint.spec.input_kind == "score" else ""
