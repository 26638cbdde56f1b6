"""The metrics that take sampling weights, and their design-based interval methods."""

from dataclasses import replace
from functools import partial

from planlock.catalogue.formulas import MONOTONE_LIMIT
from planlock.catalogue.guards import (
    DEFAULT_CLUSTER_FACTOR,
    MAX_SPREAD_FACTOR,
    THRESHOLD_SIZE_FACTOR,
    FailureFloor,
    Guard,
    GuardTable,
)
from planlock.catalogue.origins import mark_own, mark_published
from planlock.catalogue.sources import KORN_GRAUBARD, format_adaptation
from planlock.catalogue.specs import (
    PROPORTION_FAMILIES,
    CatalogueSection,
    ComparisonKind,
    InferenceReference,
    Method,
    Metric,
)
lazy from planlock.stats.intervals import compared_survey, curve_point_survey, guarded_survey, monotone_survey, weighted
lazy from planlock.stats.metrics import weighted as weighted_metrics

LUMLEY = "Lumley T. J Stat Softw 2004;9(8):1–19."
FAY_FEUER = "Fay MP, Feuer EJ. Stat Med 1997;16:791–801."

# By the scale on which the t interval is computed.
_LOGIT_FAMILIES = (
    "predictive_value_at_prevalence",
    "balanced_accuracy",
    "f1",
    "auc",
    "average_precision",
    "curve_point",
)
_LOG_FAMILIES = ("likelihood_ratio", "observed_expected", "rmse")
_IDENTITY_FAMILIES = (
    "mcc",
    "kappa",
    "partial_auc",
    "mean",
    "calibration_slope",
    "calibration_intercept",
    "standardised_net_benefit",
    "net_benefit_at_prevalence",
)
_RESULT_FAMILIES = (
    *PROPORTION_FAMILIES,
    "predictive_value_at_prevalence",
    "balanced_accuracy",
    "f1",
    "mcc",
    "kappa",
    "likelihood_ratio",
)
_FAMILIES = (*PROPORTION_FAMILIES, *_LOGIT_FAMILIES, *_LOG_FAMILIES, *_IDENTITY_FAMILIES)


def enable_sampling_weights(metrics: tuple[Metric, ...]) -> tuple[Metric, ...]:
    """Return `metrics`, with sampling weights enabled for those whose family has design-based methods."""
    return tuple(_enable_for_metric(metric) if metric.family in _FAMILIES else metric for metric in metrics)


def _enable_for_metric(metric: Metric) -> Metric:
    return replace(
        metric,
        supports_sampling_weights=True,
        weighted_by=lambda: partial(weighted_metrics.build_weighted_statistic, metric),
    )


