"""A standalone model at its readers' operating points."""

from functools import partial

from planlock.catalogue.origins import mark_own
from planlock.catalogue.readers import READER_MARGIN_METHOD
from planlock.catalogue.specs import CatalogueSection, Method, Metric, ReaderEffects
lazy from planlock.stats.readers import intervals, matched_point

MATCHED_FAMILY = "matched_point"

_FORMULA = (
    "The variance is Obuchowski and Rockette’s, with covariances by the delta method: a case moves the model’s value "
    "directly, through its threshold, and through the reader’s matched rate. The slope of the ROC curve is its secant "
    "over the Wilson interval (z = 2) of that rate. A difference or ratio combines the two sides’ logit intervals by "
    "MOVER."
)
_metric = partial(
    Metric,
    input_kind="score",
    comparator_input_kind="call",
    family=MATCHED_FAMILY,
    is_percentage=True,
    extreme_rows=lambda: matched_point.build_extreme_rows,
)
_METRICS = (
    _metric(
        "sensitivity_at_reader_specificity",
        "sensitivity at the readers’ specificity",
        "the standalone model’s highest sensitivity at a specificity of at least the reader’s, beside that reader’s "
        "own sensitivity",
        lambda: matched_point.build_matched_sensitivity,
    ),
    _metric(
        "specificity_at_reader_sensitivity",
        "specificity at the readers’ sensitivity",
        "the standalone model’s highest specificity at a sensitivity of at least the reader’s, beside that reader’s "
        "own specificity",
        lambda: matched_point.build_matched_specificity,
    ),
)


def _define_methods(readers: ReaderEffects) -> tuple[Method, ...]:
    define_method = partial(
        Method,
        READER_MARGIN_METHOD,
        f"Obuchowski–Rockette logit interval for {readers} readers, with delta-method covariances",
        families=(MATCHED_FAMILY,),
        clustered=True,
        readers=readers,
        origin=mark_own(_FORMULA),
    )
    return (
        define_method(lambda: partial(intervals.infer_average_logit, readers)),
        define_method(lambda: partial(intervals.infer_comparison_logit, readers), comparison_kinds=("paired",)),
    )


SECTION = CatalogueSection(metrics=_METRICS, methods=(*_define_methods("random"), *_define_methods("fixed")))
