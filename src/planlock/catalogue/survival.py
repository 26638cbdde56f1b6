"""The metrics and interval methods of time-to-event outcomes."""

import math
from dataclasses import replace
from functools import partial

from planlock.catalogue.origins import mark_own, mark_published
from planlock.catalogue.sources import ZOU_DONNER
from planlock.catalogue.specs import NON_NEGATIVE, UNBOUNDED, CatalogueSection, Method, Metric
lazy from planlock.stats.survival import concordance, cox, horizon, intervals

SURVIVAL_OUTCOME = "survival"

_THERNEAU = "Therneau TM, Grambsch PM. Modeling Survival Data: Extending the Cox Model. Springer; 2000."
_ROTHMAN = "Rothman KJ. J Chronic Dis 1978;31:557–560."

_CONCORDANCE, _PROPORTION, _BRIER = "censored_concordance", "censored_proportion", "censored_brier"
_RATIO, _SLOPE, _NET_BENEFIT, _RMST = "censored_ratio", "censored_slope", "censored_net_benefit", "rmst"
_COX, _FINE_GRAY = "hazard_ratio", "subdistribution_hazard_ratio"
_FAMILIES = (_CONCORDANCE, _PROPORTION, _BRIER, _RATIO, _SLOPE, _NET_BENEFIT, _RMST)

_define_metric = partial(Metric, outcome=SURVIVAL_OUTCOME, supports_sampling_weights=True, has_worst_case=False)
_define_at_horizon = partial(_define_metric, required_parameters=("horizon",))
_define_accuracy = partial(
    _define_at_horizon, input_kind="call", family=_PROPORTION, is_percentage=True, has_worst_case=True
)

_HAZARD_RATIO = _define_metric(
    "hazard_ratio",
    "hazard ratio",
    "the ratio of the two groups’ hazards of the event in a Cox model, with Efron’s method for tied times",
    None,
    input_kind="follow_up",
    family=_COX,
    better="lower",
    allows_reversal=True,
    bounds=NON_NEGATIVE,
    optional_parameters=frozendict({"horizon": None}),
    joint_fit=lambda: cox.HazardRatio,
    adjustment_keys=("adjust", "stratify"),
    citation=_THERNEAU,
)
HAZARD_RATIOS = {
    "cause_specific": replace(
        _HAZARD_RATIO,
        title="cause-specific hazard ratio",
        definition=f"{_HAZARD_RATIO.definition}, in which a competing event censors",
    ),
    "subdistribution": replace(
        _HAZARD_RATIO,
        title="subdistribution hazard ratio",
        definition="the ratio of the two groups’ subdistribution hazards of the event in a Fine–Gray model, with "
        "Efron’s method for tied times",
        family=_FINE_GRAY,
        joint_fit=lambda: cox.fit_subdistribution_model,
        citation="Fine JP, Gray RJ. J Am Stat Assoc 1999;94:496–509.",
    ),
}
"""The definitions of `hazard_ratio` with competing events, by the endpoint's `hazard`."""

