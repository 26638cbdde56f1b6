"""The analysis alone, without a lock or files."""

from pathlib import Path

from planlock.analysis.execute import execute_plan
from planlock.cohort.cohort import load_cohort
from planlock.plan_checks.resolve import resolve_plan
from planlock.plan_checks.rules import validate_plan
from planlock.protocol.plan import Plan
from planlock.tables.source import DataFile, DataFiles
from tests.studies import DEFAULT_SECTIONS

LABEL_MODEL = {"label": "call", "positive": [1], "negative": [0]}


def _convert_to_text(value):
    if isinstance(value, dict):
        return {str(key): _convert_to_text(item) for key, item in value.items() if item is not None}
    return [_convert_to_text(item) for item in value] if isinstance(value, list) else str(value)


def build_plan(**sections):
    """The default study with these sections replaced. `data` is merged into it."""
    return Plan.model_validate(
        _convert_to_text(DEFAULT_SECTIONS | sections | {"data": DEFAULT_SECTIONS["data"] | sections.get("data", {})})
    )


def list_violations(**sections):
    return [f"{violation.message} {violation.hint}" for violation in validate_plan(build_plan(**sections))]


def analyse_csv(csv, **sections):
    assert list_violations(**sections) == []
    plan = resolve_plan(build_plan(**sections))
    return execute_plan(plan, load_cohort(DataFiles(DataFile(Path("data.csv"), csv.encode())), plan))


def build_endpoint(
    metric="sensitivity",
    role="primary",
    kind="superiority",
    *,
    goal=None,
    margin=None,
    estimate_must_reach=None,
    **keys,
):
    hypothesis = {"type": kind, "goal": goal, "margin": margin, "estimate_must_reach": estimate_must_reach}
    return {"metric": metric, "role": role, "hypothesis": hypothesis | {"test": keys.pop("test", None)}, **keys}
