"""Metrics over several classes, and their intervals. One class against the rest needs neither: it is binary."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal

from planlock.catalogue import formulas
from planlock.catalogue.origins import mark_own, mark_published
from planlock.catalogue.sources import KORN_GRAUBARD, WILSON, format_adaptation
from planlock.catalogue.specs import AverageReference, CatalogueSection, Method, Metric
lazy from planlock.stats.intervals import classes as intervals
lazy from planlock.stats.metrics import classes, confusion

Average = Literal["macro", "weighted", "overall"]

MAX_CLASS_COUNT = 200

_MEANS = {"macro": "the plain mean", "weighted": "the mean, weighted by each class’s rows,"}
_AVERAGED_FAMILIES = {
    **dict.fromkeys(("sensitivity", "specificity", "ppv", "npv"), "average_proportion"),
    **dict.fromkeys(("f1", "auc"), "average_score"),
    "average_precision": "average_of_precisions",
}
_AVERAGE_FUNCTIONS: dict[Average, AverageReference] = {
    "macro": lambda: classes.build_macro_average,
    "weighted": lambda: classes.build_weighted_average,
}
# The conversion of each binary metric that can be computed from all classes at once.
OVERALL: dict[str, Callable[[Metric], Metric]] = {
    "accuracy": lambda metric: replace(metric, function=lambda: classes.build_accuracy),
    "balanced_accuracy": lambda metric: replace(
        metric,
        definition="the mean of the classes’ sensitivities",
        function=lambda: confusion.build_sensitivity,
        combined_by=_AVERAGE_FUNCTIONS["macro"],
        family="average_proportion",
    ),
    "kappa": lambda metric: replace(
        metric,
        function=lambda: classes.Kappa,
        family="class_kappa",
        optional_parameters=frozendict(weights=None),
        has_worst_case=False,
        citation="Cohen J. Psychol Bull 1968;70:213–220.",
    ),
    "brier": lambda metric: replace(
        metric,
        definition="the mean, over rows, of the squared differences between probability and outcome in all classes",
        function=lambda: classes.build_brier_score,
        bounds=(0.0, 2.0),
        has_worst_case=False,
    ),
    "log_loss": lambda metric: replace(metric, function=lambda: classes.build_log_loss),
}


def compute_probability_sum_tolerance(class_count: int) -> float:
    """Return the largest accepted |sum - 1| of a row's probabilities, each of which may be rounded to 2 decimals."""
    return min(0.005 * class_count, 0.05) + 1e-9


def get_supported_averages(metric: str) -> tuple[Average, ...]:
    """Return the values of `average` that the metric named `metric` accepts."""
    if metric in OVERALL:
        return ("overall",)
    return ("macro", "weighted") if metric in _AVERAGED_FAMILIES else ()


def to_multiclass_metric(metric: Metric, average: Average) -> Metric:
    """Return `metric` over all classes, or unchanged if it does not support `average`, which validation reports."""
    if average not in get_supported_averages(metric.name):
        return metric
    if average == "overall":
        return OVERALL[metric.name](metric)
    return replace(
        metric,
        definition=f"{_MEANS[average]} over the classes, each as positive against the rest, of {metric.definition}",
        combined_by=_AVERAGE_FUNCTIONS[average],
        family=_AVERAGED_FAMILIES[metric.name],
        optional_parameters=frozendict(),
        family_by_parameter=frozendict(),
    )


CLASS_FAMILIES = ("average_proportion", "average_score", "average_of_precisions", "class_kappa")
_any_rows = partial(Method, clustered=True)

_guarded_wilson = partial(
    _any_rows,
    "guarded_wilson",
    "Wilson score interval on the delta-method variance, allowing for an unobserved error where it costs most",
    citation=format_adaptation(WILSON),
)

_METHODS = (
    _guarded_wilson(
        lambda: intervals.infer_proportion_wilson, ("average_proportion",), origin=mark_own(formulas.GUARDED_WILSON)
    ),
    _guarded_wilson(lambda: intervals.infer_score_wilson, ("average_score",), origin=mark_own(formulas.GUARDED_WILSON)),
    _guarded_wilson(lambda: intervals.infer_kappa_wilson, ("class_kappa",), origin=mark_own(formulas.GUARDED_WILSON)),
    _any_rows(
        "guarded_beta",
        "Clopper–Pearson interval on the delta-method variance, allowing for upward bias and for an unobserved error",
        lambda: intervals.infer_precision_beta,
        ("average_of_precisions",),
        citation=format_adaptation(KORN_GRAUBARD),
        origin=mark_own(formulas.GUARDED_BETA),
    ),
    Method(
        "fleiss_cohen_everitt",
        "Wald interval on the variance of Fleiss, Cohen and Everitt",
        lambda: intervals.infer_fleiss_cohen_everitt,
        ("class_kappa",),
        supports_claims=False,
        citation="Fleiss JL, Cohen J, Everitt BS. Psychol Bull 1969;72:323–327.",
        origin=mark_published("R DescTools::CohenKappa"),
        is_conventional=True,
    ),
)

SECTION = CatalogueSection(methods=_METHODS)
