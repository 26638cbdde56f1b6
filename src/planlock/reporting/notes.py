"""The notes below tables of estimates. Each appears only where it applies."""

from collections.abc import Iterator, Sequence
from typing import Literal

from planlock.designs.registry import get_layout, get_outcome_type
from planlock.document.formats import NOT_AVAILABLE
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.quantities import Quantity
from planlock.narrative.terms import get_terms
from planlock.protocol.policies import MissingDataKind, Policies

_PROSE = ProseTemplate("table_notes")


def describe_table(
    quantities: Sequence[Quantity],
    p_values: Literal["adjusted", "unadjusted", "both", "none"],
    *,
    has_counts: bool = True,
) -> str:
    """Return the note on the counts, p-values and units of a table of `quantities`."""
    plan = quantities[0].plan
    has_tests = any(quantity.finding.hypothesis for quantity in quantities)
    sentences = [
        _PROSE.render_text(
            "estimates",
            plan,
            p_values=p_values if has_tests else "none",
            has_counts=has_counts,
            has_several_units=len({get_terms(quantity.plan).unit for quantity in quantities}) > 1,
            lacks_two_sided_p=any(quantity.p_two_sided == NOT_AVAILABLE for quantity in quantities),
        )
    ]
    for quantity in {quantity.name: quantity for quantity in quantities}.values():
        for design in (get_layout(plan), get_outcome_type(quantity.plan, quantity.endpoint)):
            sentences += design.reporter().list_endpoint_notes(quantity.restrict_to_view())
    return " ".join(dict.fromkeys(sentences)).strip()


def list_imputation_notes(quantity: Quantity) -> Iterator[str]:
    """Yield a sentence for each kind of missing data that was imputed in the endpoint of `quantity`."""
    quantity = quantity.restrict_to_view()
    policies, endpoint = Policies.from_data_section(quantity.plan.data), quantity.endpoint
    analyses = quantity.results.sensitivity_analyses
    # An endpoint has a sensitivity analysis exactly if such data occur among its units.
    for kind in dict.fromkeys(analysis.outputs for analysis in analyses if quantity.name in analysis.endpoints):
        if (policy := getattr(policies, kind)) != "exclude":
            yield _PROSE.render_text(
                "imputation",
                quantity.plan,
                kind=kind,
                policy=policy,
                endpoint=endpoint,
                models=[name for name in endpoint.model_names if _may_have_missing_data(quantity, name, kind)],
                is_classification=endpoint.spec.input_kind == "call" and endpoint.needs_reference,
                is_equivalence=quantity.is_contrast
                or (endpoint.hypothesis and endpoint.hypothesis.type == "equivalence"),
            )


def _may_have_missing_data(quantity: Quantity, model_name: str, kind: MissingDataKind) -> bool:
    if kind == "indeterminate" and not quantity.plan.models[model_name].indeterminate:
        return False
    descriptives = quantity.results.descriptives.models.get(model_name)
    if not (descriptives and descriptives.calls and quantity.endpoint.needs_reference):
        return True
    counts = getattr(descriptives.calls, kind)
    return bool(counts.positive or counts.negative)
