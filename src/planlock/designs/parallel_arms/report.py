"""Report content of a parallel-group trial: its analysis set, and its flow diagram as in CONSORT."""

from collections.abc import Iterator

from planlock.designs.hooks.report import LayoutReporter
from planlock.designs.parallel_arms import report_analyses
from planlock.document.blocks import Paragraph
from planlock.document.figures.flow import FlowNode
from planlock.narrative import outline
from planlock.narrative.disposition import EvaluableSet, build_exclusion_node, format_flow_size
from planlock.narrative.outline import PlanPart, ResultPart
from planlock.narrative.prose import ProseTemplate
from planlock.narrative.quantities import Quantity
from planlock.narrative.terms import get_terms
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.policies import Policies
from planlock.results.results import Results

_PROSE = ProseTemplate("designs/parallel_arms")


def _build_arms_paragraph(plan: Plan) -> Iterator[Paragraph]:
    yield _PROSE.render_paragraph("arms", plan)


def _build_analysis_set_paragraph(plan: Plan) -> Iterator[Paragraph]:
    yield _PROSE.render_paragraph("analysis_set", plan)


def _build_cautions(results: Results) -> Iterator[Paragraph]:
    plan, flow = results.plan, results.flow
    if plan.arms and not plan.arms.is_randomised:
        yield _PROSE.render_paragraph("not_randomised", plan, lead="Allocation.")
    if flow.analysed < flow.read:
        yield _PROSE.render_paragraph("exclusions", plan, lead="Exclusions after allocation.", flow=flow)


def _list_missing_outcome_lines(results: Results, arm_name: str) -> Iterator[str]:
    """Yield the number of analysed units in the arm that lack the input of the first primary comparison."""
    plan = results.plan
    names = [name for name, endpoint in plan.endpoints.items() if endpoint.between and endpoint.role == "primary"]
    names = [name for name in names if arm_name in results.endpoints[name].parts]
    if not names:
        return
    finding = results.endpoints[names[0]]
    policies = Policies.from_data_section(plan.data)
    for kind in ("missing", "indeterminate"):
        counts = {
            analysis.policy: analysis.endpoints[names[0]].parts[arm_name].n
            for analysis in results.sensitivity_analyses
            if analysis.outputs == kind and names[0] in analysis.endpoints and analysis.endpoints[names[0]].parts
        }
        policy = getattr(policies, kind)
        counts[policy] = finding.parts[arm_name].n
        # Worst-case imputation keeps every unit, so the difference from a complete-case analysis counts them.
        if {"worst_case", "exclude"} <= counts.keys():
            count = counts["worst_case"] - counts["exclude"]
            if policy == "exclude":
                # The box of exclusions already counts the units that are not analysed.
                count = min(count, results.flow.arms[arm_name].analysed - counts["exclude"])
            if count:
                yield _PROSE.render_text("missing_in_arm", plan, kind=kind, policy=policy, count=count)
    if finding.parts[arm_name].n != results.flow.arms[arm_name].analysed:
        yield _PROSE.render_text("primary_in_arm", plan, count=finding.parts[arm_name].n)


class ParallelArmsReporter(LayoutReporter):
    side_heading = "Arm or model"
    plan_parts = (
        PlanPart(outline.STUDY_DESIGN, _build_arms_paragraph, check_heading="Data"),
        PlanPart(outline.ANALYSIS_SETS, _build_analysis_set_paragraph, check_heading="Data"),
        *report_analyses.PLAN_PARTS,
    )
    result_parts = (ResultPart(outline.LIMITATIONS, _build_cautions), *report_analyses.RESULT_PARTS)

    def list_endpoint_notes(self, quantity: Quantity) -> Iterator[str]:
        return report_analyses.iter_endpoint_notes(quantity)

    def describe_design(self, plan: Plan) -> str:
        return _PROSE.render_text("design", plan)

    def describe_analysis_set(self, results: Results) -> str:
        return _PROSE.render_text("synopsis_set", results.plan, flow=results.flow)

    def build_flow_nodes(self, results: Results, evaluable: EvaluableSet | None) -> FlowNode:
        plan, flow, terms = results.plan, results.flow, get_terms(results.plan)
        arm_nodes = []
        for name, arm in flow.arms.items():
            analysed_size = format_flow_size(terms, flow, arm.subjects_analysed, arm.analysed)
            allocated_clusters, analysed_clusters = report_analyses.format_cluster_lines(results, name)
            analysed_lines = [analysed_size, *analysed_clusters, *_list_missing_outcome_lines(results, name)]
            node = FlowNode("Analysed", analysed_lines, stage="Analysis")
            exclusions = build_exclusion_node("Excluded after allocation", terms, arm)
            node = FlowNode(exclusions.title, exclusions.lines, [node], stage="Follow-up")
            allocated_lines = [format_flow_size(terms, flow, arm.subjects_read, arm.read), *allocated_clusters]
            arm_nodes.append(FlowNode(f"Allocated to {name}", allocated_lines, [node], stage="Allocation"))
        title = "Randomised" if plan.arms and plan.arms.is_randomised else "Enrolled"
        side = None
        if unallocated_count := flow.read - sum(arm.read for arm in flow.arms.values()):
            title = "Enrolled"
            side = FlowNode("Excluded, in neither arm", [terms.record.format_count(unallocated_count)])
        size = format_flow_size(terms, flow, flow.subjects_read, flow.read)
        cluster_lines, _ = report_analyses.format_cluster_lines(results, None)
        return FlowNode(title, [size, *cluster_lines], arm_nodes, side, stage="Enrolment")

    def format_size_unit(self, endpoint: Endpoint, unit: str) -> str:
        return f"{unit} in both arms" if endpoint.between else unit

    def list_size_assumptions(self, plan: Plan) -> Iterator[str]:
        yield _PROSE.render_text("allocation_ratio", plan)
        if plan.sample_size.cluster_size:
            yield _PROSE.render_text("cluster_sizes", plan, size=plan.sample_size)
