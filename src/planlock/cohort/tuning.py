"""The rows of a tuning file, read by the same rules as the test set."""

from collections.abc import Sequence

from planlock.cohort.cohort import load_cohort
from planlock.cohort.columns import list_reference_columns
from planlock.errors import DataError
from planlock.protocol.column_uses import expand_derived_columns
from planlock.protocol.column_values import iter_open_uses, list_closed_levels
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.protocol.scalars import normalize_label
from planlock.rows.rows import OutputKey
from planlock.stats.statistic import BoolArray, FloatArray
from planlock.tables.source import DataFiles


def load_tuning_rows(files: DataFiles, plan: Plan, model_name: str) -> tuple[BoolArray, FloatArray]:
    """Return the reference and the score (higher is positive) of each row that has both, after any roll-up.

    The file needs only the identifiers, the reference and this model's column. The plan's exclusions are not applied.
    """
    model = plan.models[model_name]
    assert model.operating_point
    whole_plan, plan = plan, plan.apply_view_keys(model.operating_point)
    if normalize_label(str(model.column)) in map(normalize_label, list_reference_columns(plan)):
        raise DataError(
            f"{files.path}: Column {model.column} is both the reference and the score of `{model_name}`, and tuning "
            "data are one file. Give the two columns different names."
        )
    data_updates = {
        "levels": _collect_levels(whole_plan, [*list_reference_columns(plan), str(model.column)]),
        "id": None if plan.data.cluster else plan.data.id,
        "reader": None,
        "labels": None,
        "exclude": (),
        "on_missing": "exclude",
        "on_indeterminate": "exclude",
    }
    tuning_plan = plan.model_copy(
        update={
            "data": plan.data.model_copy(update=data_updates),
            "models": {model_name: model},
            "arms": None,
            "masks": None,
            "endpoints": {"auc": Endpoint(metric="auc", model=model_name)},
            "subgroups": {},
            "baseline": {},
        }
    )
    cohort = load_cohort(files, tuning_plan)
    truth, scores = cohort.rows.truth.values, cohort.rows.outputs[OutputKey(model_name)].values
    return truth[cohort.analysed] == 1, model.sign * scores[cohort.analysed]


def _collect_levels(plan: Plan, columns: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """Return the `data.levels` of `columns` and their sources, and any that a subgroup gives in their place."""
    levels = {use.column: tuple(list_closed_levels(plan, use.column)) for use in iter_open_uses(plan) if use.labels}
    keys = set(map(normalize_label, expand_derived_columns(plan.data, columns)))
    levels |= plan.data.levels
    return {column: labels for column, labels in levels.items() if labels and normalize_label(column) in keys}
