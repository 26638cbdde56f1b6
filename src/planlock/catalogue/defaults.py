"""The published methods that are defaults wherever they apply. docs/error-rates.md has the evidence."""

from dataclasses import replace
from functools import partial

from planlock.catalogue.bootstrap import PERCENTILE_BOOTSTRAP
from planlock.catalogue.origins import mark_published
from planlock.catalogue.sources import (
    BELL_MCCAFFREY,
    DAVISON_HINKLEY,
    DELONG,
    OBUCHOWSKI,
    RAO_SCOTT,
    ZOU_DONNER,
)
from planlock.catalogue.specs import (
    NON_NEGATIVE,
    PROPORTION_FAMILIES,
    CatalogueSection,
    InferenceReference,
    Method,
    MethodSelector,
    Scale,
)
lazy from planlock.stats.comparisons import clustered_proportions, logit_normal, unpaired_proportions, wald
lazy from planlock.stats.intervals import auc, classes, delta, jackknife, two_by_two
lazy from planlock.stats.resampling import studentised

MAX_SMALL_AUC_MARGIN = 0.02
"""Up to this margin, only highly correlated models or large samples can meet a claim on two paired AUCs."""

_UNIT_RANGE, _SIGNED_RANGE = (0.0, 1.0), (-1.0, 1.0)
_KRINSKY_ROBB = "Krinsky I, Robb AL. Rev Econ Stat 1986;68:715–719."
_LAUD = "Laud PJ. Pharm Stat 2017;16:334–348."
_SCORE_FALLBACK = "With fewer than 20 clusters, the limits are those of `clustered_score`."

_clustered = partial(Method, independent=False, clustered=True)
_comparison = partial(Method, comparison_kinds=("paired", "unpaired"), clustered=True)

_EXACT_RULE = (
    "The lower limit is at most A × α^(1/n), where A is the AUC and n the number of subjects in the smaller class. "
    "The upper limit mirrors this."
)
_CAPPED_LOGIT = "logit interval on {}’s variance, with an exact limit for the smaller class"
_FOR_AUCS = (
    Method(
        "capped_logit",
        _CAPPED_LOGIT.format("DeLong"),
        lambda: auc.infer_capped_logit,
        ("auc",),
        citation=DELONG,
        origin=mark_published("R pROC::var", f"logit(A) ± t × SE / (A(1 − A)), with Welch’s t. {_EXACT_RULE}"),
    ),
    _clustered(
        "capped_logit",
        _CAPPED_LOGIT.format("Obuchowski"),
        lambda: auc.infer_capped_logit,
        ("auc",),
        citation=OBUCHOWSKI,
        origin=mark_published(formula=f"logit(A) ± t × SE / (A(1 − A)), with Welch’s t. {_EXACT_RULE}"),
    ),
)

_auc_mover = partial(
    _comparison,
    "mover",
    "MOVER interval from the logit interval of each AUC",
    lambda: logit_normal.infer_aucs_mover,
    ("auc",),
    citation=f"{ZOU_DONNER} {DELONG}",
    origin=mark_published(
        "R pROC::var and pROC::cov",
        "The lower limit of a difference is A₁ − A₂ − √(d₁² + d₂² − 2r d₁d₂), where d₁ and d₂ are the distances to "
        "the logit limits of the two AUCs and r is their correlation.",
    ),
)
_LOGIT_NORMAL_FORMULA = (
    "The limits are quantiles of the contrast when the logits of the two estimates are drawn from their bivariate "
    "normal distribution. The quantile levels are Φ(±t), with the smallest class minus 1 as degrees of freedom."
)
_logit_normal = partial(_comparison, "logit_normal", "Krinsky–Robb interval on the logit scale", citation=_KRINSKY_ROBB)
# These follow DeLong's interval, which is the default of a paired comparison without a margin.
PAIRED_AUC_METHODS = (
    _auc_mover(comparison_kinds=("paired",)),
    _logit_normal(
        lambda: logit_normal.infer_aucs,
        ("auc",),
        comparison_kinds=("paired",),
        origin=mark_published("R pROC::cov with mvtnorm", _LOGIT_NORMAL_FORMULA),
    ),
)

