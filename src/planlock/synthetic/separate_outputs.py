"""Simulated studies in which each endpoint has outputs of its own, so that any assumed values can hold together."""

from collections.abc import Iterable

from planlock.protocol.plan import Plan


def separate_endpoint_models(plan: Plan, names: Iterable[str]) -> Plan:
    """Return `plan` in which each endpoint of `names` reads its own copies of its models."""
    models, endpoints = dict(plan.models), dict(plan.endpoints)
    for name in names:
        endpoint = plan.endpoints[name]
        copy_names = {
            key: repr((name, model_name))
            for key, model_name in (("model", endpoint.model), ("versus", endpoint.versus))
            if model_name
        }
        models |= {copy_name: plan.models[getattr(endpoint, key)] for key, copy_name in copy_names.items()}
        endpoints[name] = endpoint.model_copy(update=copy_names)
    return plan.model_copy(update={"models": models, "endpoints": endpoints})
