"""Multiplicity procedures, exact tests, and the method for interactions between subgroup levels."""

from dataclasses import dataclass

from planlock.catalogue.origins import mark_published
from planlock.catalogue.sources import ZOU_DONNER
from planlock.catalogue.specs import CatalogueSection, ComparisonKind, ExactTestReference, Method
lazy from planlock.stats.comparisons import exact, mover
lazy from planlock.stats.survival import cox


@dataclass(frozen=True)
class Procedure:
    description: str
    """Follows "are tested"."""
    citation: str


PROCEDURES = {
    "all": Procedure(
        "as co-primaries: each at the full alpha, for one joint claim that needs them all",
        "Berger RL. Technometrics 1982;24:295–300.",
    ),
    "bonferroni": Procedure(
        "each at an equal fraction of alpha (Bonferroni)", "Dunn OJ. J Am Stat Assoc 1961;56:52–64."
    ),
    "holm": Procedure("by Holm’s step-down procedure", "Holm S. Scand J Stat 1979;6:65–70."),
    "hochberg": Procedure(
        "by Hochberg’s step-up procedure, which assumes that the tests are not negatively dependent",
        "Hochberg Y. Biometrika 1988;75:800–802.",
    ),
    "fixed_sequence": Procedure(
        "in that order, each at the full alpha, until one is not met",
        "Westfall PH, Krishen A. J Stat Plan Inference 2001;99:25–40.",
    ),
    "graph": Procedure(
        "by a graphical procedure, in which a met hypothesis passes its alpha on",
        "Bretz F, Maurer W, Brannath W, Posch M. Stat Med 2009;28:586–604.",
    ),
    "benjamini_hochberg": Procedure(
        "by the Benjamini–Hochberg procedure, which controls the false discovery rate: "
        "these tests are exploratory and support no claim",
        "Benjamini Y, Hochberg Y. J R Stat Soc B 1995;57:289–300.",
    ),
}


@dataclass(frozen=True)
class ExactTest:
    title: str
    function: ExactTestReference
    """Takes the statistics of the comparison and the side. Returns the p-value, or None if it is undefined."""
    comparison_kind: ComparisonKind
    families: tuple[str, ...]
    citation: str
    compared: str = "proportions"


EXACT_TESTS = {
    "mcnemar_exact": ExactTest(
        "McNemar’s exact test",
        lambda: exact.compute_mcnemar_p_value,
        "paired",
        ("proportion",),
        "McNemar Q. Psychometrika 1947;12:153–157.",
    ),
    "fisher_exact": ExactTest(
        "Fisher’s exact test",
        lambda: exact.compute_fisher_p_value,
        "unpaired",
        ("proportion", "predictive_value"),
        "Fisher RA. J R Stat Soc 1935;98:39–82.",
    ),
    "log_rank": ExactTest(
        "Mantel’s log-rank test",
        lambda: cox.compute_log_rank_p_value,
        "unpaired",
        ("hazard_ratio",),
        "Mantel N. Cancer Chemother Rep 1966;50:163–170.",
        compared="groups in a cause-specific `hazard_ratio`",
    ),
}

_INTERACTION_METHODS = (
    Method(
        "mover",
        "interval recovered from the two levels’ own limits (MOVER)",
        lambda: mover.build_mover_inference,
        None,
        comparison_kinds=("interaction",),
        clustered=True,
        supports_sampling_weights=True,
        citation=ZOU_DONNER,
        origin=mark_published(),
        is_conventional=True,
    ),
)

SECTION = CatalogueSection(methods=_INTERACTION_METHODS)
