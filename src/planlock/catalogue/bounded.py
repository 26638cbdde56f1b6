"""Gaffke's bound, the default for one mean of independent values with known bounds."""

from dataclasses import replace

from planlock.catalogue.origins import mark_exact
from planlock.catalogue.specs import CatalogueSection, Method
lazy from planlock.stats.intervals import gaffke

_GAFFKE = Method(
    "gaffke",
    "Gaffke interval for a bounded mean",
    lambda: gaffke.infer_gaffke,
    ("mean",),
    needs_bounds=True,
    citation="Gaffke N. Math Methods Stat 2005;14:451–467. Learned-Miller E, Thomas PS. arXiv:1905.06208.",
    origin=mark_exact(
        formula="The lower limit is the α quantile of a Dirichlet(1, …, 1)-weighted mean of the values and one more "
        "value at the lower bound, and the upper limit mirrors it. Its coverage is proved for two-valued data, and no "
        "distribution is known for which it fails."
    ),
)

# `MethodSelector.bounded` holds for the rows of a ranking only where each cluster is one query.
SECTION = CatalogueSection(methods=(_GAFFKE, replace(_GAFFKE, families=("ranking",), clustered=True)))
