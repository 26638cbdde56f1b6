"""Hooks through which a design adds prose, tables, figures and checklist anchors to the documents."""

from collections.abc import Iterable

from planlock.document.figures.flow import FlowNode
from planlock.narrative.disposition import EvaluableSet, get_tested_model_name
from planlock.narrative.outline import PlanPart, ResultPart
from planlock.narrative.quantities import Quantity
from planlock.narrative.terms import Noun, get_terms
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.results.claims import Finding
from planlock.results.results import Results


class Reporter:
    """Content that outcome types and layouts add in the same way. A part that two designs list appears once."""

    plan_parts: tuple[PlanPart, ...] = ()
    result_parts: tuple[ResultPart, ...] = ()

    def list_endpoint_notes(self, quantity: Quantity) -> Iterable[str]:
        """Return sentences for the notes of every table that shows `quantity`, such as its unit."""
        return ()


class OutcomeReporter(Reporter):
    """Report content of one outcome type."""

    def describe_model_output(self, plan: Plan, name: str) -> str:
        """Return sentences on the output of the model `name`. They follow its name, as in "gives a score ..."."""
        raise NotImplementedError(f"{type(self).__name__} does not describe the output of model {name!r}.")

    def get_evaluable_set(self, results: Results, model_name: str) -> EvaluableSet | None:
        """Return the units in which `model_name` is compared with the reference, or None if they are not counted."""
        return None

    def get_size_unit(self, endpoint: Endpoint, noun: Noun) -> str:
        """Return the plural in which the size of `endpoint` is counted. `noun` is the layout's counted noun."""
        return noun.plural

    def get_achieved_size(self, results: Results, name: str) -> int | None:
        """Return the size of endpoint `name` in the unit of `get_size_unit`, or None if it is the layout's count."""
        return None

    def has_random_denominator(self, plan: Plan, endpoint: Endpoint) -> bool:
        """Return whether the outcomes, and not enrolment alone, determine the denominator of `endpoint`."""
        return False

    def describe_simulated_outputs(self, plan: Plan, endpoint: Endpoint) -> str:
        """Return a sentence on the distribution from which the sample size simulation draws outputs."""
        return ""


class LayoutReporter(Reporter):
    """Report content of one study layout."""

    side_heading = "Model"
    """The heading of the column that names the two sides of a comparison."""

    def describe_design(self, plan: Plan) -> str:
        """Return the design as a lower-case noun phrase, such as "single-arm study"."""
        raise NotImplementedError(f"{type(self).__name__} does not describe its design.")

    def build_flow_nodes(self, results: Results, evaluable: EvaluableSet | None) -> FlowNode:
        """Return the root of the flow diagram."""
        raise NotImplementedError(f"{type(self).__name__} has no flow diagram.")

    def describe_analysis_set(self, results: Results) -> str:
        """Return sentences that follow the size of the analysis set in the synopsis."""
        return ""

    def format_model_subject(self, plan: Plan, name: str) -> str:
        """Return the grammatical subject of the sentence that describes the output of the model `name`."""
        return f"The model “{name}”"

    def get_device_name(self, plan: Plan) -> str | None:
        """Return the model that the synopsis and the model card describe."""
        return get_tested_model_name(plan)

    def get_counted_noun(self, plan: Plan) -> Noun:
        """Return the noun in which reference classes and sample sizes are counted."""
        return get_terms(plan).unit

    def get_achieved_size(self, finding: Finding) -> int:
        """Return the size of `finding` in the counted noun."""
        return finding.n

    def format_size_unit(self, endpoint: Endpoint, unit: str) -> str:
        """Return `unit` with any qualifier, such as "subjects in both arms"."""
        return unit

    def list_size_assumptions(self, plan: Plan) -> Iterable[str]:
        """Return noun phrases for the layout's assumptions of the sample size, such as "1:1 allocation"."""
        return ()

    def list_side_notes(self, quantity: Quantity, side: str) -> Iterable[str]:
        """Return footnotes on one side of the comparison `quantity`."""
        return ()