_METRICS = (
    _define_metric(
        "harrell_c",
        "Harrell’s C",
        "the proportion of comparable pairs in which the row with the earlier event scores higher, with ties counted "
        "as one half",
        lambda: concordance.HarrellConcordance,
        input_kind="score",
        family=_CONCORDANCE,
        optional_parameters=frozendict({"horizon": None}),
        citation="Harrell FE, Califf RM, Pryor DB, Lee KL, Rosati RA. JAMA 1982;247:2543–2546.",
    ),
    _define_at_horizon(
        "uno_c",
        "Uno’s C",
        "the probability that the row with the earlier event, by the horizon, scores higher, with pairs weighted for "
        "censoring",
        lambda: concordance.UnoConcordance,
        input_kind="score",
        family=_CONCORDANCE,
        citation="Uno H, Cai T, Pencina MJ, D’Agostino RB, Wei LJ. Stat Med 2011;30:1105–1117.",
    ),
    _define_at_horizon(
        "auc",
        "area under the ROC curve",
        "the probability that a row with the event by the horizon scores higher than one without, weighted for "
        "censoring",
        lambda: horizon.DynamicAuc,
        input_kind="score",
        family=_CONCORDANCE,
        has_worst_case=True,
        citation="Blanche P, Dartigues JF, Jacqmin-Gadda H. Stat Med 2013;32:5381–5397.",
    ),
    _define_at_horizon(
        "brier",
        "Brier score",
        "the mean squared difference between the risk and the outcome at the horizon, weighted for censoring",
        lambda: horizon.build_brier_score,
        input_kind="probability",
        family=_BRIER,
        better="lower",
        has_worst_case=True,
        citation="Gerds TA, Schumacher M. Biom J 2006;48:1029–1040.",
    ),
    _define_at_horizon(
        "observed_expected",
        "observed-to-expected ratio",
        "the cumulative incidence at the horizon over the mean predicted risk",
        lambda: horizon.ObservedExpected,
        input_kind="probability",
        family=_RATIO,
        better=None,
        ideal=1.0,
        bounds=NON_NEGATIVE,
    ),
    _define_at_horizon(
        "calibration_slope",
        "calibration slope",
        "the slope of a logistic regression of the outcome at the horizon on the logit of the risk, weighted for "
        "censoring",
        lambda: horizon.CalibrationSlope,
        input_kind="probability",
        family=_SLOPE,
        better=None,
        ideal=1.0,
        bounds=UNBOUNDED,
    ),
    _define_accuracy(
        "sensitivity",
        "sensitivity",
        "the proportion of rows with the event by the horizon that have a positive result, weighted for censoring",
        lambda: horizon.build_sensitivity,
    ),
    _define_accuracy(
        "specificity",
        "specificity",
        "the proportion of rows without the event by the horizon that have a negative result, weighted for censoring",
        lambda: horizon.build_specificity,
    ),
    _define_accuracy(
        "ppv",
        "positive predictive value",
        "the proportion of positive results that have the event by the horizon, weighted for censoring",
        lambda: horizon.build_ppv,
    ),
    _define_accuracy(
        "npv",
        "negative predictive value",
        "the proportion of negative results that do not have the event by the horizon, weighted for censoring",
        lambda: horizon.build_npv,
    ),
    _define_metric(
        "net_benefit",
        "net benefit",
        "true positives per row, less false positives per row weighted by the odds of the risk threshold, from the "
        "cumulative incidence at the horizon among the rows at or above the threshold",
        lambda: horizon.NetBenefit,
        input_kind="probability",
        family=_NET_BENEFIT,
        bounds=(-math.inf, 1.0),
        required_parameters=("risk_threshold", "horizon"),
    ),
    _define_at_horizon(
        "band_risk",
        "observed risk",
        "the cumulative incidence at the horizon among the rows in a risk band",
        lambda: horizon.build_group_incidence,
        input_kind="follow_up",
        family=_PROPORTION,
        better=None,
        is_percentage=True,
    ),
    _define_at_horizon(
        "survival",
        "survival probability",
        "the Kaplan–Meier probability of having had no event of any kind by the horizon",
        lambda: horizon.build_survival,
        allows_reversal=True,
        input_kind="follow_up",
        family=_PROPORTION,
        is_percentage=True,
    ),
    _define_at_horizon(
        "cumulative_incidence",
        "cumulative incidence",
        "the Aalen–Johansen probability of the event by the horizon, which is one minus the Kaplan–Meier estimate if "
        "no event competes",
        lambda: horizon.build_cumulative_incidence,
        allows_reversal=True,
        input_kind="follow_up",
        family=_PROPORTION,
        better="lower",
        is_percentage=True,
    ),
    _define_at_horizon(
        "rmst",
        "restricted mean survival time",
        "the mean time without an event of any kind up to the horizon: the area under the Kaplan–Meier curve",
        lambda: horizon.build_rmst,
        allows_reversal=True,
        input_kind="follow_up",
        family=_RMST,
        bounds=NON_NEGATIVE,
    ),
    _HAZARD_RATIO,
)

_SEPARATE_CLUSTERS = (
    "If two groups share no cluster, as in a cluster-randomised trial, planlock corrects the variance as CR2 corrects "
    "a difference of means: a cluster’s term is divided by one minus its fraction of the group’s rows, and t has Bell "
    "and McCaffrey’s degrees of freedom."
)
_VARIANCE = (
    "SE² is the sum over K independent units of L², where L is the derivative of the estimate by the unit’s weight, "
    "with the censoring weights re-estimated. For clusters it is multiplied by K / (K − 1), and t(K − 1) replaces z."
)
_JACKKNIFE = "the infinitesimal-jackknife variance"

