"""A plan that 0.1.0 locked keeps its bytes, and therefore its digest, in every later release."""

import hashlib
import json
from pathlib import Path
from typing import Literal

import pytest

from planlock.locking.store import dump_written_values, serialize_canonical_json, serialize_plan
from planlock.plan_checks.locked_defaults import resolve_amended_plan
from planlock.plan_checks.resolve import apply_new_defaults, resolve_plan
from planlock.protocol.plan import Plan
from planlock.protocol.section import Section, declare_added_key, get_added_keys

# Both were written by 0.1.0. Never regenerate them.
VERSION_DIRECTORY = Path(__file__).parents[1] / "locking/format-1/out/lock/v2"
RELEASED_KEYS = json.loads(Path(__file__).with_name("format_1_keys.json").read_bytes())
PLAN_SHA256 = "0224d3d3a0ba9211ef687f7fb0a2eb05a88b5c92424b68c07ae085eb32c565bf"


def iter_subclasses(base):
    for subclass in base.__subclasses__():
        yield subclass
        yield from iter_subclasses(subclass)


def test_a_format_1_plan_keeps_its_bytes():
    plan_bytes = (VERSION_DIRECTORY / "plan.json").read_bytes()
    written_bytes = (VERSION_DIRECTORY / "as-written.json").read_bytes()
    locked, written = Plan.model_validate_json(plan_bytes), Plan.model_validate_json(written_bytes)
    assert hashlib.sha256(plan_bytes).hexdigest() == PLAN_SHA256
    assert serialize_plan(locked) == plan_bytes
    assert serialize_canonical_json(dump_written_values(written)) == written_bytes
    assert serialize_plan(resolve_amended_plan(written, written, locked)) == plan_bytes


@pytest.mark.parametrize("class_name", RELEASED_KEYS)
def test_every_key_is_released_or_declared_as_added(class_name):
    (section_type,) = {
        subclass
        for subclass in iter_subclasses(Section)
        if subclass.__name__ == class_name and subclass.__module__.startswith("planlock.protocol.")
    }
    plain_keys = section_type.model_fields.keys() - get_added_keys(section_type).keys()
    assert plain_keys == set(RELEASED_KEYS[class_name]), "Declare a new key with `declare_added_key`, not `Field`."


class ExampleKeys(Section):
    unit: str | None = declare_added_key(None, description="Has no new default.")
    tie_rule: Literal["old", "new"] = declare_added_key(
        "old", description="Has a new default.", new_default=lambda plan, section: "new"
    )


class ExampleSection(ExampleKeys):
    name: str = "example"


@pytest.mark.parametrize(
    ("written", "expected_as_written", "expected_resolved"),
    [
        ({}, {}, {"tie_rule": "new"}),
        ({"unit": None, "tie_rule": "old"}, {"tie_rule": "old"}, {}),
        ({"unit": "mm"}, {"unit": "mm"}, {"unit": "mm", "tie_rule": "new"}),
    ],
)
def test_an_added_key_is_omitted_at_its_released_value(written, expected_as_written, expected_resolved):
    section = ExampleSection.model_validate(written)
    resolved = apply_new_defaults(section, None)
    assert section.model_dump(exclude_unset=True) == expected_as_written
    assert json.loads(resolved.model_dump_json()) == {"name": "example", **expected_resolved}
    assert ExampleSection.model_validate_json(resolved.model_dump_json()).tie_rule == resolved.tie_rule


def build_plan(endpoint=None, **sections):
    hypothesis = {"type": "superiority", "goal": 0.7}
    defaults = {
        "format": 1,
        "study": {"id": "demo", "title": "Demo"},
        "data": {"file": "data.csv", "id": "id"},
        "reference": {"column": "truth", "positive": ["1"], "negative": ["0"]},
        "models": {"ai": {"score": "score", "operating_point": {"threshold": 0.5}}},
        "endpoints": {"se": {"role": "primary", "metric": "sensitivity", "hypothesis": hypothesis} | (endpoint or {})},
    }
    return Plan.model_validate(defaults | sections)


@pytest.mark.parametrize(
    ("edit", "keeps_method"),
    [
        ({}, True),
        ({"study": {"id": "demo", "title": "Corrected title"}}, True),
        ({"testing": {"alpha": 0.01}}, True),
        ({"endpoint": {"hypothesis": {"type": "superiority", "goal": 0.8}}}, True),
        ({"endpoint": {"interval": "wilson"}}, False),
        ({"endpoint": {"metric": "auc"}}, False),
        ({"data": {"file": "data.csv", "cluster": "patient"}}, False),
    ],
)
def test_an_amendment_keeps_the_defaults_that_it_does_not_affect(edit, keeps_method):
    # The lock of a release whose default method was `bootstrap_bca`.
    locked = resolve_plan(build_plan({"interval": "bootstrap_bca"}))
    amended = build_plan(**edit)
    expected = resolve_plan(amended).model_dump()
    if keeps_method:
        expected["endpoints"][0]["interval"] = "bootstrap_bca"
    assert resolve_amended_plan(amended, build_plan(), locked).model_dump() == expected
