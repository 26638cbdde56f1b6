"""Interval methods for one estimate. The first that supports a selector is its default."""

from dataclasses import replace
from functools import partial

from planlock.catalogue import formulas
from planlock.catalogue.origins import Origin, mark_exact, mark_own, mark_published
from planlock.catalogue.sources import (
    DELONG,
    HALL,
    KOOPMAN,
    KORN_GRAUBARD,
    NEWCOMBE_AUC,
    OBUCHOWSKI,
    RAO_SCOTT,
    WILSON,
    format_adaptation,
)
from planlock.catalogue.specs import PROPORTION_FAMILIES, CatalogueSection, InferenceReference, Method
lazy from planlock.stats.intervals import auc, curve, ece, mean, median, monotone, proportion, two_by_two

_CALIBRATION = ("calibration_slope", "calibration_intercept")
_AT_PREVALENCE = ("predictive_value_at_prevalence",)

_ON_SANDWICH = "Wilson score interval at the size implied by the delta-method variance"


_AT_EFFECTIVE_SIZE = mark_own(f"The limits for independent rows, at effective sizes. {formulas.EFFECTIVE_SIZE}")

_define_clustered = partial(Method, independent=False, clustered=True)


def _define_both(
    name: str,
    title: str,
    function: InferenceReference,
    families: tuple[str, ...],
    citation: str = "",
    *,
    origin: Origin,
    clustered_origin: Origin | None = None,
    is_conventional: bool = False,
) -> tuple[Method, Method]:
    """Define both forms. The cited papers treat independent rows, so the clustered form is cited as an adaptation."""
    method = Method(name, title, function, families, citation=citation, origin=origin, is_conventional=is_conventional)
    return method, replace(
        method,
        title=f"cluster-adjusted {title}",
        independent=False,
        clustered=True,
        citation=citation and format_adaptation(citation),
        origin=clustered_origin or origin,
    )


_FOR_PROPORTIONS = (
    Method(
        "wilson",
        "Wilson score interval",
        lambda: proportion.infer_wilson,
        PROPORTION_FAMILIES,
        citation=WILSON,
        origin=mark_published("R DescTools::BinomCI"),
        is_conventional=True,
    ),
    Method(
        "clopper_pearson",
        "Clopper–Pearson exact interval",
        lambda: proportion.infer_clopper_pearson,
        PROPORTION_FAMILIES,
        citation="Clopper CJ, Pearson ES. Biometrika 1934;26:404–413.",
        origin=mark_exact("R stats::binom.test"),
    ),
    replace(
        Method(
            "wald",
            "Wald interval",
            lambda: proportion.infer_wald,
            PROPORTION_FAMILIES,
            origin=mark_published("R DescTools::BinomCI"),
        ),
        supports_claims=False,
    ),
    _define_clustered(
        "guarded_wilson",
        "Wilson score interval at a guarded effective sample size",
        lambda: proportion.infer_wilson,
        PROPORTION_FAMILIES,
        citation=format_adaptation(RAO_SCOTT, WILSON),
        origin=mark_own(f"Wilson’s limits. {formulas.EFFECTIVE_SIZE}"),
    ),
    _define_clustered(
        "korn_graubard",
        "Korn–Graubard interval for clustered rows",
        lambda: proportion.infer_korn_graubard,
        PROPORTION_FAMILIES,
        citation=KORN_GRAUBARD,
        origin=mark_published("R survey::svyciprop"),
        is_conventional=True,
    ),
)

