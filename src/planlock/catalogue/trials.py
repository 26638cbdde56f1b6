"""Metrics and interval methods for comparisons of trial arms."""

from dataclasses import replace
from functools import partial

from planlock.catalogue.origins import mark_own, mark_published
from planlock.catalogue.sources import MIETTINEN_NURMINEN
from planlock.catalogue.specs import (
    NON_NEGATIVE,
    PROPORTION_FAMILIES,
    UNBOUNDED,
    CatalogueSection,
    InferenceReference,
    JointFitReference,
    Method,
    Metric,
)
lazy from planlock.stats.metrics import values
lazy from planlock.stats.trials import intervals, location_shift, mantel_haenszel, odds_ratio, rates, standardisation

RATE, LOCATION_SHIFT = "rate", "location_shift"
"""Each is the name of a metric and of its family."""
ADJUSTED_PROPORTION, ADJUSTED_MEAN = "adjusted_proportion", "adjusted_mean"
STRATIFIED_PROPORTION = "stratified_proportion"

_BELL_MCCAFFREY = "Bell RM, McCaffrey DF. Surv Methodol 2002;28:169–181."
_MANCL_DEROUEN = "Mancl LA, DeRouen TA. Biometrics 2001;57:126–134."
_LIU_XI = "Liu J, Xi D. arXiv:2308.15688."
_HODGES_LEHMANN = "Hodges JL, Lehmann EL. Ann Math Stat 1963;34:598–611."

_METRICS = (
    Metric(
        RATE,
        "rate",
        "the total number of events divided by the total exposure",
        lambda: rates.Rate,
        input_kind="measure",
        family=RATE,
        better=None,
        bounds=NON_NEGATIVE,
        has_worst_case=False,
        joint_fit=lambda: standardisation.fit_rates,
        adjustment_keys=("adjust",),
    ),
    Metric(
        LOCATION_SHIFT,
        "location shift",
        "the median of all differences between a value in the test arm and a value in the control arm (the "
        "Hodges–Lehmann estimate), which is not the difference of the arms’ medians that are shown beside it",
        lambda: values.Median,
        input_kind="measure",
        family="median",
        better=None,
        bounds=UNBOUNDED,
        has_worst_case=False,
        joint_fit=lambda: location_shift.LocationShift.from_samples,
        comparison_family=LOCATION_SHIFT,
        assumes_sd=True,
        aliases=("hodges_lehmann",),
        citation=_HODGES_LEHMANN,
    ),
)

# By family, and by whether separation gives the unadjusted comparison.
_ADJUSTED_FITS: dict[tuple[str, bool], JointFitReference] = {
    ("proportion", True): lambda: standardisation.fit_adjusted_proportion,
    ("proportion", False): lambda: partial(standardisation.fit_adjusted_proportion, allows_unadjusted=False),
    (RATE, True): lambda: standardisation.fit_rates,
    (RATE, False): lambda: partial(standardisation.fit_rates, allows_unadjusted=False),
    **dict.fromkeys([("mean", True), ("mean", False)], lambda: standardisation.fit_adjusted_mean),
}
_ADJUSTED_FAMILIES = frozendict(proportion=ADJUSTED_PROPORTION, mean=ADJUSTED_MEAN)
_STRATIFIED_FITS: dict[str, JointFitReference] = {"proportion": lambda: mantel_haenszel.MantelHaenszel.from_samples}


def to_adjusted_metric(metric: Metric, *, allows_unadjusted: bool) -> Metric:
    """Return `metric` compared by standardisation, or unchanged if it has no working model here."""
    joint_fit = _ADJUSTED_FITS.get((metric.family, allows_unadjusted))
    if not (joint_fit and "adjust" in metric.adjustment_keys):
        return metric
    return replace(metric, joint_fit=joint_fit, comparison_family=_ADJUSTED_FAMILIES.get(metric.family))


def to_stratified_metric(metric: Metric) -> Metric:
    """Return `metric` compared by Mantel-Haenszel, or unchanged if it is not a proportion of events."""
    joint_fit = _STRATIFIED_FITS.get(metric.family)
    if not (joint_fit and "stratify" in metric.adjustment_keys):
        return metric
    return replace(metric, joint_fit=joint_fit, comparison_family=STRATIFIED_PROPORTION)


_unpaired = partial(Method, comparison_kinds=("unpaired",), scales=("difference", "ratio", "odds_ratio"))
_REGRESSION_FAMILIES = (ADJUSTED_PROPORTION, ADJUSTED_MEAN, RATE)
_STANDARDISED_ORIGIN = mark_published(
    "R clubSandwich::coef_test",
    "A logistic or Poisson model enters it as its last least-squares step, with the rows scaled by the root of their "
    "weights. The variance of the working model’s coefficients is carried to the standardised means by the "
    "delta method. The variance of the mean difference between each unit’s two predictions is added; it is zero "
    "for a difference of means and for a ratio of rates. With clusters, that term is planlock’s extension. A ratio "
    "is analysed on the log scale.",
)


