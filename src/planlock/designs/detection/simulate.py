"""Sample size, simulated studies and rehearsal data for lesion detection."""

from collections.abc import Mapping
from pathlib import Path
from typing import override

from planlock.designs.detection.generator import DetectionGenerator
from planlock.designs.detection.synthetic_files import write_detection_files
from planlock.designs.hooks.simulate import OutcomeSimulator
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.sizing import Assume
from planlock.synthetic.assumptions import CannotPlanError
from planlock.synthetic.generator import StudyGenerator
from planlock.synthetic.table import SyntheticTable


def list_missing_lesion_keys(plan: Plan, endpoint: Endpoint, *, has_clusters: bool) -> list[str]:
    """Return the keys on the lesions that `endpoint` needs and `plan` lacks. A cluster is a subject's several cases."""
    if endpoint.metric == "false_positives_per_case":
        return []
    size = plan.sample_size
    required_values = {"prevalence": size.positive_proportion, "lesions_per_case": size.lesions_per_case}
    if size.lesions_per_case != 1 or has_clusters:
        required_values["icc"] = size.icc
    return [f"`sample_size.{key}`" for key, value in required_values.items() if value is None]


class DetectionSimulator(OutcomeSimulator):
    max_rehearsal_subject_count = 2000

    @override
    def validate_assumptions(self, plan: Plan, name: str) -> None:
        endpoint, size = plan.endpoints[name], plan.sample_size
        if not endpoint.assume:
            raise CannotPlanError("It needs `assume`, with the true value of its metric.")
        required_values: dict[str, object] = {}
        if endpoint.metric != "lesion_sensitivity":
            required_values["sample_size.false_positive_dispersion"] = size.false_positive_dispersion
        if plan.data.is_clustered:
            required_values["sample_size.rows_per_subject"] = size.rows_per_subject
        if endpoint.versus:
            required_values["assume.correlation"] = endpoint.assume.correlation
        missing_keys = list_missing_lesion_keys(plan, endpoint, has_clusters=plan.data.is_clustered)
        missing_keys += [f"`{key}`" for key, value in required_values.items() if value is None]
        if missing_keys:
            raise CannotPlanError(f"It needs {', '.join(missing_keys)}.")
        if (endpoint.assume.correlation or 0) < 0:
            raise CannotPlanError(f"`assume.correlation` is {endpoint.assume.correlation:g}, expected 0 or more.")

    @override
    def create_generator(self, plan: Plan, assumptions: Mapping[str, Assume]) -> StudyGenerator:
        return DetectionGenerator.from_assumptions(plan, assumptions)

    @override
    def get_class_fraction(self, plan: Plan, endpoint: Endpoint, assume: Assume) -> float | None:
        if endpoint.metric != "lesion_sensitivity":
            return None
        if not plan.sample_size.positive_proportion:
            raise CannotPlanError("The number to enrol needs `sample_size.prevalence`.")
        return plan.sample_size.positive_proportion

    @override
    def write_files(self, table: SyntheticTable, directory: Path) -> None:
        plan = table.plan
        if not (plan.reference and plan.reference.lesions):
            return
        assumptions = {
            name: endpoint.assume
            for name, endpoint in plan.endpoints.items()
            if endpoint.assume and endpoint.model and plan.models[endpoint.model].marks
        }
        try:
            generator = DetectionGenerator.from_assumptions(plan, assumptions)
        except CannotPlanError:
            # A rehearsal needs data even if the assumptions contradict each other.
            generator = DetectionGenerator.from_assumptions(plan, {})
        write_detection_files(table, generator, plan.reference.lesions, directory)