_ADVERSE_INFLUENCE = (
    "For each limit, m is the largest adverse influence value of an observation or cluster. r is the largest adverse "
    "mean influence, within a stratum, class and result, of an observation with its binary reference or one binary "
    "result reversed, and R is the same for a cluster. Over the clusters’ weights W and adverse influence values z, "
    "h = max(W) √(Σ (z² / W) / Σ W). The added influence g is adverse, of size e q + b h, where "
    "q = max(m / 5, r, min(R, am, 8r)), or m if nothing is binary. With the estimate θ, its design-based variance V, "
    "and s = 1 / (1 + c |g| / d), where d is the distance from θ to the bound of the scale, the estimate becomes "
    "θ + c s g and the variance s² V + c s⁴ g²."
)
_BETA_QUANTILE = (
    "The limit is a quantile of the beta distribution with this mean and variance, at the normal tail probability of "
    "the t quantile on the design’s degrees of freedom."
)
_T_INTERVAL = "The t interval uses the changed estimate and variance."
_DISCORDANCE = (
    "A null value at the distance δ from equality, on the adverse side, must also be rejected by a z test with "
    "the variance k δ, where k = (Σ z² + c g²) / (Σ |z| + c |g|) over the observations with an adverse "
    "influence z and, for two models, discordant results."
)
_TIED_SCORES = (
    "If tied scores give the ROC curve a large step near the target, the interval also covers {}. A class’s effective "
    "size is the variance of its midranks over the design-based variance of their mean, and at most (Σ w)² / Σ w². "
    f"The effective size of the class that sets the threshold is multiplied by {THRESHOLD_SIZE_FACTOR}."
)
_THRESHOLD_PAIRS = (
    "Newcombe’s MOVER limits (of logarithms for a ratio) at each pair of adverse thresholds, with the quantile "
    "√(t² − u₁² − u₂²) and the correlation at the selected thresholds, reduced in proportion to the largest "
    "that the pair’s two proportions allow. u₁ and u₂ are Wilson’s statistics against a threshold’s being the last "
    "that meets the target"
)
_FLOOR = (
    "Where u is given, a null value must also be rejected by a z test with the variance k₁ δ₁, where δ₁ is its adverse "
    "distance from the less favourable of equality and the estimate. For binary results, k₁ = u q. Otherwise "
    f"k₁ = (max(u q₁, p q₁ − L₁ / 5) + min(v h₁, {MAX_SPREAD_FACTOR}h)) min(1, f q₁ / L₂). Here q₁ and h₁ belong to "
    f"the unfavourable limit of the side that the claim favours, at a = {DEFAULT_CLUSTER_FACTOR}. L₁ and L₂ are that "
    "side’s and the other’s distances from the best possible value. For a ratio, the maximum and v h₁ are multiplied "
    "by its absolute derivative by the favoured side."
)
_CONTRAST_TITLE = "t interval for a difference or a log ratio"
_define_weighted = partial(Method, clustered=True, supports_sampling_weights=True, needs_sampling_weights=True)


def _define_guarded(
    name: str,
    title: str,
    formula: str,
    function: InferenceReference,
    families: tuple[str, ...],
    guard: Guard,
    **guards_by_metric_name: Guard,
) -> Method:
    """Define the method whose `function` takes `guard`, or that of its metric in `guards_by_metric_name`."""
    guards = GuardTable(guard, frozendict(guards_by_metric_name))
    return _define_weighted(
        name,
        f"design-based {title}, with an adverse observation added",
        lambda: partial(guarded_survey.infer_with_guard, function(), guards),
        families,
        citation=format_adaptation(LUMLEY, FAY_FEUER),
        origin=mark_own(f"{_ADVERSE_INFLUENCE} {guards} {formula}"),
    )


_define_beta = partial(_define_guarded, "guarded_survey_beta")
_define_guarded_t = partial(_define_guarded, "guarded_survey_t")
_define_t = partial(
    _define_weighted, "survey_t", citation=LUMLEY, origin=mark_published("R survey::svycontrast"), is_conventional=True
)
_T_CONTRAST = _define_t(f"design-based {_CONTRAST_TITLE}", lambda: weighted.infer_contrast_t, _FAMILIES)

# The constants were chosen on the selection grids of the simulation groups `weights` and `weighted_comparisons`.
# Sensitivity and specificity exchange roles if the other class has the larger weights, so they share each guard.
_PROPORTION_GUARD = Guard(1)
_AGREEMENT_GUARD = Guard(0.9)
_AREA_GUARD = Guard(1.3, 2.25)
_MEAN_GUARD = Guard(0.375, spread_factor=1)
_PAIRED_RESULT_GUARD = Guard(0.5, 1)
_PAIRED_NET_BENEFIT_GUARD = Guard(0.45, 1, floor=FailureFloor(0.9))
_LEVEL_GUARD = Guard(1.25, spread_factor=0.25, is_net=True)
_LEVEL_MEAN_GUARD = Guard(1, spread_factor=1, is_net=True)
_define_spread_guard = partial(Guard, spread_factor=1, extreme_factor=0.1)

