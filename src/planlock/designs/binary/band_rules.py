"""Rules on a model's risk bands, and on the endpoints that select one."""

from planlock.catalogue.bands import BAND_METRIC_NAMES
from planlock.errors import suggest_choice
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan
from planlock.protocol.source import KeyPath
from planlock.protocol.violations import RuleViolation, Violations


def validate_model_bands(path: KeyPath, model: Model) -> Violations:
    if not model.bands:
        return
    if not (model.score or model.probability):
        yield RuleViolation(path, "Only a `score` or a `probability` has risk bands.", "Remove `bands`.")
    elif model.probability:
        for cut in model.bands.cuts:
            if not 0 < cut <= 1:
                message = f"A cut is {cut:g}, and those of a probability must lie above 0 and at most at 1."
                yield RuleViolation((*path, "cuts"), message, "Write 0.2 for 20%, and leave out 0.")


def validate_band_endpoint(path: KeyPath, endpoint: Endpoint, plan: Plan) -> Violations:
    if endpoint.metric not in BAND_METRIC_NAMES:
        if endpoint.band:
            hint = f"Remove `band`, or use {' or '.join(BAND_METRIC_NAMES)}."
            yield RuleViolation((*path, "band"), f"`{endpoint.metric}` takes no `band`.", hint)
        return
    if not endpoint.band:
        yield RuleViolation(path, f"`{endpoint.metric}` needs `band`.", "Add one of the names in the model's `bands`.")
        return
    for name in filter(plan.models.__contains__, endpoint.model_names):
        bands = plan.models[name].bands
        if not bands:
            hint = "Add `bands: {cuts: [...], names: [...]}` to the model."
            yield RuleViolation((*path, "band"), f"`{name}` has no risk bands.", hint)
        elif endpoint.band not in bands.names:
            message = f"`{name}` has no band `{endpoint.band}`."
            yield RuleViolation((*path, "band"), message, suggest_choice(endpoint.band, bands.names))
