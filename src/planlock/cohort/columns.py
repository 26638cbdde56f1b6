"""The table columns that a plan reads."""

from planlock.designs.hooks.load import OutcomeLoader
from planlock.designs.registry import OUTCOME_TYPES, get_layout, get_model_outcome_type, get_outcome_type
from planlock.protocol.plan import Plan
from planlock.protocol.reference import Reference
from planlock.protocol.scalars import normalize_label
from planlock.protocol.views import list_views


def get_reference_loader(reference: Reference) -> OutcomeLoader:
    """Return the loader that reads `reference`. Raise `LookupError` if no registered outcome type does."""
    for outcome_type in OUTCOME_TYPES:
        loader: OutcomeLoader = outcome_type.loader()
        if loader.matches_reference(reference):
            return loader
    raise LookupError(f"No outcome type reads a reference with the keys {sorted(reference.model_fields_set)}.")


def get_required_columns(plan: Plan) -> list[str]:
    """Return each column that `plan` names, once, identifiers first."""
    if plan.has_views:
        return list(dict.fromkeys(column for view in list_views(plan) for column in get_required_columns(view.plan)))
    identifier_columns = [column for column in (plan.data.id, plan.data.cluster) if column]
    columns = [
        *identifier_columns,
        *get_layout(plan).loader().list_columns(plan),
        *list_reference_columns(plan),
        *_list_model_columns(plan),
        *_list_analysis_columns(plan),
        *plan.data.sampling_columns,
        *plan.data.levels,
    ]
    return list(dict.fromkeys(columns))


def list_reference_columns(plan: Plan) -> list[str]:
    if plan.reference is None:
        return []
    return list(get_reference_loader(plan.reference).list_reference_columns(plan.reference))


def list_shared_columns(plan: Plan) -> list[str]:
    """Return the names that mean a model's output in the data file and the reference in the labels file.

    A member of a panel is not among them: as a comparator, it is read from whichever file has it.
    """
    if plan.has_views:
        return list(dict.fromkeys(column for view in list_views(plan) for column in list_shared_columns(view.plan)))
    reference_columns, model_columns = list_reference_columns(plan), _list_model_columns(plan)
    if not plan.data.labels or len(reference_columns) != 1:
        return []
    shared_keys = set(map(normalize_label, reference_columns)) & set(map(normalize_label, model_columns))
    return [name for name in dict.fromkeys(reference_columns + model_columns) if normalize_label(name) in shared_keys]


def _list_model_columns(plan: Plan) -> list[str]:
    columns: list[str] = []
    for model in plan.models.values():
        columns += get_model_outcome_type(plan, model).loader().list_model_columns(model)
    return columns


def _list_analysis_columns(plan: Plan) -> list[str]:
    """Return the columns of the exclusions, the endpoints, the subgroups and the baseline table."""
    columns = [column for exclusion in plan.data.exclude for column in exclusion.where]
    for endpoint in plan.endpoints.values():
        columns += endpoint.where or ()
        columns += get_outcome_type(plan, endpoint).loader().list_endpoint_columns(endpoint)
        columns += [*(endpoint.adjust.columns if endpoint.adjust else ()), *endpoint.stratify]
    columns += [grouping.column for subgroup in plan.row_subgroups.values() for grouping in subgroup.groupings]
    columns += [grouping.column for grouping in plan.baseline.values()]
    return columns
