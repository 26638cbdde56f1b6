"""From each endpoint's size to the study's, and the warnings that follows."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from planlock.plan_checks.warnings.planning import collect_planning_warnings, collect_power_warnings
from planlock.stats.sizing.search import find_first_true
from tests.analysis.helpers import build_endpoint, list_violations
from tests.planning.helpers import TWO_MODELS, compute_required_rows, compute_sizing, resolve_sections

SE = build_endpoint(goal=0.8, interval="clopper_pearson", assume={"value": 0.9})
SP = SE | {"metric": "specificity"}


def test_the_number_to_enrol_is_the_smallest_that_is_sure_enough():
    sizing = compute_sizing(
        endpoints={"se": SE}, sample_size={"prevalence": 0.2, "dropout": 0.1, "chance_of_enough": 0.9}
    )
    chance = stats.binom.sf(112, [sizing.subjects - 1, sizing.subjects], 0.2 * 0.9)
    assert chance[0] < 0.9 <= chance[1]
    assert sizing.endpoints["se"].chance_of_enough == pytest.approx(chance[1])


def test_enrichment_fixes_the_positives_and_says_how_many_to_screen():
    sizing = compute_sizing(endpoints={"se": SE}, sample_size={"prevalence": 0.05, "enriched_to": 0.5})
    assert (sizing.subjects, sizing.screened, sizing.endpoints["se"].chance_of_enough) == (226, 2260, 1)


def test_co_primaries_raise_the_enrolment_but_not_their_own_needs():
    sizing = compute_sizing(endpoints={"se": SE, "sp": SP}, sample_size={"enriched_to": 0.5})

    def compute_power(rows):
        return stats.binom.sf(stats.binom.ppf(0.975, rows, 0.8), rows, 0.9)

    assert [size.needed for size in sizing.endpoints.values()] == [113, 113]
    assert sizing.set_by == ("se", "sp")
    assert sizing.joint_power == pytest.approx(compute_power(sizing.subjects // 2) ** 2, abs=1e-4)
    assert sizing.joint_power >= 0.8 > compute_power(113) ** 2


@pytest.mark.parametrize(
    ("procedure", "levels"),
    [
        ("holm", [0.0125, 0.0125]),
        ("hochberg", [0.0125, 0.0125]),
        ("fixed_sequence", [0.025, 0.025]),
        ({"weights": {"se": 0.8, "sp": 0.2}}, [0.02, 0.005]),
        ({"weights": {"se": 1}, "transitions": {"se": {"sp": 0.5}}}, [0.025, 0.0125]),
    ],
)
def test_the_procedure_sets_each_level(procedure, levels):
    sizing = compute_sizing(
        endpoints={"se": SE, "sp": SP}, testing={"primary": procedure}, sample_size={"prevalence": 0.5}
    )
    assert [size.level for size in sizing.endpoints.values()] == pytest.approx(levels)
    assert sizing.endpoints["sp"].needed == compute_required_rows(SP, testing={"alpha": levels[1]})


def test_a_level_expects_its_share():
    sizing = compute_sizing(
        endpoints={"se": SE},
        subgroups={"sex": {"column": "sex", "levels": ["f", "m"], "claim": True}},
        sample_size={"enriched_to": 0.5, "subjects": 800, "shares": {"sex": {"f": 0.25, "m": 0.75}}},
    )
    women = sizing.subgroups["sex"].levels["f"]["se"]
    lower, upper = stats.binomtest(90, 100).proportion_ci()
    assert (women.rows, women.half_width) == pytest.approx((100, (upper - lower) / 2))
    assert women.power == pytest.approx(stats.binom.sf(stats.binom.ppf(1 - 0.0125, 100, 0.8), 100, 0.9))


@pytest.mark.parametrize(
    ("endpoint", "sections", "expected_message"),
    [
        (SE, {}, "sample_size.prevalence"),
        (SE | {"assume": {"value": 0.8}}, {}, "null hypothesis"),
        (build_endpoint("auc", goal=0.8, assume={"value": 0.9}), {}, "sample_size.prevalence"),
        (SE | {"assume": None}, {}, "no `assume`"),
        (SE | {"where": {"site": ["a"]}}, {}, "`share`"),
        (SE | {"interval": None}, {"data": {"cluster": "patient"}}, "`icc`"),
        (build_endpoint("f1", goal=0.7, assume={"value": 0.8}), {"sample_size": {"prevalence": 0.2}}, "`sensitivity`"),
        (
            build_endpoint(model="ai", versus="old", assume={"value": 0.9, "versus": 0.8}),
            {"models": TWO_MODELS},
            "discordance",
        ),
        (
            build_endpoint(model="ai", versus="old", assume={"value": 0.9, "versus": 0.8, "discordance": 0.05}),
            {"models": TWO_MODELS},
            "from 0.1 to 0.3",
        ),
        (
            build_endpoint("mean", goal=0.8, measure="dice", assume={"value": 0.9, "sd": 0.4}),
            {"models": {"ai": {"measures": {"dice": "dice"}}}},
            "SD of 0.4",
        ),
    ],
)
def test_what_cannot_be_sized_is_said_and_not_guessed(endpoint, sections, expected_message):
    sizing = compute_sizing(endpoints={"it": endpoint}, **sections)
    assert sizing.subjects is None
    assert expected_message in sizing.endpoints["it"].reason


@pytest.mark.parametrize(
    ("endpoint", "expected_message"),
    [
        (SE | {"assume": {"value": 90}}, "between 0 and 1"),
        (SE | {"assume": {"value": 0.9, "sd": 1}}, "takes no `sd`"),
        (SE | {"assume": {"value": 0.9, "half_width": 3}}, "three points"),
        (build_endpoint(model="ai", versus="old", assume={"value": 0.05}), "each side"),
    ],
)
def test_mistaken_assumptions_are_refused(endpoint, expected_message):
    assert any(
        expected_message in violation
        for violation in list_violations(models=TWO_MODELS, endpoints={"it": endpoint | {"model": "ai"}})
    )


def test_a_warning_names_what_a_reviewer_would():
    bare = build_endpoint(kind="non_inferiority", goal=0.8, margin=0.05)
    warnings = " ".join(collect_planning_warnings(resolve_sections(endpoints={"se": bare})))
    assert "no rationale" in warnings
    assert "no justification for `se`" in warnings
    assert not list(
        collect_planning_warnings(
            resolve_sections(endpoints={"se": SE}, sample_size={"enriched_to": 0.5, "subjects": 226})
        )
    )


@pytest.mark.parametrize(
    ("value", "reach", "expected_message"),
    [(0.8, None, "0.8, lies in the null"), (0.85, 0.9, "0.85, is not beyond the 0.9"), (0.9, 0.85, None)],
)
def test_a_warning_points_out_a_claim_that_no_size_can_meet(value, reach, expected_message):
    warnings = list(
        collect_planning_warnings(
            resolve_sections(
                endpoints={"se": build_endpoint(goal=0.8, estimate_must_reach=reach, assume={"value": value})}
            )
        )
    )
    assert [f"at any size. The assumed value, {expected_message}" in warning for warning in warnings] == [True] * bool(
        expected_message
    )


def test_a_low_power_is_warned_of():
    plan = resolve_sections(endpoints={"se": SE, "sp": SP}, sample_size={"enriched_to": 0.5, "subjects": 200})
    (single,) = collect_power_warnings(plan, {"se": 0.49, "sp": 0.9}, 0.0)
    assert "`se` is underpowered" in single
    assert "49% power" in single
    # Each has its power, but 0.85 × 0.85 is 0.72.
    (joint,) = collect_power_warnings(plan, {"se": 0.85, "sp": 0.85}, 0.0)
    assert "together are underpowered" in joint
    assert "72% power" in joint


@given(st.integers(0, 60), st.integers(-5, 70), st.integers(-20, 100))
def test_the_search_finds_the_first_whatever_the_guess(high, first, guess):
    assert find_first_true(lambda number: number >= first, 0, high, guess) == min(max(first, 0), high + 1)


@given(st.floats(0.55, 0.9), st.floats(0.04, 0.09))
def test_power_never_falls_back_from_the_needed_size(goal, gain):
    rows = compute_required_rows(build_endpoint(goal=goal, interval="clopper_pearson", assume={"value": goal + gain}))
    sizes = list(range(rows - 1, math.ceil(1.5 * rows)))
    powers = stats.binom.sf(stats.binom.ppf(0.975, sizes, goal), sizes, goal + gain)
    assert powers[0] < 0.8 <= powers[1:].min()
