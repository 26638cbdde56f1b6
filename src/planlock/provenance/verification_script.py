"""verify.R and verify.json, with which a reviewer recomputes the endpoints from the line listing.

The script consists of statements from fixed files. All of the user's text is in the JSON file, so none is evaluated.
"""

import json
import math
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from planlock.catalogue.methods import METHODS
from planlock.catalogue.metrics import METRICS
from planlock.cohort.listing import get_view_names
from planlock.designs.registry import get_layout, get_outcome_type
from planlock.document.assets import TEMPLATE_DIRECTORY
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.policies import Policies
from planlock.protocol.views import list_views
from planlock.provenance.script_pruning import prune_script

_CORE_SCRIPTS = ("header.R", "framework.R", "endpoints.R", "intervals.R", "defaults.R")
_FINAL_SCRIPTS = ("coding.R", "main.R")
_UNUSED_SECTIONS = {"study", "endpoints", "subgroups", "baseline", "sample_size", "evidence"}


def build_verification_files(plan: Plan) -> dict[str, bytes]:
    """Return the content of verify.R and verify.json for `plan`, by file name."""
    script_names = list(_CORE_SCRIPTS)
    unused_names = {*METRICS, *(method.name for method in METHODS)}
    specifications: dict[str, dict[str, Any]] = {name: {} for name in plan.endpoints}
    for index, view in enumerate(list_views(plan)):
        for name, endpoint in view.plan.endpoints.items():
            script_names += _list_script_names(view.plan, endpoint)
            unused_names -= {endpoint.metric, view.plan.get_method(endpoint).name}
            specifications[name] = _build_specification(view.plan, name) | get_view_names(view, index)._asdict()
    pooled_specifications = [
        specifications[name] | {"pooling": pooling} for name, pooling in _iter_pooled_estimates(plan)
    ]
    script_names += ["pooling.R"] if pooled_specifications else []
    scripts = [TEMPLATE_DIRECTORY / "verify" / name for name in (*dict.fromkeys(script_names), *_FINAL_SCRIPTS)]
    return {
        "verify.R": prune_script("\n\n".join(path.read_text("utf-8") for path in scripts), unused_names).encode(),
        "verify.json": json.dumps(
            [*specifications.values(), *pooled_specifications], indent=1, allow_nan=False
        ).encode(),
    }


def _iter_pooled_estimates(plan: Plan) -> Iterator[tuple[str, dict[str, object]]]:
    """Yield the endpoint of each pooled estimate, with its subgroup, its levels and its key in the results."""
    for subgroup_name, subgroup in plan.subgroups.items():
        for name in subgroup.endpoints if subgroup.pool else ():
            label = f"subgroups.{subgroup_name}.pooled.{name}"
            yield name, {"label": label, "subgroup": subgroup_name, "levels": list(subgroup.level_names)}


def _list_script_names(plan: Plan, endpoint: Endpoint) -> list[str]:
    names = ["comparisons.R"] if endpoint.comparison_kind != "single" else []
    if plan.get_method(endpoint).uses_resamples:
        names.append("bootstrap.R")
    for design in (get_outcome_type(plan, endpoint), get_layout(plan)):
        names += design.lister().list_r_scripts(plan, endpoint)
    if plan.data.is_weighted:
        names.append("weights.R")
    return names


def _build_specification(plan: Plan, name: str) -> dict[str, Any]:
    """Return the part of `plan` that defines endpoint `name`, with the properties that the catalogue gives it."""
    endpoint = plan.endpoints[name]
    sections = plan.model_dump(mode="json", exclude=_UNUSED_SECTIONS)
    return {
        "name": name,
        "outcome_type": get_outcome_type(plan, endpoint).name,
        "layout": get_layout(plan).name,
        "input_kind": endpoint.spec.input_kind,
        "metric_outcome": endpoint.spec.outcome,
        "bounds": [bound if math.isfinite(bound) else None for bound in endpoint.spec.bounds],
        "method": plan.get_method(endpoint).name,
        "confidence": plan.get_confidence_level(endpoint),
        **asdict(plan.get_method_selector(endpoint)),
        "policies": Policies.from_data_section(plan.data)._asdict(),
        "endpoint": endpoint.model_dump(mode="json"),
        "plan": sections | {"models": {key: model.model_dump(mode="json") for key, model in plan.models.items()}},
    }
