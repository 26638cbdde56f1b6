"""Method comparison: the agreement of a model's value with a numeric reference."""

from dataclasses import replace
from functools import partial

from planlock.catalogue.bootstrap import PERCENTILE_BOOTSTRAP
from planlock.catalogue.origins import mark_exact, mark_own, mark_published
from planlock.catalogue.sources import ZOU_DONNER
from planlock.catalogue.specs import UNBOUNDED, CatalogueSection, Method, MethodSelector, Metric
lazy from planlock.stats.agreement import (
    comparisons,
    differences,
    moments,
    passing_bablok,
    rank_intervals,
    robust_intervals,
)
lazy from planlock.stats.comparisons import wald

AGREEMENT_OUTCOME = "agreement"
CORRELATION_FAMILIES = ("icc", "ccc", "pearson")
PASSING_BABLOK_FAMILIES = ("passing_bablok_slope", "passing_bablok_intercept")
REGRESSION_FAMILIES = ("deming", *PASSING_BABLOK_FAMILIES)

_BLAND_ALTMAN = "Bland JM, Altman DG. Stat Methods Med Res 1999;8:135–160."
_MCGRAW_WONG = "McGraw KO, Wong SP. Psychol Methods 1996;1:30–46."
_LIN = "Lin LI. Biometrics 1989;45:255–268."
_LINNET = "Linnet K. Clin Chem 1993;39:424–432."
_ZOU = "Zou GY. Stat Methods Med Res 2013;22:630–642."
_PASSING_BABLOK = "Passing H, Bablok W. J Clin Chem Clin Biochem 1983;21:709–720."

_metric = partial(Metric, input_kind="value", outcome=AGREEMENT_OUTCOME, has_worst_case=False)
_limit = partial(_metric, family="agreement_limit", bounds=UNBOUNDED, assumes_sd=True, citation=_BLAND_ALTMAN)
_correlation = partial(_metric, bounds=(-1.0, 1.0))
_regression = partial(_metric, better=None, bounds=UNBOUNDED, assumes_sd=True)
_deming = partial(_regression, family="deming", optional_parameters=frozendict(error_ratio=1.0), citation=_LINNET)

_METRICS = (
    _limit(
        "lower_agreement_limit",
        "lower limit of agreement",
        "the mean of the model’s value minus the reference, minus 1.96 standard deviations of that difference",
        lambda: differences.build_lower_limit,
    ),
    _limit(
        "upper_agreement_limit",
        "upper limit of agreement",
        "the mean of the model’s value minus the reference, plus 1.96 standard deviations of that difference",
        lambda: differences.build_upper_limit,
        better="lower",
    ),
    _metric(
        "within_tolerance",
        "proportion within tolerance",
        "the proportion of rows in which the model’s value differs from the reference by at most the tolerance",
        lambda: differences.build_within_tolerance,
        family="proportion",
        required_parameters=("tolerance",),
        optional_parameters=frozendict(relative=None),
        has_worst_case=True,
        extreme_rows=lambda: differences.build_extreme_rows,
        is_percentage=True,
    ),
    _correlation(
        "icc",
        "intraclass correlation",
        "the two-way intraclass correlation for the absolute agreement of single measurements, ICC(A,1)",
        lambda: moments.build_icc,
        family="icc",
        citation=_MCGRAW_WONG,
    ),
    _correlation(
        "ccc",
        "concordance correlation",
        "Lin’s measure of how closely the model’s value and the reference follow the line of identity",
        lambda: moments.build_ccc,
        family="ccc",
        citation=_LIN,
    ),
    _correlation(
        "pearson",
        "Pearson correlation",
        "the linear correlation of the model’s value with the reference, which ignores any bias",
        lambda: moments.build_pearson,
        family="pearson",
    ),
    _deming(
        "deming_slope",
        "Deming slope",
        "the slope of the model’s value on the reference, allowing for measurement error in both",
        lambda: moments.build_deming_slope,
        ideal=1.0,
    ),
    _deming(
        "deming_intercept",
        "Deming intercept",
        "the intercept of the model’s value on the reference, allowing for measurement error in both",
        lambda: moments.build_deming_intercept,
        ideal=0.0,
    ),
    _regression(
        "passing_bablok_slope",
        "Passing–Bablok slope",
        "the shifted median of the slopes of the model’s value on the reference, over all pairs of rows",
        lambda: passing_bablok.PassingBablokSlope,
        family="passing_bablok_slope",
        ideal=1.0,
        citation=_PASSING_BABLOK,
    ),
    _regression(
        "passing_bablok_intercept",
        "Passing–Bablok intercept",
        "the median of the model’s value minus the Passing–Bablok slope times the reference",
        lambda: passing_bablok.PassingBablokIntercept,
        family="passing_bablok_intercept",
        ideal=0.0,
        citation=_PASSING_BABLOK,
    ),
)

