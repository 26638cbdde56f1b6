"""Report content of a single-arm study: its flow diagram, as in STARD."""

from dataclasses import replace

from planlock.designs.hooks.report import LayoutReporter
from planlock.document.figures.flow import FlowNode
from planlock.narrative.disposition import EvaluableSet, build_exclusion_node, format_flow_size
from planlock.narrative.terms import get_terms
from planlock.protocol.plan import Plan
from planlock.results.results import Results


class SingleArmReporter(LayoutReporter):
    def describe_design(self, plan: Plan) -> str:
        is_paired = any(endpoint.versus for endpoint in plan.endpoints.values())
        return "single-arm study with paired comparisons" if is_paired else "single-arm study"

    def build_flow_nodes(self, results: Results, evaluable: EvaluableSet | None) -> FlowNode:
        flow, terms = results.flow, get_terms(results.plan)
        test_set_size = format_flow_size(terms, flow, flow.subjects_read, flow.read)
        if evaluable and evaluable.index_test:
            planned = flow.model_copy(update={"steps": flow.steps[: len(results.plan.data.exclude)]})
            exclusions = build_exclusion_node("Excluded", terms, planned) if planned.steps else None
            return FlowNode("Test set", [test_set_size], [evaluable.index_test], exclusions)
        # With `roll_up`, the analysis set consists of subjects alone.
        size = terms.subject.format_count(flow.subjects_analysed)
        if results.plan.data.is_clustered:
            size = format_flow_size(terms, flow, flow.subjects_analysed, flow.analysed)
        node = FlowNode("Analysis set", [size], evaluable.branches if evaluable else ())
        if evaluable and evaluable.exclusions:
            noun = self.get_counted_noun(results.plan)
            reasons = [f"{reason}: {count:,}" for reason, count in evaluable.exclusions.items()]
            node = replace(
                node,
                side=FlowNode("Not evaluable", [noun.format_count(sum(evaluable.exclusions.values())), *reasons]),
                children=[FlowNode("Evaluable", [noun.format_count(evaluable.count)], evaluable.branches)],
            )
        side = build_exclusion_node("Excluded", terms, flow) if flow.steps else None
        return FlowNode("Test set", [test_set_size], [node], side)
