"""The readers' average of a metric, and the only methods that apply to it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from planlock.catalogue import formulas
from planlock.catalogue.detection import BOUNDED_DETECTION_FAMILIES, DETECTION_FAMILIES, FROC_VARIANCE
from planlock.catalogue.origins import mark_own, mark_published
from planlock.catalogue.sources import HALL, WILSON, ZOU_DONNER, format_adaptation
from planlock.catalogue.specs import CatalogueSection, Method, Metric, ReaderEffects
lazy from planlock.stats.metrics.readers import ReaderAverage
lazy from planlock.stats.readers import intervals

# Their jackknife over cases has a closed form.
READER_FAMILIES = ("auc", "proportion", "mean", *DETECTION_FAMILIES)

# Near the top of the range, at a margin or against a standalone model, the textbook interval is far too liberal.
READER_MARGIN_METHOD = "obuchowski_rockette_logit"
# The methods that allow for the variance falling toward the end of the range.
RANGE_AWARE_READER_METHODS = (READER_MARGIN_METHOD, "obuchowski_rockette_wilson")

READER_MEAN_METHOD = "obuchowski_rockette_skew"
"""The default for one unbounded mean. A bounded one keeps the t interval, as Hall's limits are not monotone."""

_CITATION = "Obuchowski NA, Rockette HE. Commun Stat Simul Comput 1995;24:285–308. Hillis SL. Stat Med 2007;26:596–619."
_AT_BOUND = (
    "An average of 0 or 1 has the limits of `obuchowski_rockette_wilson`. No average has a higher lower limit than 1 "
    "has, or a lower upper limit than 0 has."
)
_SKEW_FORMULA = (
    "On each side, the wider of the Obuchowski–Rockette interval and the interval that refers T + aT² + a²T³/3 + a/2 "
    "to the same t distribution. T is the Obuchowski–Rockette statistic, and a = skewness / (3√K) of the influences of "
    "the K cases on the readers’ average."
)
_TITLES = {
    "random": "Obuchowski–Rockette {} for random readers and cases, with Hillis’s degrees of freedom",
    "fixed": "Obuchowski–Rockette {} for fixed readers and random cases",
}
_method = partial(Method, clustered=True, citation=_CITATION)


def to_reader_average_metric(metric: Metric) -> Metric:
    """Return `metric` computed for each reader and averaged over readers."""
    return replace(metric, combined_by=lambda: ReaderAverage)


def _define_methods(readers: ReaderEffects) -> tuple[Method, ...]:
    return (
        _method(
            "obuchowski_rockette_log",
            _TITLES[readers].format("interval") + ", on the log scale",
            lambda: partial(intervals.infer_average_log, readers),
            ("false_positive_count",),
            readers=readers,
            origin=mark_published(formula="log(A) ± t × SE / A."),
        ),
        _method(
            READER_MARGIN_METHOD,
            _TITLES[readers].format("interval") + ", on the logit scale",
            lambda: partial(intervals.infer_average_logit, readers),
            ("auc", "proportion", *BOUNDED_DETECTION_FAMILIES),
            readers=readers,
            origin=mark_published("R MRMCaov::mrmc", f"logit(A) ± t × SE / (A(1 − A)). {_AT_BOUND}"),
        ),
        _method(
            "obuchowski_rockette",
            _TITLES[readers].format("interval"),
            lambda: partial(intervals.infer_average, readers),
            READER_FAMILIES,
            readers=readers,
            origin=mark_published("R MRMCaov::mrmc"),
            is_conventional=True,
        ),
        _method(
            "obuchowski_rockette",
            _TITLES[readers].format("interval"),
            lambda: partial(intervals.infer_comparison, readers),
            READER_FAMILIES,
            comparison_kinds=("paired", "unpaired"),
            readers=readers,
            origin=mark_published("R MRMCaov::mrmc"),
            is_conventional=True,
        ),
        _method(
            READER_MARGIN_METHOD,
            "MOVER interval from each side’s logit interval on the " + _TITLES[readers].format("variance"),
            lambda: partial(intervals.infer_comparison_logit, readers),
            ("auc", "proportion", *BOUNDED_DETECTION_FAMILIES),
            comparison_kinds=("paired", "unpaired"),
            citation=f"{ZOU_DONNER} {_CITATION}",
            readers=readers,
            origin=mark_published(
                "R MRMCaov::mrmc",
                "MOVER takes the difference’s degrees of freedom, and the correlation that gives the difference its "
                f"variance. {_AT_BOUND}",
            ),
        ),
        _method(
            "obuchowski_rockette_wilson",
            "Wilson score interval on the " + _TITLES[readers].format("variance"),
            lambda: partial(intervals.infer_average_wilson, readers),
            ("auc", "proportion"),
            citation=f"{format_adaptation(WILSON)} {_CITATION}",
            readers=readers,
            origin=mark_own(formulas.READER_WILSON),
        ),
        _method(
            READER_MEAN_METHOD,
            _TITLES[readers].format("interval") + ", corrected for skewness",
            lambda: partial(intervals.infer_average_skew, readers),
            ("mean",),
            citation=f"{format_adaptation(HALL)} {_CITATION}",
            readers=readers,
            origin=mark_own(_SKEW_FORMULA),
        ),
        _method(
            "obuchowski_rockette_hall",
            _TITLES[readers].format("interval") + ", widened by Hall’s correction for skewness",
            lambda: partial(intervals.infer_average_hall, readers),
            ("mean",),
            citation=f"{format_adaptation(HALL)} {_CITATION}",
            readers=readers,
            origin=mark_own(formulas.READER_HALL),
        ),
        _method(
            "obuchowski_rockette_wilson",
            _TITLES[readers].format("interval") + ", widened by MOVER on each side’s Wilson interval",
            lambda: partial(intervals.infer_comparison_mover, readers),
            ("auc", "proportion"),
            comparison_kinds=("paired", "unpaired"),
            citation=f"{format_adaptation(ZOU_DONNER)} {_CITATION}",
            readers=readers,
            origin=mark_own(formulas.READER_MOVER),
        ),
    )


def _iter_methods() -> Iterator[Method]:
    """Yield each method, with a separate entry for the family `froc`, whose covariances are planlock's own."""
    for method in (*_define_methods("random"), *_define_methods("fixed")):
        assert method.families
        yield replace(method, families=tuple(family for family in method.families if family != "froc"))
        if "froc" in method.families:
            formula = f"{method.origin.formula} {FROC_VARIANCE}".strip()
            yield replace(method, families=("froc",), origin=mark_own(formula))


SECTION = CatalogueSection(methods=tuple(_iter_methods()))
