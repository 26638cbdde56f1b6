"""The default interval for a ratio of two means of independent subjects."""

from functools import partial

from planlock.catalogue.origins import mark_own
from planlock.catalogue.sources import format_adaptation
from planlock.catalogue.specs import CatalogueSection, Method
from planlock.catalogue.weights import FAY_FEUER
lazy from planlock.stats.comparisons import mean_ratio

_define_guarded_t = partial(
    Method,
    "guarded_t",
    families=("mean",),
    scales=("ratio",),
    citation=format_adaptation(FAY_FEUER),
    origin=mark_own(
        "Each limit of the t interval for the log of the ratio is moved outward by c times the largest influence of a "
        "subject in that direction, with c = 2/3 for pairs and 1/2 otherwise. "
        "The influence of a value x among n with the mean m is (x / m − 1) / n, negated in "
        "the denominator of the ratio, and summed over a pair."
    ),
)
_TITLE = "{} t interval for the log of the ratio, widened for the most adverse subject"

SECTION = CatalogueSection(
    methods=(
        _define_guarded_t(_TITLE.format("paired"), lambda: mean_ratio.infer_paired, comparison_kinds=("paired",)),
        _define_guarded_t(_TITLE.format("Welch"), lambda: mean_ratio.infer_unpaired, comparison_kinds=("unpaired",)),
    )
)
