"""Method comparison: a model's value against a numeric reference, in a plan that has a metric of agreement."""

from planlock.catalogue.agreement import AGREEMENT_OUTCOME
from planlock.designs.base import OutcomeType
from planlock.protocol.plan import Plan
lazy from planlock.designs.agreement.descriptives import AgreementDescriber
lazy from planlock.designs.agreement.listing import AgreementLister
lazy from planlock.designs.agreement.report import AgreementReporter
lazy from planlock.designs.agreement.rules import AgreementRules
lazy from planlock.designs.agreement.samples import AgreementSampler
lazy from planlock.designs.agreement.simulate import AgreementSimulator
lazy from planlock.designs.continuous.load import ContinuousLoader


def is_method_comparison(plan: Plan) -> bool:
    return any(endpoint.spec.outcome == AGREEMENT_OUTCOME for endpoint in plan.endpoints.values())


# In such a plan `bias`, `mae` and `rmse` match too, so that all of them are simulated from one population.
AGREEMENT = OutcomeType(
    name=AGREEMENT_OUTCOME,
    matches_endpoint=lambda plan, endpoint: (
        endpoint.spec.outcome == AGREEMENT_OUTCOME
        or (endpoint.spec.input_kind == "value" and is_method_comparison(plan))
    ),
    matches_model=lambda plan, model: bool(model.value) and is_method_comparison(plan),
    rules=lambda: AgreementRules(),
    loader=lambda: ContinuousLoader(),
    sampler=lambda: AgreementSampler(),
    describer=lambda: AgreementDescriber(),
    simulator=lambda: AgreementSimulator(),
    reporter=lambda: AgreementReporter(),
    lister=lambda: AgreementLister(),
)
