"""Rules on the `data`, `arms` and `bootstrap` sections."""

from collections.abc import Iterator

from planlock.protocol.data import Data
from planlock.protocol.plan import Plan
from planlock.protocol.scalars import normalize_label
from planlock.protocol.source import KeyPath
from planlock.protocol.violations import RuleViolation, Violations, find_duplicate_labels


def validate_data(plan: Plan) -> Violations:
    yield from _validate_independence(plan.data)
    yield from _validate_roll_up(plan)
    yield from _validate_identifiers_absent(plan)
    yield from _validate_arms(plan)
    yield from _validate_reading_design(plan)
    if plan.bootstrap.stratify and not (plan.reference and plan.reference.label_columns):
        yield RuleViolation(("bootstrap", "stratify"), "There are no outcome classes to stratify by.", "Remove it.")


def _validate_reading_design(plan: Plan) -> Violations:
    is_incomplete, size = plan.data.reading_design == "incomplete", plan.sample_size
    if is_incomplete and not plan.data.reader:
        hint = "Add `reader: COLUMN`, or remove it."
        yield RuleViolation(("data", "reading_design"), "Only a reader study has a reading design.", hint)
    path = ("sample_size", "reader_groups")
    if size.reader_groups and not is_incomplete:
        hint = "Add `reading_design: incomplete` under `data`, or remove it."
        yield RuleViolation(path, "Only a split-plot study has groups of readers.", hint)


def _validate_arms(plan: Plan) -> Violations:
    arms, size = plan.arms, plan.sample_size
    if (size.cluster_size or size.cluster_size_sd) and not (arms and arms.randomised_by):
        hint = "Add `arms.randomised_by` or, for the rows of a subject, use `rows_per_subject`."
        yield RuleViolation(("sample_size",), "A cluster size is given, but no clusters are randomised.", hint)
    if arms is None:
        return
    yield from find_duplicate_labels(("arms",), {"test": arms.test_names, "control": [arms.control]})


def _validate_independence(data: Data) -> Violations:
    if not (data.id or data.cluster or data.independent):
        hint = (
            "Add `id: COLUMN` if each row is another subject, `cluster: COLUMN` if a subject has several rows, "
            "or `independent: true`."
        )
        yield RuleViolation(("data",), "The plan does not say whether rows are independent.", hint)
    if data.cluster and data.independent:
        message = f"Rows that share a value of `cluster: {data.cluster}` are not independent."
        yield RuleViolation(("data", "independent"), message, "Remove `cluster` or `independent`.")


def _validate_roll_up(plan: Plan) -> Violations:
    path, roll_up = ("data", "roll_up"), plan.data.roll_up
    if roll_up and not plan.data.cluster:
        message = f"`{roll_up}` needs the column that says which rows belong together."
        yield RuleViolation(path, message, "Add `cluster: COLUMN`.")
    for name, model in plan.models.items():
        if roll_up == "mean" and model.label:
            yield RuleViolation(path, f"The labels of `{name}` have no mean.", "Use `any_positive`.")
        if roll_up == "any_positive" and not model.provides_input("call"):
            message = f"`any_positive` needs a positive or negative result, and `{name}` gives none."
            yield RuleViolation(path, message, "Use `maximum` or `mean`, or give it a threshold.")


def _iter_columns_with_listed_values(plan: Plan) -> Iterator[tuple[KeyPath, str]]:
    yield from ((("data", "levels", column), column) for column in plan.data.levels)
    for index, exclusion in enumerate(plan.data.exclude):
        yield from ((("data", "exclude", index), column) for column in exclusion.where)
    for name, endpoint in plan.endpoints.items():
        columns = {**(endpoint.where or {}), **(endpoint.event or {})}
        yield from ((("endpoints", name), column) for column in columns)
    for name, subgroup in plan.subgroups.items():
        yield from ((("subgroups", name), grouping.column) for grouping in subgroup.groupings)
    yield from ((("baseline", name), grouping.column) for name, grouping in plan.baseline.items())
    if plan.arms:
        yield ("arms",), plan.arms.column


def _validate_identifiers_absent(plan: Plan) -> Violations:
    """The report prints the plan, so the plan must list no value of a column that identifies people."""
    data = plan.data
    identifier_columns = {normalize_label(column) for column in (data.id, data.cluster, data.reader) if column}
    for path, column in _iter_columns_with_listed_values(plan):
        if normalize_label(column) in identifier_columns:
            message = f"Values of `{column}` identify people, and the plan is printed in the report."
            yield RuleViolation(path, message, "Mark those rows in another column, and name that one.")
