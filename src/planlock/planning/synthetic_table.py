"""A synthetic test set for any plan. It follows the plan's assumptions where they exist, and defaults elsewhere."""

from pathlib import Path

import numpy as np

from planlock.designs.registry import (
    OUTCOME_TYPES,
    get_layout,
    get_model_outcome_type,
    get_outcome_type,
    list_outcome_types,
)
from planlock.planning.synthetic_sampling import write_sampling_columns
from planlock.protocol.column_uses import iter_row_filters
from planlock.protocol.plan import Plan
from planlock.protocol.scalars import normalize_label
from planlock.protocol.subgroup import Grouping
from planlock.protocol.views import list_views
from planlock.rows.covariates import list_covariates
from planlock.stats.sizing.latent import RandomStream
from planlock.stats.statistic import IndexArray
from planlock.synthetic.column_labels import OTHER_LABEL
from planlock.synthetic.covariates import write_covariate_columns
from planlock.synthetic.derived_sources import write_source_columns
from planlock.synthetic.draw import assign_levels, draw_classes, draw_latent_rows
from planlock.synthetic.population import build_population
from planlock.synthetic.reference_events import find_prevalence_by_arm
from planlock.synthetic.table import RARE_FRACTION, Cells, SyntheticTable

_DEFAULT_ICC = 0.4


def write_synthetic_study(plan: Plan, subject_count: int, seed: int, directory: Path) -> Path:
    """Write a test set of at most `subject_count` subjects into `directory`, and return the path of its table.

    Each model of `plan` that gives positive or negative results must have its threshold.
    """
    sample_size = plan.sample_size.model_copy(update={"icc": plan.sample_size.icc or _DEFAULT_ICC})
    plan = plan.model_copy(update={"sample_size": sample_size})
    limits = [kind.simulator().max_rehearsal_subject_count or subject_count for kind in list_outcome_types(plan)]
    view_tables = _create_tables(plan, min(subject_count, *limits), RandomStream(seed, 0))
    table = view_tables[0]
    table.set_column(plan.data.cluster, table.subject_names)
    # Without `data.id`, this column keeps a row whose other cells are all empty.
    table.set_column(plan.data.id or "synthetic row", [f"synthetic-row-{row}" for row in range(len(table.subject))])
    get_layout(plan).simulator().write_columns(table)
    for view_table in view_tables:
        _write_design_columns(view_table, directory)
    # First the sources of the outcomes, so that no subgroup on the same column overrides the assumptions.
    write_source_columns(table, include_undrawn=False)
    _write_group_columns(table.select_view(plan, table.rows))
    _write_baseline_columns(table)
    _write_closed_strata(table.select_view(plan, table.rows))
    write_sampling_columns(table)
    write_covariate_columns(table.select_view(plan, table.rows))
    write_source_columns(table, include_undrawn=True)
    for column in plan.data.levels:
        table.set_column(column, _draw_values(table, column))
    path = directory / "synthetic.csv"
    path.write_bytes(table.to_csv())
    return path


def _write_design_columns(table: SyntheticTable, directory: Path) -> None:
    plan = table.plan
    # A reference is read even if no endpoint or model is of its type.
    for outcome_type in OUTCOME_TYPES:
        outcome_type.simulator().write_reference(table)
    for name, model in plan.models.items():
        get_model_outcome_type(plan, model).simulator().write_model(table, name, model)
    for endpoint in plan.endpoints.values():
        get_outcome_type(plan, endpoint).simulator().write_endpoint(table, endpoint)
    for outcome_type in list_outcome_types(plan):
        outcome_type.simulator().write_files(table, directory)