_FOR_PROPORTIONS = (
    _clustered(
        "jackknife_logit",
        "logit interval on the cluster jackknife variance, with Satterthwaite’s degrees of freedom",
        lambda: jackknife.infer_proportion,
        PROPORTION_FAMILIES,
        citation=BELL_MCCAFFREY,
        origin=mark_published(
            "R clubSandwich::conf_int (CR3)",
            "The design effect is at least 1, and at 0% or 100% the limits are Clopper and Pearson’s. With fewer than "
            "20 clusters, they are those of `guarded_wilson`.",
        ),
    ),
    Method(
        "scas",
        "skewness-corrected Miettinen–Nurminen score interval (SCAS)",
        lambda: unpaired_proportions.infer_scas,
        PROPORTION_FAMILIES,
        ("unpaired",),
        citation=f"Gart JJ, Nam J. Biometrics 1990;46:637–643. {_LAUD}",
        origin=mark_published("R ratesci::scoreci"),
    ),
    _clustered(
        "rao_scott",
        "paired score interval at Rao and Scott’s effective sample size",
        lambda: clustered_proportions.infer_paired_rao_scott,
        ("proportion",),
        ("paired",),
        citation=f"{RAO_SCOTT} Tango T. Stat Med 1998;17:891–908.",
        origin=mark_published(
            "R ratesci::scorepairci with clubSandwich (CR3)",
            "The counts are divided by the jackknife design effect of the differences, at least 1, and the quantile "
            f"is Satterthwaite’s t. {_SCORE_FALLBACK}",
        ),
    ),
    _clustered(
        "rao_scott",
        "skewness-corrected score interval at Rao and Scott’s effective sample sizes",
        lambda: clustered_proportions.infer_unpaired_rao_scott,
        PROPORTION_FAMILIES,
        ("unpaired",),
        citation=f"{RAO_SCOTT} {_LAUD}",
        origin=mark_published(
            "R ratesci::scoreci with clubSandwich (CR3)",
            "Each side’s counts are divided by its jackknife design effect, at least 1, and the quantile is t with "
            "the smaller of Satterthwaite’s degrees of freedom. Clusters on both sides add their covariance. "
            f"{_SCORE_FALLBACK}",
        ),
    ),
)

_jackknife_contrast = partial(
    _comparison,
    "jackknife",
    "t interval on the cluster jackknife variance, with Satterthwaite’s degrees of freedom",
    lambda: jackknife.infer_contrast,
    independent=False,
    citation=BELL_MCCAFFREY,
    origin=mark_published("R clubSandwich::conf_int (CR3)"),
)
_FOR_MEANS = (
    _clustered(
        "jackknife_logit",
        "logit interval within the bounds, on the cluster jackknife variance with Satterthwaite’s degrees of freedom",
        lambda: jackknife.infer_bounded_mean,
        ("mean",),
        needs_bounds=True,
        citation=BELL_MCCAFFREY,
        origin=mark_published(
            "R clubSandwich::conf_int (CR3)",
            "With fewer than 20 clusters, or without variance, the limits are those of `betting`.",
        ),
    ),
    Method(
        "bootstrap_t",
        "studentised bootstrap interval",
        lambda: studentised.infer_studentised,
        ("mean",),
        clustered=True,
        uses_resamples=True,
        is_studentised=True,
        citation=DAVISON_HINKLEY,
        origin=mark_published("R boot::boot.ci"),
    ),
    _jackknife_contrast(("mean",)),
)


def _define_delta_method(
    families: tuple[str, ...], bounds: tuple[float, float], fallback_name: str, fallback: InferenceReference
) -> Method:
    """Define the delta-method interval within `bounds`, with the method that applies where it does not exist."""
    scale_names = {_UNIT_RANGE: "the logit scale", _SIGNED_RANGE: "Fisher’s z scale", NON_NEGATIVE: "the log scale"}
    return Method(
        "delta_method",
        f"delta-method t interval on {scale_names[bounds]}",
        lambda: partial(delta.infer_delta_method, bounds, fallback(), fallback_name=fallback_name),
        families,
        clustered=True,
        origin=mark_published(
            "R survey::svycontrast",
            f"At the end of the range, or with fewer than 20 subjects in a class, the limits are those of "
            f"`{fallback_name}`.",
        ),
    )


def _define_capped_delta_method(family: str, bounds: tuple[float, float], function: InferenceReference) -> Method:
    """Define the delta-method interval of a metric of several classes, whose errors can be arbitrarily slight."""
    method = _define_delta_method((family,), bounds, "guarded_wilson", function)
    formula = f"{method.origin.formula} The lower limit is at most that of an estimate of 1."
    return replace(method, function=function, origin=replace(method.origin, formula=formula))


