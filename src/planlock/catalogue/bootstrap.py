"""The bootstrap of whole resampling units, which supports every family except in reader studies."""

from functools import partial

from planlock.catalogue.origins import mark_published
from planlock.catalogue.sources import DAVISON_HINKLEY
from planlock.catalogue.specs import CatalogueSection, Method
lazy from planlock.stats.resampling import bootstrap

_bootstrap = partial(
    Method, families=None, comparison_kinds=("single", "paired", "unpaired"), clustered=True, uses_resamples=True
)

PERCENTILE_BOOTSTRAP = _bootstrap(
    "bootstrap_percentile",
    "percentile bootstrap interval",
    lambda: bootstrap.infer_percentile,
    citation=DAVISON_HINKLEY,
    origin=mark_published("R boot::boot.ci"),
    is_conventional=True,
)
_METHODS = (
    _bootstrap(
        "bootstrap_bca",
        "bias-corrected and accelerated (BCa) bootstrap interval",
        lambda: bootstrap.infer_bca,
        citation="Efron B. J Am Stat Assoc 1987;82:171–185.",
        origin=mark_published("R boot::boot.ci"),
    ),
    PERCENTILE_BOOTSTRAP,
)

SECTION = CatalogueSection(methods=_METHODS)