_GUARDED = "logit interval on {}’s variance, widened to Newcombe’s score interval where that is wider"
_MONOTONE = "with a lower limit that is monotone in total failures"
_FOR_CURVES = (
    Method(
        "delong_logit",
        _GUARDED.format("DeLong"),
        lambda: auc.infer_guarded_logit,
        ("auc",),
        citation=format_adaptation(DELONG, NEWCOMBE_AUC),
        origin=mark_own(formulas.GUARDED_LOGIT),
    ),
    Method(
        "delong",
        "Wald interval on DeLong’s variance",
        lambda: auc.infer_wald,
        ("auc",),
        citation=DELONG,
        origin=mark_published("R pROC::ci.auc"),
        is_conventional=True,
    ),
    Method(
        "newcombe",
        "Newcombe score interval",
        lambda: auc.infer_newcombe,
        ("auc",),
        citation=NEWCOMBE_AUC,
        origin=mark_published(),
    ),
    _define_clustered(
        "obuchowski_logit",
        _GUARDED.format("Obuchowski"),
        lambda: auc.infer_guarded_logit,
        ("auc",),
        citation=format_adaptation(OBUCHOWSKI, NEWCOMBE_AUC),
        origin=mark_own(formulas.GUARDED_LOGIT),
    ),
    _define_clustered(
        "obuchowski",
        "Wald interval on Obuchowski’s variance",
        lambda: auc.infer_wald,
        ("auc",),
        citation=OBUCHOWSKI,
        origin=mark_published(),
        is_conventional=True,
    ),
    _define_clustered(
        "monotone_profile_score",
        f"cluster-adjusted score interval with the threshold profiled out, {_MONOTONE}",
        lambda: monotone.infer_monotone_profile_score,
        ("curve_point",),
        citation=format_adaptation(WILSON),
        origin=mark_own(f"{formulas.PROFILE_SCORE} {formulas.MONOTONE_LIMIT}"),
    ),
    *_define_both(
        "profile_score",
        "score interval with the threshold profiled out",
        lambda: curve.infer_profile_score,
        ("curve_point",),
        format_adaptation(WILSON),
        origin=mark_own(formulas.PROFILE_SCORE),
    ),
    Method(
        "bootstrap_wilson",
        "Wilson score interval on the bootstrap’s variance",
        lambda: curve.infer_bootstrap_wilson,
        ("curve_point",),
        clustered=True,
        uses_resamples=True,
        citation=format_adaptation(WILSON),
        origin=mark_own(formulas.BOOTSTRAP_WILSON),
    ),
    *_define_both(
        "monotone_wilson",
        f"{_ON_SANDWICH}, {_MONOTONE}",
        lambda: monotone.infer_monotone_wilson,
        ("partial_auc",),
        format_adaptation(WILSON),
        origin=mark_own(f"{formulas.GUARDED_WILSON} {formulas.MONOTONE_LIMIT}"),
    ),
    *_define_both(
        "guarded_wilson",
        _ON_SANDWICH,
        lambda: curve.infer_partial_auc_wilson,
        ("partial_auc",),
        format_adaptation(WILSON),
        origin=mark_own(formulas.GUARDED_WILSON),
    ),
    *_define_both(
        "monotone_beta",
        f"Clopper–Pearson interval at the size implied by the delta-method variance, {_MONOTONE}",
        lambda: monotone.infer_monotone_beta,
        ("average_precision",),
        format_adaptation(KORN_GRAUBARD),
        origin=mark_own(f"{formulas.GUARDED_BETA} {formulas.MONOTONE_LIMIT}"),
    ),
    *_define_both(
        "guarded_beta",
        "Clopper–Pearson interval at the size implied by the delta-method variance, allowing for upward bias",
        lambda: curve.infer_average_precision_beta,
        ("average_precision",),
        format_adaptation(KORN_GRAUBARD),
        origin=mark_own(formulas.GUARDED_BETA),
    ),
)

