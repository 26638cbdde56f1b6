"""Views: the single-reference plans into which a plan's endpoints divide.

Endpoints share a view if they have the same reference, analysis set, roll-up and missing-data policies. A design
receives only `View.plan`. A plan without `references`, `analysis_sets` or any of `ViewKeys` is its own only view.
"""

from collections.abc import Sequence
from typing import NamedTuple

from planlock.protocol.detection import LesionSizingKeys
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.view_keys import ViewKeys


class View(NamedTuple):
    plan: Plan
    """A plan with `reference` and `data` as they apply to its endpoints, and with the models that those use."""
    reference_name: str | None = None
    analysis_set: str | None = None


def list_views(plan: Plan) -> list[View]:
    """Return the views of `plan`, whose default models must be resolved.

    The first is the primary view: that of the first primary endpoint or, if there is none, of the first endpoint.
    """
    if not (plan.has_views and plan.endpoints):
        return [View(plan)]
    names_by_key: dict[object, list[str]] = {}
    for name, endpoint in plan.endpoints.items():
        names_by_key.setdefault(_get_view_key(plan, endpoint), []).append(name)
    primary_name = min(plan.endpoints, key=lambda name: plan.endpoints[name].role != "primary")
    groups = sorted(names_by_key.values(), key=lambda names: primary_name not in names)
    return [_build_view(plan, names, is_primary=primary_name in names) for names in groups]


def get_view(plan: Plan, endpoint_name: str) -> View:
    """Return the view that holds the endpoint `endpoint_name`."""
    return next(view for view in list_views(plan) if endpoint_name in view.plan.endpoints)


def _has_identifiers(plan: Plan) -> bool:
    """Without identifiers, the row order and hence the bootstrap draws depend on the models and subgroups in a view."""
    return bool(plan.data.id or plan.data.cluster)


def _get_view_key(plan: Plan, endpoint: Endpoint) -> object:
    data = plan.apply_view_keys(endpoint).data
    # References of different kinds cannot share all models, so each set of models gets its own row order.
    model_names = frozenset(endpoint.model_names) if plan.references and not _has_identifiers(plan) else None
    policies = data.on_missing, data.on_indeterminate
    return plan.get_reference_name(endpoint), endpoint.analysis_set, data.roll_up, policies, model_names


def _list_model_names(plan: Plan, endpoints: Sequence[Endpoint], *, is_primary: bool) -> set[str]:
    if not (plan.references or _has_identifiers(plan)):
        return set(plan.models)
    names = {name for endpoint in endpoints for name in endpoint.model_names}
    if is_primary:
        names |= plan.models.keys() - {name for endpoint in plan.endpoints.values() for name in endpoint.model_names}
    return names


def _build_view(plan: Plan, endpoint_names: Sequence[str], *, is_primary: bool) -> View:
    endpoints = {name: plan.endpoints[name] for name in endpoint_names}
    first_endpoint = endpoints[endpoint_names[0]]
    view_plan = plan.apply_view_keys(first_endpoint)
    model_names = _list_model_names(plan, list(endpoints.values()), is_primary=is_primary)
    models = {name: model for name, model in plan.models.items() if name in model_names}

    # A roll-up needs levels that are constant within a subject, which those of another view's subgroup may not be.
    keeps_all_subgroups = not _has_identifiers(plan) or (is_primary and not view_plan.data.roll_up)
    subgroups = {}
    for name, subgroup in plan.subgroups.items():
        repeated_names = tuple(endpoint for endpoint in subgroup.endpoints if endpoint in endpoints)
        if repeated_names or (keeps_all_subgroups and not subgroup.table):
            subgroups[name] = subgroup.model_copy(update={"endpoints": repeated_names})

    cleared_keys = dict.fromkeys(ViewKeys.model_fields)
    update: dict[str, object] = {
        "endpoints": {name: endpoint.model_copy(update=cleared_keys) for name, endpoint in endpoints.items()},
        "models": models,
        "subgroups": subgroups,
    }
    if not is_primary:
        update["baseline"] = {}
    if any(model.mask for model in plan.models.values()) and not any(model.mask for model in models.values()):
        update["masks"] = None
    if any(model.marks for model in plan.models.values()) and not any(model.marks for model in models.values()):
        sample_size = plan.sample_size.model_copy(update=dict.fromkeys(LesionSizingKeys.model_fields))
        update |= {"matching": None, "sample_size": sample_size}
    has_classes = view_plan.reference and view_plan.reference.label_columns
    if not has_classes and any(reference.label_columns for reference in plan.references.values()):
        update["bootstrap"] = plan.bootstrap.model_copy(update={"stratify": False})
    return View(
        view_plan.model_copy(update=update), plan.get_reference_name(first_endpoint), first_endpoint.analysis_set
    )