_LEVERAGE_DF_FORMULA = (
    "The degrees of freedom are (Σh)² / Σh², at most K − 2, where h is a subject’s sum of squares of x + y about the "
    "overall mean, for the two measurements x and y."
)
_ROUNDING_FORMULA = (
    "If over 0.1% of all pairs of points (x, y) tie in y − x, each point is split into (x − e, y + e) and "
    "(x + e, y − e), to correct for rounding. Here e = g (39 i mod 64 + ½) / 256, where g is the smallest gap between "
    "values of x or of y, and i = 0, 1, … numbers the distinct points in the order of y − x and then x."
)
_CORRECTED_INTERVAL_FORMULA = "The interval is then that of those points, extended to the estimate if necessary."
_SMOOTH_FAMILIES = ("agreement_limit", *CORRELATION_FAMILIES, "deming")
_difference_method = partial(Method, comparison_kinds=("paired", "unpaired"), scales=("difference",), clustered=True)
_rank_method = partial(
    Method,
    "rank",
    "Passing–Bablok rank interval",
    citation=_PASSING_BABLOK,
    origin=mark_published(),
    is_conventional=True,
)
_METHODS = (
    Method(
        "mover_kurtosis",
        "MOVER interval for a limit of agreement, adjusted for kurtosis",
        lambda: differences.infer_mover_kurtosis,
        ("agreement_limit",),
        clustered=True,
        citation=_ZOU,
        origin=mark_own(
            "The distance to a limit is √(d₁² + (1.96 d₂)²), where d₁ is that of the bias to its normal limit and d₂ "
            "that of the SD to its χ² limit, as in Zou’s interval. The degrees of freedom of each variance component "
            "are multiplied by 2 / (κ − 1), and are at least 1. κ is the larger of the kurtosis of the differences and "
            "3 mean(s⁴) / mean(s²)², where s is the least-squares line of their absolute deviations from their mean "
            "on the sum of the two measurements."
        ),
    ),
    Method(
        "noncentral_t",
        "noncentral t interval for a normal quantile",
        lambda: differences.infer_noncentral_t,
        ("agreement_limit",),
        origin=mark_exact("R stats::qt"),
    ),
    Method(
        "bland_altman",
        "Bland–Altman t interval",
        lambda: differences.infer_bland_altman,
        ("agreement_limit",),
        citation=_BLAND_ALTMAN,
        origin=mark_published(),
        is_conventional=True,
    ),
    Method(
        "mover",
        "MOVER interval for a limit of agreement",
        lambda: differences.infer_mover,
        ("agreement_limit",),
        clustered=True,
        citation=_ZOU,
        origin=mark_published("R SimplyAgree::agree_nest"),
        is_conventional=True,
    ),
    Method(
        "sandwich_z",
        "sandwich t interval on Fisher’s z scale",
        lambda: robust_intervals.infer_sandwich_z,
        ("icc", "ccc"),
        citation=_LIN,
        origin=mark_own(
            "The limits are tanh(atanh(estimate) ± t × SE), with n − 2 degrees of freedom. SE is the larger of the "
            "sandwich standard error and Lin’s normal-theory standard error of the concordance, both on that scale."
        ),
    ),
    Method(
        "jackknife_z",
        "jackknife t interval on Fisher’s z scale",
        lambda: robust_intervals.infer_jackknife_z,
        CORRELATION_FAMILIES,
        clustered=True,
        origin=mark_own(
            "The limits are tanh(atanh(estimate) ± t × SE), with K − 2 degrees of freedom for K subjects. SE is the "
            "larger of the jackknife standard error over subjects and the normal-theory one for n independent pairs: "
            "1 / √(n − 3) for Pearson’s correlation, and otherwise Lin’s for the concordance."
        ),
    ),
    Method(
        "f",
        "F interval with Satterthwaite’s degrees of freedom",
        lambda: moments.infer_icc_f,
        ("icc",),
        citation=_MCGRAW_WONG,
        origin=mark_published("R psych::ICC"),
        is_conventional=True,
    ),
    Method(
        "fisher_z",
        "Fisher z interval with Lin’s variance",
        lambda: moments.infer_fisher_z,
        ("ccc",),
        citation=_LIN,
        origin=mark_published("R DescTools::CCC"),
        is_conventional=True,
    ),
    Method(
        "fisher_z",
        "Fisher z interval",
        lambda: moments.infer_fisher_z,
        ("pearson",),
        origin=mark_published("R stats::cor.test"),
        is_conventional=True,
    ),
    Method(
        "leverage_jackknife",
        "jackknife t interval with degrees of freedom from the leverages",
        lambda: robust_intervals.infer_leverage_jackknife,
        ("deming",),
        clustered=True,
        citation=_LINNET,
        origin=mark_own(
            f"The standard error is Linnet’s, from leaving out each of K subjects. {_LEVERAGE_DF_FORMULA} The interval "
            "of a positive slope b also covers b × exp(± t × SE / b), with K − 2 degrees of freedom."
        ),
    ),
    Method(
        "jackknife",
        "jackknife t interval",
        lambda: robust_intervals.infer_linnet_jackknife,
        ("deming",),
        clustered=True,
        citation=_LINNET,
        origin=mark_published("R mcr::mcreg"),
        is_conventional=True,
    ),
    Method(
        "corrected_rank",
        "Passing–Bablok rank interval with a continuity correction",
        lambda: rank_intervals.infer_corrected_ranks,
        ("passing_bablok_slope",),
        citation=_PASSING_BABLOK,
        origin=mark_own(
            f"The limits are Passing and Bablok’s. {_ROUNDING_FORMULA} The interval then also covers the rank interval "
            "of those points, with 4 times the standard deviation of Kendall’s score for the observed pairs."
        ),
    ),
    _rank_method(lambda: rank_intervals.infer_slope_ranks, ("passing_bablok_slope",)),
    Method(
        "rank_mover",
        "MOVER interval from the rank limits and the median residual",
        lambda: rank_intervals.infer_intercept_mover,
        ("passing_bablok_intercept",),
        citation=f"{_PASSING_BABLOK} {ZOU_DONNER}",
        origin=mark_own(
            "The distance to a 95% limit is √(d₁² + d₂² + 2 r d₁ d₂), and other levels scale it by t with n − 2 "
            "degrees of freedom. d₁ is the distance to Passing and Bablok’s limit, d₂ is t times the standard error of "
            "the median residual, and r is the correlation of the pairs’ influences through the slope and through that "
            f"median. {_ROUNDING_FORMULA} {_CORRECTED_INTERVAL_FORMULA}"
        ),
    ),
    Method(
        "sandwich",
        "t interval on the sandwich variance of the rank scores",
        lambda: rank_intervals.infer_sandwich,
        PASSING_BABLOK_FAMILIES,
        clustered=True,
        origin=mark_own(
            "A row’s influence on the slope is its number of slopes above the estimate minus its number below, times "
            "half the mean spacing of the slopes within the 95% rank interval. Its influence on the intercept adds "
            "that on the median residual. Influences are summed within each of K subjects. "
            f"{_LEVERAGE_DF_FORMULA} {_ROUNDING_FORMULA} {_CORRECTED_INTERVAL_FORMULA}"
        ),
    ),
    _rank_method(lambda: rank_intervals.infer_intercept_ranks, ("passing_bablok_intercept",)),
    _difference_method(
        "profile_z",
        "jackknife profile interval on Fisher’s z scale",
        lambda: comparisons.infer_profile_z,
        CORRELATION_FAMILIES,
        comparison_kinds=("paired",),
        origin=mark_own(
            "The limits are the least and the greatest tanh(z₁) − tanh(z₂) over the points z = (z₁, z₂) within a "
            "Mahalanobis distance t of atanh of the two estimates. The covariance is from leaving out each of K "
            "subjects, and t has K / 4 degrees of freedom."
        ),
    ),
    _difference_method(
        "satterthwaite_jackknife",
        "jackknife t interval with Satterthwaite’s degrees of freedom",
        lambda: comparisons.infer_satterthwaite_difference,
        ("agreement_limit", "deming"),
        origin=mark_own(
            "Each of K subjects is left out in turn. t has 2K / (g − (K − 3) / (K − 1)) degrees of freedom, at most "
            "K − 1, where g is the kurtosis of the K differences. Each limit is at least as far out as that of the "
            "t(K − 1) interval moved by 2 SE × Σe³ / (Σe²)^1.5, where e is their mean minus each of them."
        ),
    ),
    _difference_method(
        "jackknife",
        "jackknife t interval",
        lambda: comparisons.infer_jackknife_difference,
        _SMOOTH_FAMILIES,
        origin=mark_published(formula="Each of K subjects is left out in turn, and t has K − 1 degrees of freedom."),
    ),
    _difference_method(
        "delta_method",
        "delta-method t interval",
        lambda: wald.infer_delta_contrast,
        _SMOOTH_FAMILIES,
        origin=mark_published("R survey::svycontrast"),
        is_conventional=True,
    ),
    replace(PERCENTILE_BOOTSTRAP, families=PASSING_BABLOK_FAMILIES),
)


def get_superiority_method_name(selector: MethodSelector) -> str | None:
    """Return the default for a null difference of 0, where that is not the first method of `selector`."""
    return "jackknife" if selector.family in CORRELATION_FAMILIES and selector.comparison_kind == "paired" else None


SECTION = CatalogueSection(metrics=_METRICS, methods=_METHODS)
