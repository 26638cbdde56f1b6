"""The introduction and the methods: design, population, models and reference."""

from collections.abc import Iterator, Mapping
from functools import partial

from planlock.designs.registry import get_layout, get_model_outcome_type
from planlock.document.blocks import Block, Code, Paragraph, Span, split_paragraphs
from planlock.narrative import outline
from planlock.narrative.outline import PlanPart
from planlock.narrative.prose import ProseTemplate
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan
from planlock.protocol.views import list_views

_PROSE = ProseTemplate("study")


def _build_study_facts(labels: Mapping[str, str], plan: Plan) -> Iterator[Paragraph]:
    """Yield the keys of `plan.study` that `labels` names. The anchor of each is its key, hyphenated."""
    values = {key: getattr(plan.study, key) for key in labels if getattr(plan.study, key)}
    values |= {key: f"{values[key].capitalize()}." for key in values.keys() & {"timing", "sampling"}}
    for key, value in values.items():
        yield from split_paragraphs(value, f"{labels[key]}.", key.replace("_", "-"))


def _create_facts_part(subsection: outline.Subsection, **labels: str) -> PlanPart:
    return PlanPart(subsection, partial(_build_study_facts, labels))


def _build_design_paragraph(plan: Plan) -> Iterator[Paragraph]:
    yield _PROSE.render_paragraph("design", plan, design=get_layout(plan).reporter().describe_design(plan))


def describe_model_identity(model: Model) -> list[Span]:
    """Return the product name, version, description and digest of `model`, as far as the plan states them."""
    text = _PROSE.render_text("model_identity", model=model)
    spans: list[Span] = [text] if text else []
    if model.sha256:
        spans += ["\nSHA-256 " if text else "SHA-256 ", Code(model.sha256)]
    return spans


def describe_model_output(plan: Plan, name: str) -> str:
    plan = next(view.plan for view in list_views(plan) if name in view.plan.models)
    model = plan.models[name]
    return _PROSE.render_text(
        "model_output",
        model=model,
        model_subject=get_layout(plan).reporter().format_model_subject(plan, name),
        description=get_model_outcome_type(plan, model).reporter().describe_model_output(plan, name),
    )


def _build_model_identities(plan: Plan) -> Iterator[Block]:
    identities = {name: describe_model_identity(model) for name, model in plan.models.items()}
    first_versioned = next((name for name, model in plan.models.items() if model.version), None)
    for name, identity in identities.items():
        yield Paragraph(identity, f"Model “{name}”.", id="model-version" if name == first_versioned else "")


def _build_model_outputs(plan: Plan) -> Iterator[Paragraph]:
    first_classifier = next((name for name, model in plan.models.items() if model.provides_input("call")), None)
    for name in plan.models:
        yield Paragraph(describe_model_output(plan, name), id="threshold" if name == first_classifier else "")


def _build_fixed_model_paragraph(plan: Plan) -> Iterator[Paragraph]:
    if plan.models:
        yield _PROSE.render_paragraph("fixed_models", plan, id="models-as-given")


def _build_reference_description(plan: Plan) -> Iterator[Paragraph]:
    if plan.reference and plan.reference.description:
        yield from split_paragraphs(plan.reference.description)


PARTS = (
    _create_facts_part(outline.BACKGROUND, intended_use="Intended use", objectives="Objectives"),
    PlanPart(outline.STUDY_DESIGN, _build_design_paragraph),
    _create_facts_part(
        outline.STUDY_DESIGN,
        timing="Data collection",
        allocation="Allocation",
        masking="Blinding",
        index_masking="Blinding of the index test",
        reference_masking="Blinding of the reference",
        interim_analyses="Interim analyses",
    ),
    _create_facts_part(
        outline.POPULATION,
        setting="Setting",
        dates="Dates",
        sampling="Sampling",
        eligibility="Eligibility criteria",
        data_eligibility="Eligibility of input data",
        data_source="Source of data",
    ),
    PlanPart(outline.MODELS, _build_model_identities),
    PlanPart(outline.MODELS, _build_model_outputs, check_heading="Models"),
    PlanPart(outline.MODELS, _build_fixed_model_paragraph),
    PlanPart(outline.REFERENCE, _build_reference_description, scope="each_view"),
    _create_facts_part(outline.OTHER_INFORMATION, registration="Registration", protocol_access="Full protocol"),
)