_define_method = partial(Method, clustered=True, supports_sampling_weights=True)
_define_t = partial(
    _define_method,
    "ipcw_t",
    f"t interval on {_JACKKNIFE}, with Satterthwaite’s degrees of freedom",
    origin=mark_own(
        f"The estimate, or the log of a ratio, ± t × SE. {_VARIANCE} The degrees of freedom are "
        "2 (ΣL²)² / (ΣL⁴ − (ΣL²)² / K), and at most K − 1. "
        f"{_SEPARATE_CLUSTERS}"
    ),
)
_define_wald = partial(
    _define_method,
    "ipcw_wald",
    f"Wald interval on {_JACKKNIFE}",
    families=_FAMILIES,
    origin=mark_published("R survival::concordance or survfit, or riskRegression::Score up to √(n/(n − 1))"),
    is_conventional=True,
)
_define_logit = partial(_define_method, "ipcw_logit", f"logit interval on {_JACKKNIFE}")
_define_joint = partial(
    _define_method, comparison_kinds=("unpaired",), scales=("ratio",), citation=_THERNEAU, is_conventional=True
)
_CONTRASTS = ("paired", "unpaired")

_METHODS = (
    _define_method(
        "ipcw_capped_logit",
        f"logit interval on {_JACKKNIFE}, widened to allow for failures that the sample lacks",
        lambda: intervals.infer_capped_logit,
        (_CONCORDANCE,),
        origin=mark_published(
            "R riskRegression::Score or survival::concordance for the standard error",
            "The limits are logit(A) ± z × SE / (A (1 − A)). The lower limit is at most A × α^(1/n), and the upper "
            "limit mirrors it, where n is Kish’s effective number of events or, for an AUC, of controls if "
            "that is lower.",
        ),
    ),
    _define_method(
        "rothman",
        "Wilson score interval at the effective sample size (Rothman’s interval)",
        lambda: intervals.infer_rothman,
        (_PROPORTION,),
        citation=_ROTHMAN,
        origin=mark_published(
            "R km.ci::km.ci for a Kaplan–Meier estimate",
            "The sample size is p (1 − p) / SE². At p = 0 or 1 it is Kish’s effective size of the censoring weights.",
        ),
    ),
    _define_logit(
        lambda: intervals.infer_logit_wald,
        (_CONCORDANCE, _BRIER),
        origin=mark_published("R riskRegression::Score or survival::concordance for the standard error"),
    ),
    _define_logit(
        lambda: intervals.infer_rmst_logit,
        (_RMST,),
        origin=mark_own(f"With p the estimate over the horizon, logit(p) ± z × SE(p) / (p (1 − p)). {_VARIANCE}"),
    ),
    _define_method(
        "ipcw_log",
        f"Wald interval for the logarithm, on {_JACKKNIFE}",
        lambda: intervals.infer_log_wald,
        (_RATIO,),
        origin=mark_published(),
        is_conventional=True,
    ),
    _define_t(lambda: intervals.infer_t, (_SLOPE,)),
    _define_wald(lambda: intervals.infer_wald),
    _define_method(
        "rothman_mover",
        "interval recovered from each group’s Rothman limits (MOVER)",
        lambda: intervals.infer_rothman_mover,
        (_PROPORTION,),
        ("unpaired",),
        citation=f"{ZOU_DONNER} {_ROTHMAN}",
        origin=mark_published(),
    ),
    # The next two entries make `ipcw_t` the default where the Wald interval is too liberal.
    _define_t(lambda: intervals.infer_t_contrast, (_PROPORTION, _SLOPE), _CONTRASTS),
    _define_t(lambda: intervals.infer_t_contrast, _FAMILIES, _CONTRASTS, independent=False),
    _define_wald(lambda: intervals.infer_wald_contrast, comparison_kinds=_CONTRASTS),
    _define_t(lambda: intervals.infer_t_contrast, _FAMILIES, _CONTRASTS),
    _define_joint(
        "cox_wald",
        "Wald interval for the log hazard ratio",
        lambda: intervals.infer_cox_wald,
        (_COX,),
        clustered=False,
        supports_sampling_weights=False,
        origin=mark_published("R survival::coxph"),
    ),
    _define_joint(
        "cox_robust",
        "Wald interval for the log hazard ratio, on the sandwich variance",
        lambda: intervals.infer_log_wald,
        (_COX, _FINE_GRAY),
        origin=mark_published(
            "R survival::coxph or cmprsk::crr",
            f"For K clusters the variance is multiplied by K / (K − 1), and t(K − 1) replaces z. {_SEPARATE_CLUSTERS}",
        ),
    ),
)

SECTION = CatalogueSection(metrics=_METRICS, methods=_METHODS)
