"""A censored time to an event, against a model's score or risk, or between arms or risk bands."""

from planlock.catalogue.survival import SURVIVAL_OUTCOME
from planlock.designs.base import OutcomeType
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan
lazy from planlock.designs.survival.descriptives import SurvivalDescriber
lazy from planlock.designs.survival.listing import SurvivalLister
lazy from planlock.designs.survival.load import SurvivalLoader
lazy from planlock.designs.survival.report import SurvivalReporter
lazy from planlock.designs.survival.rules import SurvivalRules
lazy from planlock.designs.survival.samples import SurvivalSampler
lazy from planlock.designs.survival.simulate import SurvivalSimulator


def _has_censored_reference(plan: Plan) -> bool:
    return bool(plan.reference and plan.reference.is_time_to_event)


def _matches_endpoint(plan: Plan, endpoint: Endpoint) -> bool:
    """Every metric that reads a censored reference matches, so that one without a definition for it is refused."""
    return endpoint.spec.outcome == SURVIVAL_OUTCOME or (_has_censored_reference(plan) and endpoint.needs_reference)


def _matches_model(plan: Plan, model: Model) -> bool:
    is_classifier = bool(model.label or model.score or model.probability)
    return bool(model.risk_columns) or (is_classifier and _has_censored_reference(plan))


SURVIVAL = OutcomeType(
    name=SURVIVAL_OUTCOME,
    matches_endpoint=_matches_endpoint,
    matches_model=_matches_model,
    rules=lambda: SurvivalRules(),
    loader=lambda: SurvivalLoader(),
    sampler=lambda: SurvivalSampler(),
    describer=lambda: SurvivalDescriber(),
    simulator=lambda: SurvivalSimulator(),
    reporter=lambda: SurvivalReporter(),
    lister=lambda: SurvivalLister(),
)
