"""The sensitivity analyses that apply the other roll-up rule to subjects with a positive and an unusable row."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from planlock.analysis.evaluation import EvaluationRequest, evaluate_endpoints
from planlock.analysis.findings import build_finding
from planlock.analysis.samples import SampleBuilder
from planlock.cohort.roll_up import aggregate_by_subject
from planlock.protocol.claims import Claim, Target
from planlock.protocol.plan import Plan
from planlock.protocol.policies import Policies
from planlock.results.findings import RollUpAnalysis, RollUpSource
from planlock.rows.cohort import Cohort
from planlock.rows.rows import Rows
from planlock.stats.statistic import BoolArray

_KEYS_BY_SOURCE: dict[RollUpSource, str] = {
    "reference": "positive_reference_decides",
    "outputs": "positive_output_decides",
}


def iter_roll_up_analyses(plan: Plan, cohort: Cohort, claims: Mapping[Target, Claim]) -> Iterator[RollUpAnalysis]:
    """Yield one analysis for each rule whose opposite changes some subject, with the endpoints that it affects."""
    # In a two-phase design, the other rule would change which subjects are verified.
    if cohort.source_rows is None or plan.data.verification:
        return
    policies = Policies.from_data_section(plan.data)
    for source, key in _KEYS_BY_SOURCE.items():
        positive_decides = not getattr(plan.data, key)
        data = plan.data.model_copy(update={key: positive_decides})
        rows = aggregate_by_subject(cohort.source_rows, plan.model_copy(update={"data": data}))
        changed_masks = {name: _find_changed_subjects(plan, name, cohort.rows, rows) for name in plan.endpoints}
        targets = [Target(name) for name, changed_mask in changed_masks.items() if changed_mask.any()]
        if not targets:
            continue
        builder = SampleBuilder(plan, replace(cohort, rows=rows))
        requests = [EvaluationRequest(target, policies, claims.get(target)) for target in targets]
        evaluations = evaluate_endpoints(plan, builder.cohort, requests)
        yield RollUpAnalysis(
            source=source,
            positive_decides=positive_decides,
            subjects=int(np.logical_or.reduce(list(changed_masks.values())).sum()),
            endpoints={
                request.target.endpoint: build_finding(builder, request, evaluation).model_copy(
                    update={"other_intervals": ()}
                )
                for request, evaluation in zip(requests, evaluations, strict=True)
            },
        )


def _find_changed_subjects(plan: Plan, name: str, planned: Rows, altered: Rows) -> BoolArray:
    """Return the mask of subjects whose reference or input to endpoint `name` is present under only one rule."""
    has_reference = altered.get_reference_mask(plan, name)
    # Only reference-positive subjects gain or lose a reference, and a metric of the negatives does not read them.
    reads_positives = plan.endpoints[name].spec.reference_class != 0
    differences = [(has_reference != planned.get_reference_mask(plan, name)) & reads_positives]
    for first, second in zip(planned.get_inputs(plan, name), altered.get_inputs(plan, name), strict=True):
        differences.append((first.present != second.present) & has_reference)
    return np.asarray(np.logical_or.reduce(differences) & planned.get_scope_mask(name))