# The first entry of a name applies.
_FOR_ONE_ESTIMATE = (
    _define_beta(
        "beta interval for average precision",
        f"{_BETA_QUANTILE} {MONOTONE_LIMIT}",
        lambda: monotone_survey.infer_beta,
        ("average_precision",),
        _AREA_GUARD,
    ),
    _define_beta(
        "beta interval for a point of the ROC curve",
        f"{_BETA_QUANTILE} {_TIED_SCORES.format('the limits of `profile_score`')} {MONOTONE_LIMIT}",
        lambda: curve_point_survey.infer_beta,
        ("curve_point",),
        Guard(2),
    ),
    _define_beta(
        "beta interval for a partial AUC",
        f"{_BETA_QUANTILE} Its range is that of the partial area. {MONOTONE_LIMIT}",
        lambda: monotone_survey.infer_beta,
        ("partial_auc",),
        _AREA_GUARD,
    ),
    _define_beta(
        "beta interval for kappa or the MCC",
        f"{_BETA_QUANTILE} Its range is −1 to 1.",
        lambda: guarded_survey.infer_signed_beta,
        ("kappa", "mcc"),
        _AGREEMENT_GUARD,
    ),
    _define_beta(
        "beta interval for a predictive value at a stated prevalence",
        _BETA_QUANTILE,
        lambda: guarded_survey.infer_beta,
        ("predictive_value_at_prevalence",),
        _PROPORTION_GUARD,
        ppv=Guard(1, 1),
    ),
    _define_beta(
        "beta interval",
        _BETA_QUANTILE,
        lambda: guarded_survey.infer_beta,
        (*PROPORTION_FAMILIES, *_LOGIT_FAMILIES),
        _PROPORTION_GUARD,
        f1=_AGREEMENT_GUARD,
    ),
    replace(
        _define_beta(
            "beta interval for a bounded mean",
            _BETA_QUANTILE,
            lambda: guarded_survey.infer_beta,
            ("mean",),
            Guard(0.46, spread_factor=1),
            brier=Guard(1),
        ),
        needs_bounds=True,
    ),
    _define_guarded_t(
        "t interval for the log of a likelihood ratio",
        _T_INTERVAL,
        lambda: guarded_survey.infer_log_t,
        ("likelihood_ratio",),
        Guard(1, 1),
        lr_negative=Guard(0.85, 1),
    ),
    _define_guarded_t(
        "t interval on the log scale",
        _T_INTERVAL,
        lambda: guarded_survey.infer_log_t,
        ("observed_expected", "rmse"),
        _MEAN_GUARD,
        observed_expected=Guard(0.55, spread_factor=1),
    ),
    _define_guarded_t(
        "t interval for a net benefit",
        _T_INTERVAL,
        lambda: guarded_survey.infer_t,
        ("standardised_net_benefit", "net_benefit_at_prevalence"),
        Guard(0.9, 1),
        standardised_net_benefit=Guard(0.65, 1.75, spread_factor=1),
    ),
    _define_guarded_t(
        "t interval",
        _T_INTERVAL,
        lambda: guarded_survey.infer_t,
        ("mean", "calibration_slope", "calibration_intercept"),
        _MEAN_GUARD,
        brier=Guard(1),
        log_loss=Guard(1),
        net_benefit=Guard(0.65, 0, spread_factor=1),
        calibration_slope=Guard(0.3, spread_factor=1),
    ),
    _define_weighted(
        "korn_graubard",
        "Korn–Graubard interval for a weighted proportion",
        lambda: weighted.infer_korn_graubard,
        PROPORTION_FAMILIES,
        citation=KORN_GRAUBARD,
        origin=mark_published("R survey::svyciprop"),
        is_conventional=True,
    ),
    _define_t(
        "design-based t interval on the logit scale",
        lambda: weighted.infer_logit_t,
        (*PROPORTION_FAMILIES, *_LOGIT_FAMILIES),
    ),
    _define_t("design-based t interval on the log scale", lambda: weighted.infer_log_t, _LOG_FAMILIES),
    _define_t("design-based t interval", lambda: weighted.infer_t, _IDENTITY_FAMILIES),
)


