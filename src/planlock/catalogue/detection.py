"""The metrics of lesion detection, and their intervals with the case as the independent unit."""

from dataclasses import replace
from functools import partial

from planlock.catalogue import defaults
from planlock.catalogue.origins import mark_own, mark_published
from planlock.catalogue.sources import ZOU_DONNER, format_adaptation
from planlock.catalogue.specs import NON_NEGATIVE, CatalogueSection, ComparisonKind, Method, MethodSelector, Metric
lazy from planlock.stats.detection import intervals, metrics

CPM_RATES = (0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
MARGIN_METHOD = "adjusted_jackknife"
"""The default for two paired curves if the hypothesis has a margin."""
_CURVE_FAMILIES = ("froc", "afroc")
BOUNDED_DETECTION_FAMILIES = ("lesion_sensitivity", *_CURVE_FAMILIES)
DETECTION_FAMILIES = (*BOUNDED_DETECTION_FAMILIES, "false_positive_count")
MARK_INPUT_KINDS = ("marks", "scored_marks")

_LUNA16 = "Setio AAA, Traverso A, de Bel T, et al. Med Image Anal 2017;42:1–13."
_CHAKRABORTY = "Chakraborty DP, Zhai X. Med Phys 2016;43:2548–2557."
_BONETT_PRICE = "Bonett DG, Price RM. J Educ Behav Stat 2012;37:479–488."
_JACKKNIFE = "Efron B, Tibshirani RJ. An Introduction to the Bootstrap. Chapman & Hall; 1993."
_metric = partial(Metric, has_worst_case=False, outcome="detection", extreme_rows=lambda: metrics.build_extreme_rows)
_method = partial(Method, clustered=True)

_METRICS = (
    _metric(
        "lesion_sensitivity",
        "lesion sensitivity",
        "the proportion of lesions to which a mark is credited",
        lambda: metrics.LesionSensitivity,
        "marks",
        "lesion_sensitivity",
        is_percentage=True,
    ),
    _metric(
        "false_positives_per_case",
        "false positives per case",
        "the mean number of false-positive marks over all cases, including those without lesions or marks",
        lambda: metrics.build_false_positives_per_case,
        "marks",
        "false_positive_count",
        better="lower",
        bounds=NON_NEGATIVE,
    ),
    _metric(
        "sensitivity_at_false_positives",
        "lesion sensitivity at a fixed false-positive rate",
        "the lesion sensitivity on the empirical FROC curve, interpolated linearly and constant after its last point",
        lambda: metrics.build_sensitivity_at_false_positives,
        "scored_marks",
        "froc",
        required_parameters=("target",),
        is_percentage=True,
        citation=_LUNA16,
    ),
    _metric(
        "cpm",
        "competition performance metric (CPM)",
        "the mean lesion sensitivity on the FROC curve at 1/8, 1/4, 1/2, 1, 2, 4 and 8 false positives per case",
        lambda: metrics.build_cpm,
        "scored_marks",
        "froc",
        citation=_LUNA16,
    ),
    _metric(
        "afroc",
        "AFROC area",
        "the probability that a lesion scores above every false positive of a case without lesions, with ties as "
        "one half",
        lambda: metrics.AfrocArea,
        "scored_marks",
        "afroc",
        citation=_CHAKRABORTY,
    ),
    _metric(
        "wafroc",
        "weighted AFROC area",
        "the probability that a lesion scores above every false positive of a case without lesions, with ties as "
        "one half and equal weight for each case with lesions",
        lambda: metrics.build_weighted_afroc,
        "scored_marks",
        "afroc",
        citation=_CHAKRABORTY,
    ),
)

_VARIANCE = "the jackknife variance over cases"
_SMALLER_CLASS = "The degrees of freedom are the cases of the smaller class minus 1."
_CAPPED_LOGIT = (
    "The limits are logit(A) ± t × SE / (A(1 − A)). The lower limit is at most A × α^(1/n), for the n cases of the "
    "smaller class, and the upper limit mirrors this."
)
_ADJUSTED_JACKKNIFE = (
    "The limits are the difference ± t × √(V + A). V = Σe² is the jackknife variance, where e is a subject’s scaled "
    "deletion effect. A = k / M², with M lesions "
    "and k = max(2.75, 2m − 3), where m is the mean over lesions of the number of lesions in the same subject. With "
    "fewer than 20 subjects with lesions, k is at least 2m². For an AFROC area, k is halved, and for the log of a "
    "ratio it is divided by θ₁ θ₂. On the side to which the effects are skewed, A also has 0.6 p³ |Σe³| / √V, for "
    "p = |Σe³| / Σ|e|³. The degrees of freedom are (n − 1) (1 + A / V)², for the n cases of the smaller class."
)
FROC_VARIANCE = (
    "For a point of the FROC curve, the variance adds the error of the false-positive rate by the delta method, with "
    "the curve’s slope taken over 1.96 standard errors of that rate on each side."
)


def _adopt_proportion_method(name: str, comparison_kind: ComparisonKind) -> Method:
    """Return the default method of a clustered proportion, for lesions that are clustered in cases."""
    selector = MethodSelector("proportion", clustered=True, comparison_kind=comparison_kind)
    method = next(method for method in defaults.SECTION.methods if method.name == name and method.supports(selector))
    return replace(method, families=("lesion_sensitivity",), independent=True)


def _define_adjusted_jackknife(family: str, variance_formula: str = "") -> Method:
    return _method(
        MARGIN_METHOD,
        f"t interval on {_VARIANCE}, adjusted for unobserved discordant lesions",
        lambda: intervals.infer_adjusted_jackknife,
        (family,),
        comparison_kinds=("paired",),
        citation=f"{format_adaptation(_BONETT_PRICE)} {_JACKKNIFE}",
        origin=mark_own(f"{_ADJUSTED_JACKKNIFE} {variance_formula}".strip()),
    )


def _define_jackknife_methods(families: tuple[str, ...], variance_formula: str = "") -> tuple[Method, ...]:
    """Return the methods of `families` in order of preference. `variance_formula` defines a step of planlock's own."""
    formula = f"{_SMALLER_CLASS} {variance_formula}".strip()
    mark_origin = mark_own if variance_formula else mark_published
    define_method = partial(_method, families=families, citation=_JACKKNIFE, origin=mark_origin(formula=formula))
    define_wald = partial(define_method, "jackknife", f"t interval on {_VARIANCE}", is_conventional=True)
    wald_methods = (
        define_wald(lambda: intervals.infer_jackknife),
        define_wald(lambda: intervals.infer_jackknife_contrast, comparison_kinds=("paired", "unpaired")),
    )
    if families[0] not in _CURVE_FAMILIES:
        return wald_methods
    capped_logit = define_method(
        "capped_logit",
        f"logit interval on {_VARIANCE}, with an exact limit for the smaller class",
        lambda: intervals.infer_capped_logit,
        origin=mark_origin(formula=f"{_CAPPED_LOGIT} {formula}"),
    )
    define_mover = partial(
        define_method,
        "mover",
        f"MOVER interval from each side’s logit interval on {_VARIANCE}",
        lambda: intervals.infer_mover,
        citation=f"{ZOU_DONNER} {_JACKKNIFE}",
    )
    return (
        capped_logit,
        define_mover(comparison_kinds=("unpaired",)),
        *wald_methods,
        define_mover(comparison_kinds=("paired",)),
    )


_METHODS = (
    _adopt_proportion_method("jackknife_logit", "single"),
    _define_adjusted_jackknife("lesion_sensitivity"),
    _adopt_proportion_method("rao_scott", "paired"),
    _adopt_proportion_method("rao_scott", "unpaired"),
    _method(
        "jackknife_log",
        f"t interval on the log scale, on {_VARIANCE}",
        lambda: intervals.infer_jackknife_log,
        ("false_positive_count",),
        citation=_JACKKNIFE,
        origin=mark_published("R survey::svymean", "Without variance, the limits are the exact Poisson limits."),
    ),
    *_define_jackknife_methods(("lesion_sensitivity", "false_positive_count")),
    *_define_jackknife_methods(("afroc",)),
    *_define_jackknife_methods(("froc",), FROC_VARIANCE),
    _define_adjusted_jackknife("afroc"),
    _define_adjusted_jackknife("froc", FROC_VARIANCE),
)

SECTION = CatalogueSection(metrics=_METRICS, methods=_METHODS)