def _define_logit_normal(families: tuple[str, ...], bounds: tuple[float, float], scales: tuple[Scale, ...]) -> Method:
    return _logit_normal(
        lambda: partial(logit_normal.infer_contrast, bounds),
        families,
        scales=scales,
        origin=mark_published(
            "R survey::svycontrast with mvtnorm",
            f"{_LOGIT_NORMAL_FORMULA} At the end of the range, or with fewer than 20 subjects in a class, the limits "
            "are those of `tilted_score`.",
        ),
    )


_delta_contrast = partial(
    _comparison,
    "delta_method",
    "delta-method t interval",
    lambda: wald.infer_delta_contrast,
    origin=mark_published("R survey::svycontrast"),
)
_UNIT_RANGE_FAMILIES = (
    "predictive_value",
    "predictive_value_at_prevalence",
    "balanced_accuracy",
    "f1",
    "average_proportion",
    "average_score",
)
_SIGNED_FAMILIES = ("kappa", "mcc", "class_kappa")
_FOR_OTHER_METRICS = (
    _define_delta_method(("kappa", "mcc"), _SIGNED_RANGE, "guarded_wilson", lambda: two_by_two.infer_agreement_wilson),
    _define_capped_delta_method("class_kappa", _SIGNED_RANGE, lambda: classes.infer_kappa_delta_method),
    _define_delta_method(
        ("average_proportion",), _UNIT_RANGE, "guarded_wilson", lambda: classes.infer_proportion_wilson
    ),
    _define_capped_delta_method("average_score", _UNIT_RANGE, lambda: classes.infer_score_delta_method),
    *(
        replace(method, independent=False)
        for method in (
            _define_delta_method(("f1",), _UNIT_RANGE, "jaccard_wilson", lambda: two_by_two.infer_f1_wilson),
            _define_delta_method(
                ("balanced_accuracy",), _UNIT_RANGE, "mee", lambda: two_by_two.infer_balanced_accuracy_score
            ),
            _define_delta_method(("likelihood_ratio",), NON_NEGATIVE, "koopman", lambda: two_by_two.infer_koopman),
            _define_delta_method(
                ("predictive_value_at_prevalence",),
                _UNIT_RANGE,
                "koopman",
                lambda: two_by_two.infer_predictive_value_score,
            ),
        )
    ),
    _define_logit_normal(_UNIT_RANGE_FAMILIES, _UNIT_RANGE, ("difference", "ratio")),
    _define_logit_normal(_SIGNED_FAMILIES, _SIGNED_RANGE, ("difference",)),
    _delta_contrast(("likelihood_ratio",), scales=("ratio",)),
    replace(PERCENTILE_BOOTSTRAP, families=("median",), comparison_kinds=("paired", "unpaired")),
)

# The textbook intervals against which the simulation study measures the defaults above.
TEXTBOOK_COMPARISON_METHODS = (
    _jackknife_contrast(PROPORTION_FAMILIES, is_conventional=True),
    _delta_contrast(
        (
            *_UNIT_RANGE_FAMILIES,
            *_SIGNED_FAMILIES,
            "likelihood_ratio",
            "partial_auc",
            "average_precision",
            "average_of_precisions",
            "rmse",
            "ranking",
            "calibration_slope",
            "calibration_intercept",
            "observed_expected",
            "standardised_net_benefit",
        )
    ),
)


def get_margin_method_name(selector: MethodSelector, margin: float | None) -> str | None:
    """Return the default for a hypothesis with `margin`, where that is not the first method of `selector`."""
    if not margin or (selector.family, selector.comparison_kind) != ("auc", "paired"):
        return None
    if selector.readers:
        return None
    if selector.weighted:
        return "guarded_survey_t"
    distance = margin if selector.scale == "difference" else 1 - min(margin, 1 / margin)
    return "logit_normal" if round(distance, 12) <= MAX_SMALL_AUC_MARGIN else "mover"


SECTION = CatalogueSection(
    methods=(
        *_FOR_PROPORTIONS,
        *_FOR_AUCS,
        _auc_mover(comparison_kinds=("unpaired",)),
        *_FOR_MEANS,
        *_FOR_OTHER_METRICS,
    )
)
