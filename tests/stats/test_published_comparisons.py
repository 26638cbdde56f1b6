"""Comparisons against values from R: ratesci, contingencytables, DTComPair, pROC 1.18, survey and stats."""

import math

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import special

from planlock.catalogue.specs import Side
from planlock.stats.comparisons.exact import compute_fisher_p_value, compute_mcnemar_p_value
from planlock.stats.statistic import RowMean, Sample
from tests.stats.comparison_cases import build_paired_samples, build_unpaired_samples, infer_comparison

ROW = np.arange(60)
TRUTH = ROW % 3 == 0
FIRST = (ROW * 7 % 11 + 4 * TRUTH).astype(float)
SECOND = ROW * 5 % 13 + 3 * TRUTH + FIRST // 2
CLUSTER = np.where(ROW < 30, ROW // 2, ROW // 3 + 20)


def build_score_samples(unit=ROW, first=slice(None), second=slice(None)):
    return tuple(
        Sample(truth=TRUTH[rows], output=output[rows], unit=unit[rows])
        for output, rows in ((FIRST, first), (SECOND, second))
    )


def build_proportions(samples):
    return [RowMean(sample.output, sample.unit) for sample in samples]


@pytest.mark.parametrize(
    ("table", "difference", "ratio", "p_values", "mcnemar"),
    [
        (
            (4, 9, 3, 16),
            (-0.0270904645, 0.3896974871),
            (0.9199337565, 3.9102136137),
            (0.01582601, 0.03057953),
            0.1459961,
        ),
        ((43, 0, 1, 0), (-0.1180770970, 0.0593932311), (0.8819229030, 1.0645786096), (0.20325318, 0.20325318), 1),
        (
            (1, 1, 7, 12),
            (-0.5172322764, -0.0260030325),
            (0.0652792240, 0.9068805566),
            (0.96461802, 0.97913646),
            0.0703125,
        ),
        ((18, 0, 0, 2), (-0.1611251581, 0.1611251581), (0.8241207764, 1.2134143789), (0.15245089, 0.16519502), 1),
        ((0, 10, 0, 0), (0.4449344003, 1), (2.6031777163, math.inf), (0.00044281, 0.00058843), 0.001953125),
    ],
)
def test_paired_proportions_match_ratesci(table, difference, ratio, p_values, mcnemar):
    samples = build_paired_samples(*table)
    tango = infer_comparison("sensitivity", samples, "tango")
    nam = infer_comparison("sensitivity", samples, "nam_blackwelder", scale="ratio")
    assert tango.compute_interval(0.95) == approx(difference, abs=1e-8)
    assert nam.compute_interval(0.95) == approx(ratio, abs=1e-8)
    assert (tango.p_value(-0.05, Side.ABOVE), nam.p_value(0.95, Side.ABOVE)) == approx(p_values, abs=1e-8)
    assert min(1, *(2 * compute_mcnemar_p_value(*build_proportions(samples), side) for side in Side)) == approx(
        mcnemar, abs=1e-7
    )


def test_mcnemar_is_one_sided():
    """Six discordant pairs, all one way, have a chance of 1 in 64."""
    assert [
        compute_mcnemar_p_value(*build_proportions(build_paired_samples(30, 6, 0, 4)), side) for side in Side
    ] == approx([1 / 64, 1])


@pytest.mark.parametrize(
    ("counts", "newcombe", "score", "p_value"),
    [
        ((56, 70, 48, 80), (0.0524314724, 0.3338726540), (0.0528297132, 0.3381729400), 4.40783009e-05),
        ((5, 56, 0, 29), (-0.0381371479, 0.1925600139), (-0.0325965618, 0.1933309767), 0.00560580001),
        ((0, 10, 0, 20), (-0.1611251581, 0.2775327999), (-0.1657602275, 0.2843813395), 0.07137098375),
        ((10, 10, 0, 20), (0.6790860371, 1), (0.7156186605, 1), 1.31214917e-09),
    ],
)
def test_unpaired_differences_match_ratesci(counts, newcombe, score, p_value):
    inference = infer_comparison("sensitivity", build_unpaired_samples(*counts), "miettinen_nurminen", paired=False)
    assert inference.compute_interval(0.95) == approx(score, abs=1e-7)
    assert inference.p_value(-0.1, Side.ABOVE) == approx(p_value, rel=1e-6)
    assert infer_comparison("sensitivity", build_unpaired_samples(*counts), "newcombe", paired=False).compute_interval(
        0.95
    ) == approx(newcombe, abs=1e-8)


@pytest.mark.parametrize(
    ("counts", "scale", "plain", "skew_corrected"),
    [
        ((56, 70, 48, 80), "ratio", (1.0790471195, 1.6721453591), (1.0794465448, 1.673768579)),
        ((5, 56, 0, 29), "ratio", (0.7174950782, math.inf), (0.7696132483, math.inf)),
        ((2, 50, 3, 500), "ratio", (1.3408902194, 32.36703593), (0.8964926853, 40.124445502)),
        ((199, 200, 48, 50), "difference", (0.0009762234, 0.1301144251), (-0.0045941513, 0.1200528218)),
        ((82, 53043, 93, 52872), "difference", (-0.0007099676, 0.0002790981), (-0.0007080493, 0.0002783769)),
    ],
)
def test_the_unpaired_score_intervals_match_ratesci(counts, scale, plain, skew_corrected):
    def compute_limits(method):
        return infer_comparison(
            "sensitivity", build_unpaired_samples(*counts), method, paired=False, scale=scale
        ).compute_interval(0.95)

    assert compute_limits("miettinen_nurminen") == approx(plain, rel=1e-7, abs=1e-9)
    assert compute_limits("scas") == approx(skew_corrected, rel=1e-7, abs=1e-9)
    assert compute_limits("guarded_score") == approx(
        (min(plain[0], skew_corrected[0]), max(plain[1], skew_corrected[1])), rel=1e-7, abs=1e-9
    )


def test_the_log_wald_ratio_matches_dtcompair():
    inference = infer_comparison(
        "sensitivity", build_unpaired_samples(19, 20, 8, 80), "log_wald", paired=False, scale="ratio"
    )
    assert inference.compute_interval(0.95) == approx((4.8854213926, 18.4733296776))


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((7, 34, 1, 34), (0.027200065248, 0.99754380682)),
        ((0, 10, 0, 10), (1, 1)),
        ((82, 53043, 93, 52872), (0.82360306867, 0.21834403493)),
    ],
)
def test_fisher_matches_r(counts, expected):
    assert [
        compute_fisher_p_value(*build_proportions(build_unpaired_samples(*counts)), side) for side in Side
    ] == approx(expected, rel=1e-8)


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        ("ppv", (0.9828988840, 1.0472963394)),
        ("npv", (1.1190435718, 1.3116011265)),
        ("sensitivity", (1.0613959109, 1.1474524168)),
    ],
)
def test_paired_ratios_match_dtcompair(metric, expected):
    """Chest pain over the exercise test, in the counts of Weiner et al., N Engl J Med 1979;301:230."""
    cell = np.repeat(np.arange(8), [151, 44, 46, 22, 25, 81, 29, 473])
    samples = tuple(Sample(truth=cell >= 4, output=cell & bit > 0, unit=np.arange(len(cell))) for bit in (1, 2))
    assert infer_comparison(metric, samples, "log_wald", scale="ratio").compute_interval(0.95) == approx(expected)