def _define_corrected_methods(
    digit: int, unadjusted: InferenceReference, adjusted: InferenceReference, citation: str
) -> tuple[Method, ...]:
    """Return the entries of HC2 and CR2, or of HC3 and CR3."""
    title = "t interval on the {} with Satterthwaite’s degrees of freedom"
    cluster_robust = partial(
        _unpaired, f"cr{digit}", title.format(f"CR{digit} cluster-robust variance"), independent=False, clustered=True
    )
    regression = {"citation": f"{citation} {_LIU_XI}", "origin": _STANDARDISED_ORIGIN}
    robust = partial(_unpaired, f"hc{digit}", title.format(f"HC{digit} robust variance"))
    return (
        robust(adjusted, _REGRESSION_FAMILIES, **regression),
        cluster_robust(adjusted, _REGRESSION_FAMILIES, **regression),
        cluster_robust(
            unadjusted,
            (*PROPORTION_FAMILIES, "mean"),
            citation=citation,
            origin=mark_published("R clubSandwich::coef_test"),
        ),
    )


_METHODS = (
    *_define_corrected_methods(2, lambda: intervals.infer_unadjusted_cr2, lambda: intervals.infer_cr2, _BELL_MCCAFFREY),
    *_define_corrected_methods(3, lambda: intervals.infer_unadjusted_cr3, lambda: intervals.infer_cr3, _MANCL_DEROUEN),
    _unpaired(
        "ye",
        "Wald interval on Ye’s robust variance",
        lambda: intervals.infer_ye,
        (ADJUSTED_PROPORTION,),
        citation="Ye T, Bannick M, Yi Y, Shao J. Stat Theory Relat Fields 2023;7:159–163.",
        origin=mark_published("R beeca::get_marginal_effect"),
        is_conventional=True,
    ),
    _unpaired(
        "t",
        "t interval of ordinary least squares",
        lambda: intervals.infer_least_squares,
        (ADJUSTED_MEAN,),
        scales=("difference",),
        origin=mark_published("R stats::lm"),
        is_conventional=True,
    ),
    _unpaired(
        "hc0",
        "Wald interval on the uncorrected sandwich variance",
        lambda: intervals.infer_sandwich,
        (RATE,),
        scales=("difference", "ratio"),
        origin=mark_published("R sandwich::vcovHC"),
        is_conventional=True,
    ),
    Method(
        "log_t",
        "t interval for the log rate on the bias-reduced robust variance",
        lambda: rates.infer_rate,
        (RATE,),
        clustered=True,
        citation=_BELL_MCCAFFREY,
        origin=mark_published("R clubSandwich::coef_test"),
        is_conventional=True,
    ),
    _unpaired(
        "miettinen_nurminen",
        "Miettinen–Nurminen score interval",
        lambda: odds_ratio.infer_score,
        PROPORTION_FAMILIES,
        scales=("odds_ratio",),
        citation=MIETTINEN_NURMINEN,
        origin=mark_published("R PropCIs::orscoreci"),
    ),
    _unpaired(
        "woolf",
        "Wald interval for the log of the odds ratio",
        lambda: odds_ratio.infer_woolf,
        PROPORTION_FAMILIES,
        scales=("odds_ratio",),
        citation="Woolf B. Ann Hum Genet 1955;19:251–253.",
        origin=mark_published("R metafor::escalc"),
        is_conventional=True,
    ),
    _unpaired(
        "mantel_haenszel",
        "Wald interval on the Mantel–Haenszel variance (Sato’s for a difference, Greenland and Robins’ for a ratio, "
        "and Robins, Breslow and Greenland’s for an odds ratio)",
        lambda: mantel_haenszel.infer_wald,
        (STRATIFIED_PROPORTION,),
        citation="Sato T. Biometrics 1989;45:1323–1324. Greenland S, Robins JM. Biometrics 1985;41:55–68. "
        "Robins J, Breslow N, Greenland S. Biometrics 1986;42:311–323.",
        origin=mark_published("R metafor::rma.mh"),
        is_conventional=True,
    ),
    _unpaired(
        "robust_moses",
        "Moses interval, widened for unequal spread or clustering (planlock’s adaptation of Brunner and Munzel’s test)",
        lambda: location_shift.infer_robust_moses,
        (LOCATION_SHIFT,),
        scales=("difference",),
        clustered=True,
        citation="Brunner E, Munzel U. Biom J 2000;42:17–25.",
        origin=mark_own(
            "The limits are the k-th smallest and k-th largest of the mn differences, with k = ⌊mn/2 − ts⌋. Here s is "
            "the larger of √(mn(m + n + 1)/12) and mn times the standard error of the Mann–Whitney probability, from "
            "the placements after subtracting the estimate, summed within any clusters. The quantile t has Welch’s "
            "degrees of freedom."
        ),
    ),
    _unpaired(
        "moses",
        "Moses interval",
        lambda: location_shift.infer_moses,
        (LOCATION_SHIFT,),
        scales=("difference",),
        citation=_HODGES_LEHMANN,
        origin=mark_published(),
        is_conventional=True,
    ),
)

SECTION = CatalogueSection(metrics=_METRICS, methods=_METHODS)