_FOR_TABLES = (
    *_define_both(
        "guarded_wilson",
        _ON_SANDWICH,
        lambda: two_by_two.infer_agreement_wilson,
        ("kappa", "mcc"),
        format_adaptation(WILSON),
        origin=mark_own(formulas.GUARDED_WILSON),
    ),
    *_define_both(
        "koopman",
        "Koopman score interval",
        lambda: two_by_two.infer_koopman,
        ("likelihood_ratio",),
        KOOPMAN,
        origin=mark_published("R PropCIs::riskscoreci"),
        clustered_origin=_AT_EFFECTIVE_SIZE,
    ),
    Method(
        "log_wald",
        "Wald interval on the log scale",
        lambda: two_by_two.infer_log_wald,
        ("likelihood_ratio",),
        citation="Simel DL, Samsa GP, Matchar DB. J Clin Epidemiol 1991;44:763–770.",
        origin=mark_published("R DescTools::BinomRatioCI"),
        is_conventional=True,
    ),
    *_define_both(
        "koopman",
        "Koopman score interval for the likelihood ratio, carried through Bayes’ rule",
        lambda: two_by_two.infer_predictive_value_score,
        _AT_PREVALENCE,
        KOOPMAN,
        origin=mark_published("R PropCIs::riskscoreci"),
        clustered_origin=_AT_EFFECTIVE_SIZE,
    ),
    Method(
        "mercaldo",
        "Mercaldo logit interval",
        lambda: two_by_two.infer_mercaldo,
        _AT_PREVALENCE,
        citation="Mercaldo ND, Lau KF, Zhou XH. Stat Med 2007;26:2170–2183.",
        origin=mark_published(),
        is_conventional=True,
    ),
    *_define_both(
        "mee",
        "Mee score interval for Youden’s index, rescaled",
        lambda: two_by_two.infer_balanced_accuracy_score,
        ("balanced_accuracy",),
        "Mee RW. Biometrics 1984;40:1175–1176.",
        origin=mark_published("R ratesci::scoreci"),
        clustered_origin=_AT_EFFECTIVE_SIZE,
    ),
    *_define_both(
        "jaccard_wilson",
        "Wilson score interval for the Jaccard index, transformed to F1",
        lambda: two_by_two.infer_f1_wilson,
        ("f1",),
        "Lam KFY, Gopal V, Qian J. arXiv:2309.14621, 2023.",
        origin=mark_published(),
        clustered_origin=_AT_EFFECTIVE_SIZE,
    ),
)

_SKEW_CORRECTED = "t interval, widened by Hall’s correction for skewness"
_BETTING = _define_both(
    "betting",
    "finite-sample betting interval for values from 0 to 1",
    lambda: mean.infer_betting,
    ("mean",),
    format_adaptation("Waudby-Smith I, Ramdas A. J R Stat Soc B 2024;86:1–27."),
    origin=mark_own(formulas.BETTING),
)
_FOR_VALUES = (
    *_define_both(
        "log_t",
        "t interval on the log scale",
        lambda: mean.infer_log_t,
        ("observed_expected",),
        origin=mark_published("R survey::svyratio"),
        is_conventional=True,
    ),
    *_define_both(
        "hall",
        _SKEW_CORRECTED,
        lambda: mean.infer_hall,
        ("mean", "observed_expected"),
        HALL,
        origin=mark_own(formulas.HALL),
    ),
    *_define_both(
        "hall",
        f"{_SKEW_CORRECTED}, and by a score interval that allows for unobserved errors",
        lambda: mean.infer_hall_or_score,
        ("standardised_net_benefit",),
        format_adaptation(HALL),
        origin=mark_own(formulas.HALL_OR_SCORE),
    ),
    *_define_both(
        "hall",
        f"{_SKEW_CORRECTED}, on the squared errors, allowing for one more large error",
        lambda: mean.infer_rmse_hall,
        ("rmse",),
        format_adaptation(HALL),
        origin=mark_own(formulas.HALL_RMSE),
    ),
    *_define_both(
        "t",
        "t interval",
        lambda: mean.infer_t,
        ("mean",),
        origin=mark_published("R stats::t.test"),
        is_conventional=True,
        clustered_origin=mark_published("R survey::svymean"),
    ),
    *_define_both(
        "t",
        "t interval on the sandwich variance",
        lambda: mean.infer_t,
        _CALIBRATION,
        origin=mark_published("R sandwich::vcovCL"),
        is_conventional=True,
    ),
    *(replace(method, is_slow=True) for method in _BETTING),
    *_define_both(
        "order_statistics",
        "order-statistic interval",
        lambda: median.infer_order_statistics,
        ("median",),
        "Thompson WR. Ann Math Stat 1936;7:122–128.",
        origin=mark_exact("R DescTools::SignTest"),
        clustered_origin=_AT_EFFECTIVE_SIZE,
    ),
    *_define_both(
        "folded_normal",
        "folded-normal interval, which allows for the upward bias of the estimate",
        lambda: ece.infer_folded_normal,
        ("ece",),
        format_adaptation("Leone FC, Nelson LS, Nottingham RB. Technometrics 1961;3:543–550."),
        origin=mark_own(formulas.FOLDED_NORMAL),
    ),
)

SECTION = CatalogueSection(methods=(*_FOR_PROPORTIONS, *_FOR_CURVES, *_FOR_TABLES, *_FOR_VALUES))
