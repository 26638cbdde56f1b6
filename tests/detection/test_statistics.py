"""The figures of merit against their definitions, on small random samples with ties."""

import numpy as np
import pytest
from scipy import stats

from planlock.catalogue.metrics import get_metrics
from planlock.stats.detection import intervals
from planlock.stats.detection.metrics import UNMARKED, build_detection_sample
from planlock.stats.ragged import RaggedArray

METRICS = get_metrics("detection")


def build_sample(lesion_scores, false_positive_scores):
    lesions, false_positives = (
        RaggedArray(np.array([len(row) for row in rows]), np.array([score for row in rows for score in row], float))
        for rows in (lesion_scores, false_positive_scores)
    )
    return build_detection_sample(lesions.counts > 0, lesions, false_positives, np.arange(len(lesion_scores)))


def draw_sample(seed, case_count=24):
    rng = np.random.default_rng(seed)
    lesions = [rng.choice([UNMARKED, 1, 2, 3, 4, 5], case % 4) for case in range(case_count)]
    return build_sample(lesions, [rng.integers(1, 5, rng.poisson(1.2)) for _ in lesions])


def build_statistic(name, sample, target=0.4):
    return METRICS[name].build_statistic(sample, **dict.fromkeys(METRICS[name].required_parameters, target))


@pytest.mark.parametrize("name", METRICS)
def test_a_resample_equals_the_estimate_on_repeated_cases(name):
    sample = draw_sample(0)
    counts = np.random.default_rng(1).multinomial(24, np.full(24, 1 / 24), 64).T.astype(np.uint8, order="C")
    expected = [build_statistic(name, sample.subset(np.repeat(np.arange(24), column))).estimate for column in counts.T]
    np.testing.assert_allclose(build_statistic(name, sample)(counts), expected)


@pytest.mark.parametrize("name", ["lesion_sensitivity", "false_positives_per_case", "afroc", "wafroc"])
def test_deletion_effects_equal_those_of_deleting_each_case(name):
    for seed in range(5):
        sample = draw_sample(seed)
        statistic = build_statistic(name, sample)
        units = np.unique(statistic.unit)
        values = np.array([build_statistic(name, sample.subset(sample.unit != unit)).estimate for unit in units])
        np.testing.assert_allclose(statistic.compute_deletion_effects(24)[units], values.mean() - values, atol=1e-12)


@pytest.mark.parametrize(("target", "expected"), [(0.1, 0.25), (0.25, 0.5), (0.5, 0.625), (0.75, 0.75), (9, 0.75)])
def test_the_curve_takes_the_top_of_a_step_and_is_linear_across_a_tie(target, expected):
    # Operating points: (0, 1/4), (1/4, 1/4), (1/4, 1/2), (3/4, 3/4).
    sample = build_sample([[5, 3], [1, UNMARKED], [], []], [[], [1], [4, 1], []])
    assert build_statistic("sensitivity_at_false_positives", sample, target).estimate == pytest.approx(expected)


def test_an_unmarked_lesion_ties_with_an_unmarked_case_and_diseased_cases_add_no_false_positive():
    sample = build_sample([[2, UNMARKED], [UNMARKED], [], []], [[9], [], [1], []])
    assert build_statistic("afroc", sample).estimate == pytest.approx((1 + 0.25 + 0.25) / 3)
    assert build_statistic("wafroc", sample).estimate == pytest.approx((0.625 + 0.25) / 2)


def test_no_false_positive_has_the_exact_poisson_limit():
    statistic = build_statistic("false_positives_per_case", build_sample([[1]] * 100, [[]] * 100))
    assert intervals.infer_jackknife_log(statistic).compute_interval(0.95) == pytest.approx((0, -np.log(0.025) / 100))


@pytest.mark.parametrize("name", ["cpm", "afroc", "wafroc"])
def test_one_more_missed_lesion_never_raises_the_lower_limit(name):
    lower_limits = []
    for missed_count in range(8):
        lesions = [[UNMARKED, 5, 5]] * missed_count + [[5, 5, 5]] * (50 - missed_count) + [[]] * 50
        statistic = build_statistic(name, build_sample(lesions, [[1]] * 100))
        lower_limits.append(intervals.infer_capped_logit(statistic).compute_interval(0.95)[0])
    assert lower_limits[0] == pytest.approx(0.025 ** (1 / 50))
    assert lower_limits == sorted(lower_limits, reverse=True)


def build_paired_statistics(name, case_count, lesions_per_case, missed_count=0):
    """Return two perfect systems' statistics, except that the first misses all lesions of `missed_count` cases."""
    detected, missed, normal = [5] * lesions_per_case, [UNMARKED] * lesions_per_case, [[]] * case_count
    return [
        build_statistic(name, build_sample([missed] * count + [detected] * (case_count - count) + normal, normal * 2))
        for count in (missed_count, 0)
    ]


@pytest.mark.parametrize(
    ("name", "case_count", "lesions_per_case", "pseudo_count"),
    [
        ("lesion_sensitivity", 50, 1, 2.75),
        ("lesion_sensitivity", 50, 5, 7),
        ("lesion_sensitivity", 19, 5, 50),
        ("cpm", 20, 2, 2.75),
        ("wafroc", 50, 2, 1.375),
    ],
)
def test_without_discordant_lesions_the_added_variance_sets_the_limits(
    name, case_count, lesions_per_case, pseudo_count
):
    inference = intervals.infer_adjusted_jackknife(
        *build_paired_statistics(name, case_count, lesions_per_case), "difference"
    )
    half_width = stats.norm.ppf(0.975) * pseudo_count**0.5 / (case_count * lesions_per_case)
    assert inference.compute_interval(0.95) == pytest.approx((-half_width, half_width))


@pytest.mark.parametrize("name", ["lesion_sensitivity", "sensitivity_at_false_positives", "cpm", "afroc", "wafroc"])
@pytest.mark.parametrize("scale", ["difference", "ratio"])
def test_one_more_missed_case_lowers_the_paired_lower_limit(name, scale):
    lower_limits = [
        intervals.infer_adjusted_jackknife(*build_paired_statistics(name, 50, 3, count), scale).compute_interval(0.95)[
            0
        ]
        for count in range(50)
    ]
    assert (np.diff(lower_limits) <= 0).all()
    assert lower_limits[1] < lower_limits[0]


@pytest.mark.parametrize("case_count", [100, 500, 3000])
def test_nested_detections_have_a_type_i_error_within_four_percent_at_any_margin(case_count):
    # The error peaks at the margin that a count of missed lesions just rejects, where it is a binomial tail.
    for missed_count in range(30):
        statistics = build_paired_statistics("lesion_sensitivity", case_count, 1, missed_count)
        margin = -intervals.infer_adjusted_jackknife(*statistics, "difference").compute_interval(0.95)[0]
        assert stats.binom.cdf(missed_count, case_count, margin) <= 0.04


def test_the_adjusted_limits_stay_within_the_range_of_a_difference():
    statistics = build_paired_statistics("lesion_sensitivity", 2, 1)
    assert intervals.infer_adjusted_jackknife(*statistics, "difference").compute_interval(0.95) == (-1, 1)
