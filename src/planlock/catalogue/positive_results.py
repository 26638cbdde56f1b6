"""The proportion of a model's results that are positive, which needs no reference."""

from planlock.catalogue.specs import CatalogueSection, Metric
from planlock.catalogue.weights import enable_sampling_weights
lazy from planlock.stats.metrics import values

_POSITIVE_RATE = Metric(
    "positive_rate",
    "positive rate",
    "the proportion of rows with a positive result, whatever their reference",
    lambda: values.build_mean,
    input_kind="call",
    family="proportion",
    better=None,
    is_percentage=True,
    depends_on_prevalence=True,
    ignores_reference=True,
)

SECTION = CatalogueSection(metrics=enable_sampling_weights((_POSITIVE_RATE,)))
