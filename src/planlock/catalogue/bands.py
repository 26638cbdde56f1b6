"""The metrics of one risk band of a binary outcome, and the interval for net benefit at a stated prevalence."""

from planlock.catalogue.origins import mark_published
from planlock.catalogue.sources import ZOU_DONNER
from planlock.catalogue.specs import NON_NEGATIVE, CatalogueSection, Method, Metric
from planlock.catalogue.weights import enable_sampling_weights
lazy from planlock.stats.intervals import net_benefit
lazy from planlock.stats.metrics import bands

BAND_METRICS = enable_sampling_weights(
    (
        Metric(
            "band_risk",
            "observed risk",
            "the proportion of the rows in a risk band that are reference-positive",
            lambda: bands.build_band_risk,
            input_kind="score",
            family="predictive_value",
            better=None,
            has_worst_case=False,
            is_percentage=True,
            depends_on_prevalence=True,
        ),
        Metric(
            "band_likelihood_ratio",
            "likelihood ratio",
            "the proportion of reference-positive rows in a risk band, over that of reference-negative rows",
            lambda: bands.build_band_likelihood_ratio,
            input_kind="score",
            family="likelihood_ratio",
            better=None,
            bounds=NON_NEGATIVE,
            has_worst_case=False,
        ),
    )
)
BAND_METRIC_NAMES = tuple(metric.name for metric in BAND_METRICS)

_METHODS = (
    Method(
        "mover_wilson",
        "MOVER interval from the Wilson limits of sensitivity and specificity",
        lambda: net_benefit.infer_mover_wilson,
        ("net_benefit_at_prevalence",),
        clustered=True,
        citation=ZOU_DONNER,
        origin=mark_published(
            formula="For clustered rows, Wilson’s limits are at effective sizes, and the correlation of the two "
            "proportions is that of the subjects’ influence values."
        ),
        is_conventional=True,
    ),
)

SECTION = CatalogueSection(metrics=BAND_METRICS, methods=_METHODS)
