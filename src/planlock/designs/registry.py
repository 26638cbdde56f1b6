"""The closed list of study designs. There are no plugins, because they would put logic outside the lock."""

from planlock.catalogue.metrics import get_metrics
from planlock.designs.agreement import AGREEMENT
from planlock.designs.base import OutcomeType, StudyLayout
from planlock.designs.binary import BINARY
from planlock.designs.columns import COLUMNS
from planlock.designs.continuous import CONTINUOUS
from planlock.designs.detection import DETECTION
from planlock.designs.events import EVENTS
from planlock.designs.multiclass import MULTICLASS
from planlock.designs.parallel_arms import PARALLEL_ARMS
from planlock.designs.positive_results import POSITIVE_RESULTS
from planlock.designs.ranking import RANKING
from planlock.designs.rates import RATES
from planlock.designs.readers import READERS
from planlock.designs.segmentation import SEGMENTATION
from planlock.designs.single_arm import SINGLE_ARM
from planlock.designs.survival import SURVIVAL
from planlock.protocol.caching import cache_by_identity
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan

# The first match applies, so a type precedes the more general one that it specialises.
OUTCOME_TYPES = (
    DETECTION,
    POSITIVE_RESULTS,
    SURVIVAL,
    RANKING,
    MULTICLASS,
    BINARY,
    RATES,
    COLUMNS,
    SEGMENTATION,
    AGREEMENT,
    CONTINUOUS,
    EVENTS,
)
LAYOUTS = (READERS, PARALLEL_ARMS, SINGLE_ARM)


@cache_by_identity
def get_outcome_type(plan: Plan, endpoint: Endpoint) -> OutcomeType:
    """Return the outcome type of `endpoint`. Raise `LookupError` if no registered type reads its input kind."""
    plan = plan.apply_view_keys(endpoint)
    for outcome_type in OUTCOME_TYPES:
        if outcome_type.matches_endpoint(plan, endpoint):
            return outcome_type
    raise LookupError(f"No outcome type reads input kind {endpoint.spec.input_kind!r} of metric {endpoint.metric!r}.")


def select_metric_definition(plan: Plan, endpoint: Endpoint) -> Endpoint:
    """Return `endpoint` with `outcome` set if its outcome type has its own definition of the metric, else cleared."""
    endpoint = endpoint.model_copy(update={"outcome": None}) if endpoint.outcome else endpoint
    name = get_outcome_type(plan, endpoint).name
    return endpoint.model_copy(update={"outcome": name}) if endpoint.metric in get_metrics(name) else endpoint


def get_model_outcome_type(plan: Plan, model: Model) -> OutcomeType:
    """Return the outcome type that reads `model`. Raise `LookupError` if no registered type reads its output."""
    if plan.references and plan.endpoints:
        # The type can depend on the reference, which is that of the first endpoint that evaluates the model.
        endpoint = max(plan.endpoints.values(), key=lambda other: model in map(plan.models.get, other.model_names))
        plan = plan.apply_view_keys(endpoint)
    for outcome_type in OUTCOME_TYPES:
        if outcome_type.matches_model(plan, model):
            return outcome_type
    raise LookupError(f"No outcome type reads a model with the keys {sorted(model.model_fields_set)}.")


def list_outcome_types(plan: Plan) -> list[OutcomeType]:
    """Return the outcome types of the endpoints and models of a valid `plan`, in registry order."""
    names = {get_outcome_type(plan, endpoint).name for endpoint in plan.endpoints.values()}
    names |= {get_model_outcome_type(plan, model).name for model in plan.models.values()}
    return [outcome_type for outcome_type in OUTCOME_TYPES if outcome_type.name in names]


def get_layout(plan: Plan) -> StudyLayout:
    """Return the layout of `plan`. Raise `LookupError` if no registered layout matches."""
    for layout in LAYOUTS:
        if layout.matches_plan(plan):
            return layout
    raise LookupError(f"No study layout matches arms={plan.arms!r} and data.reader={plan.data.reader!r}.")