def test_delong_matches_proc():
    for method in ("delong", "obuchowski"):
        assert infer_comparison("auc", build_score_samples(), method).compute_interval(0.95) == approx(
            (-0.1096201234, 0.1496201234)
        )
    unpaired = infer_comparison("auc", build_score_samples(ROW, ROW < 25, ROW >= 25), "delong", paired=False)
    assert 2 * unpaired.p_value(0, Side.ABOVE) == approx(0.78039394696)


def test_t_intervals_match_r():
    assert infer_comparison("mean", build_score_samples(), "t").compute_interval(0.95) == approx(
        (-4.6982082495, -2.5351250838)
    )
    assert infer_comparison("mean", build_score_samples(CLUSTER), "t").compute_interval(0.95) == approx(
        (-4.3854154924, -2.847917841)
    )
    welch = infer_comparison("mean", build_score_samples(ROW, ROW < 25, ROW >= 25), "t", paired=False)
    assert welch.compute_interval(0.95) == approx((-6.0838845355, -1.4932583216))


def test_subjects_on_both_sides_get_the_standard_error_of_survey():
    samples = tuple(
        Sample(truth=TRUTH[rows], output=FIRST[rows], unit=CLUSTER[rows]) for rows in (ROW % 2 == 0, ROW % 2 == 1)
    )
    low, high = infer_comparison("mean", samples, "t", paired=False).compute_interval(0.95)
    assert (high - low) / 2 == approx(special.stdtrit(24, 0.975) * 1.1377704535)


def test_the_tilted_limit_without_discordance_is_the_poisson_score_limit():
    """x / sqrt(c x) = t gives x = t² c, and one of 20 positives moves an AUC by c = 1 / 40."""
    limit = special.stdtrit(19, 0.975) ** 2 / 40
    inference = infer_comparison("auc", (build_score_samples()[0],) * 2, "tilted_score")
    assert inference.compute_interval(0.95) == approx((-limit, limit))


def test_the_tilted_limit_for_rare_failures_nears_tango():
    samples = build_paired_samples(9000, 0, 7, 993)
    tilted, tango = (
        infer_comparison("sensitivity", samples, name).compute_interval(0.95)[0] for name in ("tilted_score", "tango")
    )
    assert tilted == approx(tango, rel=0.002)


def test_the_tilted_variance_follows_the_curvature_of_a_log():
    """Against a constant, the log of x events has the variance 1 / x, which grows by 1 / x as the log falls by 1."""
    events, rows = 40, 100_000
    inference = infer_comparison(
        "sensitivity", build_unpaired_samples(events, rows, rows, rows), "tilted_score", paired=False, scale="ratio"
    )
    growth = (1 / events**3 + 1 / events**2) / (1 / events + 1 / events**2)
    assert inference.p_value(events / rows / math.e, Side.ABOVE) == approx(
        special.ndtr(-1 / math.sqrt(1 / events + growth)), rel=0.02
    )


@pytest.mark.parametrize("scale", ["difference", "ratio"])
@pytest.mark.parametrize(
    ("samples", "paired", "method"),
    [
        (build_paired_samples(900, 0, 0, 100), True, "clustered_score"),
        (build_paired_samples(800, 60, 40, 100), True, "clustered_score"),
        (build_paired_samples(800, 60, 40, 100), True, "rao_scott"),
        (build_unpaired_samples(900, 1000, 1000, 1000), False, "clustered_score"),
        (build_unpaired_samples(900, 1000, 950, 1000), False, "rao_scott"),
    ],
)
def test_copies_of_a_row_add_nothing(samples, paired, method, scale):
    copies = tuple(sample.subset(np.arange(len(sample.unit)).repeat(4)) for sample in samples)
    once_method = "guarded_score" if method == "clustered_score" and not paired else None
    once = infer_comparison("sensitivity", samples, once_method, paired=paired, scale=scale).compute_interval(0.95)
    clustered = infer_comparison("sensitivity", copies, method, paired=paired, scale=scale, clustered=True)
    assert clustered.compute_interval(0.95) == approx(once, abs=1e-4)
