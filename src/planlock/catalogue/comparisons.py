"""Interval methods for comparisons. The first that supports a selector is its default."""

from functools import partial

from planlock.catalogue import formulas
from planlock.catalogue.classes import CLASS_FAMILIES
from planlock.catalogue.defaults import PAIRED_AUC_METHODS, TEXTBOOK_COMPARISON_METHODS
from planlock.catalogue.origins import mark_own, mark_published
from planlock.catalogue.sources import DELONG, EFRON, MIETTINEN_NURMINEN, OBUCHOWSKI, RAO_SCOTT, ZOU_DONNER
from planlock.catalogue.specs import PROPORTION_FAMILIES, CatalogueSection, Method
lazy from planlock.stats.comparisons import (
    clustered_proportions,
    mover,
    paired_proportions,
    steps,
    tilted,
    unpaired_proportions,
    wald,
)

_paired = partial(Method, comparison_kinds=("paired",))
_unpaired = partial(Method, comparison_kinds=("unpaired",))
_paired_or_unpaired = partial(Method, comparison_kinds=("paired", "unpaired"), clustered=True)

_SCORE_METHODS = (
    _paired(
        "tango",
        "Tango score interval",
        lambda: paired_proportions.infer_paired_score,
        ("proportion",),
        scales=("difference",),
        citation="Tango T. Stat Med 1998;17:891–908.",
        origin=mark_published("R ratesci::pairbinci"),
        is_conventional=True,
    ),
    _paired(
        "nam_blackwelder",
        "Nam–Blackwelder score interval",
        lambda: paired_proportions.infer_paired_score,
        ("proportion",),
        scales=("ratio",),
        citation="Nam J, Blackwelder WC. Stat Med 2002;21:689–699.",
        origin=mark_published("R ratesci::pairbinci"),
        is_conventional=True,
    ),
    _unpaired(
        "guarded_score",
        "Miettinen–Nurminen score interval, widened by Gart and Nam’s skewness correction where that is wider",
        lambda: unpaired_proportions.infer_guarded_score,
        PROPORTION_FAMILIES,
        citation=f"{MIETTINEN_NURMINEN} Gart JJ, Nam J. Biometrics 1988;44:323–338 and 1990;46:637–643.",
        origin=mark_own(formulas.GUARDED_SCORE),
    ),
    _unpaired(
        "miettinen_nurminen",
        "Miettinen–Nurminen score interval",
        lambda: unpaired_proportions.infer_miettinen_nurminen,
        PROPORTION_FAMILIES,
        citation=MIETTINEN_NURMINEN,
        origin=mark_published("R ratesci::scoreci"),
        is_conventional=True,
    ),
    _paired(
        "clustered_score",
        "paired score interval on counts deflated for clustering (planlock’s adaptation of Rao and Scott’s method)",
        lambda: clustered_proportions.infer_paired_score,
        ("proportion",),
        independent=False,
        clustered=True,
        citation=RAO_SCOTT,
        origin=mark_own(formulas.CLUSTERED_SCORE),
    ),
    _unpaired(
        "clustered_score",
        "score interval on counts deflated for clustering (planlock’s adaptation of Rao and Scott’s method)",
        lambda: clustered_proportions.infer_unpaired_score,
        PROPORTION_FAMILIES,
        independent=False,
        clustered=True,
        citation=RAO_SCOTT,
        origin=mark_own(formulas.CLUSTERED_SCORE),
    ),
)

