"""Rules for the `evidence` section, and for the paths that a plan holds."""

from collections.abc import Iterator
from pathlib import PureWindowsPath

from planlock.errors import suggest_choice
from planlock.plan_checks.design_rules import list_all_rules
from planlock.protocol.child_files import list_child_tables
from planlock.protocol.plan import Plan
from planlock.protocol.source import KeyPath
from planlock.protocol.violations import RuleViolation, Violations


def validate_evidence(plan: Plan) -> Violations:
    if plan.evidence.development and not (plan.data.cluster or plan.data.id):
        message = "The test set has no column of subjects to compare with this list."
        yield RuleViolation(("evidence", "development"), message, "Add `id` or `cluster` under `data`.")
    for name in plan.evidence.artefacts:
        if name not in plan.models:
            yield RuleViolation(
                ("evidence", "artefacts", name), f"There is no model `{name}`.", suggest_choice(name, plan.models)
            )
    for key, path in _iter_file_paths(plan):
        # `PureWindowsPath` finds the anchor of `/home`, `C:\` and `\\server`.
        if PureWindowsPath(path).anchor:
            message = f"An absolute path, `{path}`, would be published with the plan and be invalid on other machines."
            yield RuleViolation(
                key, message, "Write it relative to the protocol. `run --data` takes a file from anywhere."
            )


def _iter_file_paths(plan: Plan) -> Iterator[tuple[KeyPath, str]]:
    yield ("data", "file"), plan.data.file
    if plan.data.labels:
        yield ("data", "labels", "file"), plan.data.labels.file
    yield from (((*path, "file"), str(source.file)) for path, source in list_child_tables(plan))
    for name, model in plan.models.items():
        if model.operating_point and model.operating_point.data:
            yield ("models", name, "operating_point", "data"), model.operating_point.data
    if plan.evidence.development:
        yield ("evidence", "development", "file"), plan.evidence.development.file
    for name, path in plan.evidence.artefacts.items():
        yield ("evidence", "artefacts", name), path
    for rules in list_all_rules():
        yield from rules.list_file_paths(plan)
