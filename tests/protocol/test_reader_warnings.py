"""Warnings on readers, as `check` and `lock` give them."""

import pytest

from planlock.plan_checks.warnings import collect_plan_warnings
from tests.analysis.helpers import build_endpoint
from tests.planning.helpers import resolve_sections

READER_SECTIONS = {
    "data": {"cluster": "case", "reader": "reader"},
    "arms": {"column": "arm", "test": "t", "control": "c"},
}
SUPERIORITY = build_endpoint("auc", between="arms")
NON_INFERIORITY = build_endpoint("auc", kind="non_inferiority", margin=0.05, between="arms")
NON_INFERIORITY["hypothesis"]["rationale"] = "Agreed in advance."


def assert_single_warning(plan, expected_message):
    """Assert one warning that contains `expected_message`, or no warning if it is None."""
    actual = list(collect_plan_warnings(plan))
    assert len(actual) == bool(expected_message), actual
    assert all(expected_message in warning for warning in actual)


@pytest.mark.parametrize(
    ("endpoint", "readers", "expected_message"),
    [
        (SUPERIORITY, 6, None),
        (SUPERIORITY, 5, "fewer than 6 readers"),
        (SUPERIORITY, None, "fewer than 6 readers"),
        (SUPERIORITY | {"readers": "fixed"}, 5, "for these readers only"),
        (NON_INFERIORITY, 6, None),
        (NON_INFERIORITY | {"interval": "obuchowski_rockette"}, 6, "two to three times as often"),
        (build_endpoint("auc", goal=0.8, where={"arm": ["t"]}), 6, None),
        (
            build_endpoint("auc", goal=0.8, where={"arm": ["t"]}, interval="obuchowski_rockette"),
            6,
            "two to three times",
        ),
        ({"metric": "auc", "role": "primary", "between": "arms"}, 3, None),
    ],
)
def test_readers(endpoint, readers, expected_message):
    size = {"readers": readers, "rationale": "From a pilot."}
    assert_single_warning(
        resolve_sections(**READER_SECTIONS, endpoints={"e": endpoint}, sample_size=size), expected_message
    )


@pytest.mark.parametrize(
    ("cases", "expected_message"), [(100, None), (80, "about 40 reference-negative subjects, and")]
)
def test_every_case_counts_in_both_arms_of_a_reader_study(cases, expected_message):
    size = {"readers": 6, "subjects": cases, "enriched_to": 0.5, "rationale": "From a pilot."}
    assert_single_warning(
        resolve_sections(**READER_SECTIONS, endpoints={"e": SUPERIORITY}, sample_size=size), expected_message
    )


@pytest.mark.parametrize(("intervals", "warned"), [(None, False), ({"e": "obuchowski_rockette"}, True)])
def test_the_textbook_interval_between_levels_of_a_reader_study(intervals, warned):
    equivalent = {"type": "equivalence", "margin": 0.1}
    site = {"column": "site", "levels": ["a", "b"], "hypothesis": equivalent, "intervals": intervals}
    plan = resolve_sections(
        data=READER_SECTIONS["data"], endpoints={"e": build_endpoint("auc", goal=0.8)}, subgroups={"site": site}
    )
    assert (
        sum("Subgroup `site`, endpoint `e`: where readers score" in warning for warning in collect_plan_warnings(plan))
        == warned
    )