_TEXTBOOK = (
    _unpaired(
        "newcombe",
        "Newcombe hybrid score interval",
        lambda: unpaired_proportions.infer_newcombe,
        PROPORTION_FAMILIES,
        scales=("difference",),
        citation="Newcombe RG. Stat Med 1998;17:873–890.",
        origin=mark_published("R DescTools::BinomDiffCI"),
    ),
    _unpaired(
        "log_wald",
        "Wald interval for the log of the ratio",
        lambda: wald.infer_proportions,
        PROPORTION_FAMILIES,
        scales=("ratio",),
        citation="Katz D, Baptista J, Azen SP, Pike MC. Biometrics 1978;34:469–474.",
        origin=mark_published("R DescTools::BinomRatioCI"),
    ),
    _paired(
        "log_wald",
        "Wald interval for the log of the ratio",
        lambda: wald.infer_proportions,
        PROPORTION_FAMILIES,
        scales=("ratio",),
        citation="Moskowitz CS, Pepe MS. Clin Trials 2006;3:272–279.",
        origin=mark_published(),
        is_conventional=True,
    ),
    Method(
        "wald",
        "Wald interval",
        lambda: wald.infer_proportions,
        PROPORTION_FAMILIES,
        ("paired", "unpaired"),
        ("difference",),
        supports_claims=False,
        origin=mark_published("R DescTools::BinomDiffCI or PropCIs::diffpropci.Wald.mp"),
    ),
    _paired(
        "delong",
        "Wald interval on DeLong’s variance",
        lambda: wald.infer_paired_auc,
        ("auc",),
        citation=DELONG,
        origin=mark_published("R pROC::roc.test"),
        is_conventional=True,
    ),
    _unpaired(
        "delong",
        "Welch t interval on DeLong’s variances",
        lambda: wald.infer_welch,
        ("auc",),
        citation=DELONG,
        origin=mark_published("R pROC::roc.test"),
        is_conventional=True,
    ),
    _paired(
        "obuchowski",
        "Wald interval on Obuchowski’s variance for clusters",
        lambda: wald.infer_paired_auc,
        ("auc",),
        clustered=True,
        citation=OBUCHOWSKI,
        origin=mark_published(),
        is_conventional=True,
    ),
    _unpaired(
        "obuchowski",
        "Welch t interval on Obuchowski’s variances for clusters",
        lambda: wald.infer_welch,
        ("auc",),
        clustered=True,
        citation=OBUCHOWSKI,
        origin=mark_published(),
        is_conventional=True,
    ),
    _paired(
        "t",
        "paired t interval",
        lambda: wald.infer_paired_t,
        ("mean",),
        clustered=True,
        origin=mark_published("R stats::t.test, or survey::svymean for clusters and ratios"),
        is_conventional=True,
    ),
    _unpaired(
        "t",
        "Welch t interval",
        lambda: wald.infer_welch,
        ("mean",),
        clustered=True,
        citation="Welch BL. Biometrika 1947;34:28–35.",
        origin=mark_published("R stats::t.test, or survey::svymean for clusters and ratios"),
        is_conventional=True,
    ),
)

# For the families in which no published method holds its type I error.
_OWN = (
    _paired_or_unpaired(
        "tilted_score",
        "score interval with its variance taken at the null value (planlock’s adaptation of exponential tilting)",
        lambda: tilted.infer_tilted_score,
        (
            *PROPORTION_FAMILIES,
            "predictive_value_at_prevalence",
            "likelihood_ratio",
            "balanced_accuracy",
            "net_benefit_at_prevalence",
            "f1",
            "mcc",
            "kappa",
            "auc",
            "partial_auc",
            "average_precision",
            "mean",
            "rmse",
            "ranking",
            "calibration_slope",
            "calibration_intercept",
            "observed_expected",
            "standardised_net_benefit",
            *CLASS_FAMILIES,
        ),
        citation=EFRON,
        origin=mark_own(formulas.TILTED_SCORE),
    ),
    _paired_or_unpaired(
        "tilted_score",
        "score interval with its variance taken at the null value, widened to the sides’ opposite limits where "
        "values tie (planlock’s adaptation of exponential tilting and of MOVER)",
        lambda: steps.infer_tilted_or_mover,
        ("median", "curve_point"),
        citation=f"{EFRON} {ZOU_DONNER}",
        origin=mark_own(formulas.TILTED_OR_OPPOSITE),
    ),
    _paired_or_unpaired(
        "opposite_limits",
        "interval from the opposite limits of each side’s bias-aware interval (planlock’s adaptation of MOVER)",
        lambda: mover.infer_opposite_limits,
        ("ece",),
        citation=ZOU_DONNER,
        origin=mark_own(formulas.OPPOSITE_LIMITS),
    ),
)

_METHODS = (*_SCORE_METHODS, *_TEXTBOOK, *PAIRED_AUC_METHODS, *_OWN, *TEXTBOOK_COMPARISON_METHODS)
SECTION = CatalogueSection(methods=_METHODS)