def _create_tables(plan: Plan, subject_count: int, stream: RandomStream) -> list[SyntheticTable]:
    """Return a table without columns for each view. They share their columns, subjects, reference classes and arms."""
    layout, view_plans = get_layout(plan).simulator(), [view.plan for view in list_views(plan)]
    # A subject has several rows if any view analyses rows, and no output is missing if any view refuses that.
    clustered_plan = max(view_plans, key=lambda view_plan: view_plan.data.is_clustered)
    data_update: dict[str, object] = {"roll_up": clustered_plan.data.roll_up}
    if any(view_plan.data.on_missing == "refuse" for view_plan in view_plans):
        data_update["on_missing"] = "refuse"
    query_row_count = max(kind.simulator().get_query_row_count(plan) or 0 for kind in list_outcome_types(plan))
    row_counts = query_row_count or layout.draw_row_counts(clustered_plan, subject_count, stream)
    if plan.data.id and normalize_label(plan.data.id) == normalize_label(plan.data.cluster or ""):
        row_counts = 1
    subject = np.repeat(np.arange(subject_count), row_counts)
    arm = layout.assign_arms(plan, subject)
    if query_row_count:
        class_codes = draw_classes(plan, len(subject), stream)
    elif prevalences := next(filter(None, map(find_prevalence_by_arm, view_plans)), None):
        # The reference is the same in all rows of a subject, even if a reader study puts them in both arms.
        subject_arm = arm[np.searchsorted(subject, subject)]
        class_codes = (stream.draw_uniform(subject_count)[subject] < np.array(prevalences)[subject_arm]).astype(np.intp)
    else:
        class_codes = draw_classes(plan, subject_count, stream)[subject]
    draws = []
    for view_plan in view_plans:
        view_plan = view_plan.model_copy(update={"data": view_plan.data.model_copy(update=data_update)})
        sources = [source for kind in OUTCOME_TYPES for source in kind.simulator().iter_latent_sources(view_plan)]
        population = build_population(view_plan, {}, sources)
        latent_rows = draw_latent_rows(population, subject, class_codes, arm, stream)
        draws.append((view_plan, latent_rows.to_simulated_rows(population)))
    table = SyntheticTable(plan, draws[0][1], stream)
    # One missing output would remove its whole query.
    table.allows_missing = not query_row_count
    return [table.select_view(view_plan, rows) for view_plan, rows in draws]


def _write_baseline_columns(table: SyntheticTable) -> None:
    for grouping in table.plan.baseline.values():
        uniforms = table.draw_subject_uniforms()
        if grouping.column_levels:
            cells = _draw_level_cells(table, grouping, (uniforms * len(grouping.column_levels)).astype(np.intp))
        else:
            cells = table.format_numbers(grouping.column, 100 * uniforms)
        table.set_column(grouping.column, cells)


def _write_group_columns(table: SyntheticTable) -> None:
    """Write the columns that only subgroups, `where` or exclusions read."""
    plan = table.plan
    for name, subgroup in plan.subgroups.items():
        codes = assign_levels(plan, name, table.draw_subject_uniforms())
        codes_by_grouping = np.unravel_index(codes, [len(grouping.column_levels) for grouping in subgroup.groupings])
        for grouping, level_codes in zip(subgroup.groupings, codes_by_grouping, strict=True):
            column = grouping.column
            if grouping.levels and table.get_column_labels(column).rare:
                table.set_column(column, _draw_values(table, column))
            table.set_column(column, _draw_level_cells(table, grouping, level_codes))
    for row_filter in iter_row_filters(plan):
        for column in () if row_filter.defines_column else row_filter.where:
            table.set_column(column, _draw_values(table, column))


def _write_closed_strata(table: SyntheticTable) -> None:
    """Write the strata and categorical covariates that may hold only certain values. Two keep each stratum large."""
    covariates = [covariate.column for covariate in list_covariates(table.plan) if not covariate.is_numeric]
    for column in (*table.plan.data.stratum_columns, *covariates):
        labels = table.get_column_labels(column)
        if labels.is_closed and not table.has_column(column):
            values = sorted(labels.examples, key=labels.rare.__contains__)[:2]
            table.set_column(column, table.choose_values(dict.fromkeys(values, 1)))


def _draw_values(table: SyntheticTable, column: str) -> Cells:
    labels = table.get_column_labels(column)
    rare_weight = RARE_FRACTION / max(len(labels.rare), 1)
    weights = {label: rare_weight if label in labels.rare else 1 for label in labels.examples}
    return table.choose_values(weights or {OTHER_LABEL: 1})


def _draw_level_cells(table: SyntheticTable, grouping: Grouping, level_codes: IndexArray) -> Cells:
    if not grouping.cuts:
        return table.draw_labels(grouping.column, level_codes, [[level] for level in grouping.levels])
    cuts = np.array(grouping.cuts)
    outer_width = max(abs(cuts[0]) / 5, np.ptp(cuts) / len(cuts)) or 1
    edges = np.array([cuts[0] - outer_width, *cuts, cuts[-1] + outer_width])
    positions = 0.05 + 0.9 * table.draw_subject_uniforms()
    return table.format_numbers(grouping.column, edges[level_codes] + np.diff(edges)[level_codes] * positions)