def _define_comparisons(kind: ComparisonKind) -> list[Method]:
    """Define the guarded comparisons of `kind`, and then the published one."""

    def define_method(
        title: str,
        formula: str,
        families: tuple[str, ...],
        paired_guard: Guard,
        level_guard: Guard = _LEVEL_GUARD,
        function: InferenceReference = lambda: compared_survey.infer_contrast,
        **paired_guards: Guard,
    ) -> Method:
        guard, guards = paired_guard, paired_guards
        if kind == "unpaired":
            guard = replace(level_guard, floor=paired_guard.floor)
            guards = {name: replace(level_guard, floor=other.floor) for name, other in guards.items() if other.floor}
        return _define_guarded_t(title, f"{_T_INTERVAL} {formula}".strip(), function, families, guard, **guards)

    net_benefits = define_method(
        "t interval for compared net benefits",
        f"{_DISCORDANCE} {_FLOOR}",
        ("standardised_net_benefit", "net_benefit_at_prevalence"),
        _PAIRED_NET_BENEFIT_GUARD,
    )
    methods = (
        replace(net_benefits, scales=("difference",)),
        define_method("t interval for compared results", _DISCORDANCE, _RESULT_FAMILIES, _PAIRED_RESULT_GUARD),
        define_method(
            "t interval for compared areas",
            _FLOOR,
            ("auc", "partial_auc", "average_precision"),
            Guard(2.25, floor=FailureFloor(0.4, 0.5, 2.5, 0.85)),
            partial_auc=Guard(1.25, spread_factor=0.25, floor=FailureFloor(0.7, 0.5, 1.4, 0.85)),
            average_precision=Guard(1.2, spread_factor=1, floor=FailureFloor(0.35, 0.5, 4, 0.85)),
        ),
        define_method(
            "t interval for two points of ROC curves",
            f"{_FLOOR} {_TIED_SCORES.format(_THRESHOLD_PAIRS)}",
            ("curve_point",),
            Guard(2.25, floor=FailureFloor(0.8, 0.5, perfect_factor=1.05)),
            function=lambda: curve_point_survey.infer_contrast,
        ),
        define_method(
            _CONTRAST_TITLE,
            f"{_FLOOR} For `net_benefit`: {_DISCORDANCE}",
            ("mean",),
            _MEAN_GUARD,
            _LEVEL_MEAN_GUARD,
            net_benefit=_PAIRED_NET_BENEFIT_GUARD,
            brier=_define_spread_guard(1, extreme_factor=0.25, floor=FailureFloor(0.43, 1.5, 4)),
            log_loss=_define_spread_guard(1.6, floor=FailureFloor(0.25, 0.75, 8)),
        ),
        define_method(
            _CONTRAST_TITLE,
            "",
            _FAMILIES,
            _MEAN_GUARD,
            _LEVEL_MEAN_GUARD,
            calibration_slope=_define_spread_guard(2.25),
            observed_expected=Guard(1.75, spread_factor=0.75, extreme_factor=0.55),
        ),
        _T_CONTRAST,
    )
    return [replace(method, comparison_kinds=(kind,)) for method in methods]


_FOR_PAIRS = (
    replace(_T_CONTRAST, families=("auc",), clustered=False, comparison_kinds=("paired",)),
    *_define_comparisons("paired"),
)
# A weighted plan has no arms, so two sets of rows are compared only as a difference between subgroup levels.
_BETWEEN_LEVELS = tuple(replace(method, scales=("difference",)) for method in _define_comparisons("unpaired"))

SECTION = CatalogueSection(methods=(*_FOR_ONE_ESTIMATE, *_FOR_PAIRS, *_BETWEEN_LEVELS))
