"""Comparisons of trial arms: adjusted, stratified and cluster-randomised effects, odds ratios, rates and shifts."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import betaincinv, expit, logit, ndtr

from planlock.catalogue.metrics import METRICS
from planlock.catalogue.trials import to_adjusted_metric, to_stratified_metric
from planlock.stats.infer import Estimand, EstimationResult
from planlock.stats.scales import compute_contrast
from planlock.stats.statistic import Sample
from planlock.stats.trials.shared_clusters import compute_jackknife_homogeneity_test
from simulations.harness import ALPHA, Cell, Group, Key, Target, Trial, evaluate_targets

SCALES = ("difference", "ratio", "odds_ratio")
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(60)
ADJUSTED = {name: to_adjusted_metric(METRICS[name], allows_unadjusted=True) for name in ("proportion", "mean", "rate")}
STRATIFIED = to_stratified_metric(METRICS["proportion"])


def build_target(metric, truth, scale, label, textbook, candidates=(), default=""):
    """Return a target whose methods are those of the comparison's own family."""
    metric = METRICS[metric] if isinstance(metric, str) else metric
    metric = replace(metric, family=metric.comparison_family or metric.family)
    label = f"{label}, {scale.replace('_', ' ')}"
    return Target(metric, float(truth), textbook, candidates, scale=scale, label=label, default=default)


def evaluate_arms(targets, outcome, is_test, cluster=None, **columns):
    unit = np.arange(len(outcome)) if cluster is None else cluster
    rows = Sample(truth=outcome, output=outcome, unit=unit, columns=frozendict(columns))
    samples = rows.subset(is_test), rows.subset(~is_test)
    pairs = [(target, samples) for target in targets]
    return evaluate_targets(pairs, clustered=cluster is not None, comparison_kind="unpaired")


def assign_arms(sizes):
    return np.arange(sum(sizes)) < sizes[0]


def run_adjusted_proportion(sizes, intercept, effect, covariate_count, rng):
    """The working model omits a quadratic term and an interaction with the arm. Only one covariate is prognostic."""

    def compute_risk(is_test, score):
        return expit(intercept + score + 0.25 * (score**2 - 1) + is_test * effect * (1 + 0.5 * score))

    is_test, covariates = assign_arms(sizes), rng.normal(size=(sum(sizes), covariate_count))
    risks = [np.average(compute_risk(arm, _NODES), weights=_WEIGHTS) for arm in (1, 0)]
    outcome = rng.random(len(is_test)) < compute_risk(is_test, covariates[:, 0])
    targets = [
        build_target(
            ADJUSTED["proportion"], compute_contrast(risks, scale), scale, "adjusted proportion", "ye", ("hc3",)
        )
        for scale in SCALES[:2]
    ]
    return evaluate_arms(targets, outcome, is_test, covariates=covariates)


def run_ancova(sizes, sd_ratio, gamma_shape, rng):
    is_test, covariates = assign_arms(sizes), rng.normal(size=(sum(sizes), 2))
    errors = (rng.gamma(gamma_shape, size=len(is_test)) - gamma_shape) / gamma_shape**0.5
    outcome = is_test + covariates[:, 0] * (1 + 0.4 * is_test) + errors * np.where(is_test, sd_ratio, 1)
    target = build_target(ADJUSTED["mean"], 1, "difference", "ANCOVA", "t", ("hc3",))
    return evaluate_arms([target], outcome, is_test, covariates=covariates)


def run_odds_ratio(sizes, control_risk, odds_ratio, rng):
    is_test = assign_arms(sizes)
    outcome = rng.random(len(is_test)) < expit(logit(control_risk) + is_test * np.log(odds_ratio))
    return evaluate_arms(
        [build_target("proportion", odds_ratio, "odds_ratio", "proportion", "woolf")], outcome, is_test
    )


def run_stratified(sizes, stratum_count, risk_range, scale, effect, rng):
    is_test, stratum = assign_arms(sizes), rng.integers(stratum_count, size=sum(sizes))
    risk = np.linspace(*risk_range, stratum_count)[stratum]
    test_risk = {"difference": risk + effect, "ratio": risk * effect, "odds_ratio": expit(logit(risk) + np.log(effect))}
    outcome = rng.random(len(is_test)) < np.where(is_test, test_risk[scale], risk)
    target = build_target(STRATIFIED, effect, scale, "Mantel-Haenszel", "mantel_haenszel")
    return evaluate_arms([target], outcome, is_test, stratum=stratum)


def run_rate(sizes, control_rate, dispersion, is_adjusted, rng):
    is_test, score = assign_arms(sizes), rng.normal(size=(sum(sizes), 1))
    exposure = rng.uniform(0.2, 1.8, len(is_test))
    frailty = rng.gamma(1 / dispersion, dispersion, len(is_test)) * np.exp(0.4 * score[:, 0] * is_adjusted)
    outcome = rng.poisson(control_rate * np.where(is_test, 0.75, 1) * exposure * frailty).astype(float)
    target = build_target("rate", 0.75, "ratio", "adjusted rate" if is_adjusted else "rate", "hc0", ("hc3",))
    return evaluate_arms([target], outcome, is_test, exposure=exposure, covariates=score[:, : int(is_adjusted)])


def run_shift(sizes, shape, sd_ratio, rng):
    """The true shift is 1: the arms have one shape, or are both symmetric."""
    is_test, row_count = assign_arms(sizes), sum(sizes)
    errors = rng.lognormal(size=row_count) if shape == "lognormal" else rng.standard_t(4, row_count)
    outcome = is_test + errors * np.where(is_test, sd_ratio, 1)
    return evaluate_arms([build_target("location_shift", 1, "difference", "location shift", "moses")], outcome, is_test)


def draw_clusters(counts, mean_size, size_cv, rng):
    """Return each row's cluster and whether it is in the test arm. Sizes follow a gamma distribution."""
    sizes = np.ceil(rng.gamma(size_cv**-2, mean_size * size_cv**2, sum(counts))).astype(int)
    cluster = np.repeat(np.arange(sum(counts)), sizes)
    return cluster, cluster < counts[0]


def run_cluster_proportion(counts, mean_size, size_cv, risks, icc, scale, is_adjusted, rng):
    """Cluster risks are beta distributed. The covariate is a noisy measure of a cluster's quantile in its arm."""
    cluster, is_test = draw_clusters(counts, mean_size, size_cv, rng)
    means, concentration, scores = np.repeat(risks, counts), 1 / icc - 1, rng.normal(size=sum(counts))
    cluster_risks = betaincinv(means * concentration, (1 - means) * concentration, ndtr(scores))
    outcome = rng.random(len(cluster)) < cluster_risks[cluster]
    metric, label = (ADJUSTED["proportion"], "adjusted proportion") if is_adjusted else ("proportion", "proportion")
    target = build_target(metric, compute_contrast(risks, scale), scale, f"clusters, {label}", "cr2", ("cr3",), "cr2")
    covariates = (scores + rng.normal(size=sum(counts)))[cluster, None]
    return evaluate_arms([target], outcome, is_test, cluster, covariates=covariates)


def run_cluster_mean(counts, mean_size, size_cv, icc, rng):
    """The test arm has twice the variance between clusters."""
    cluster, is_test = draw_clusters(counts, mean_size, size_cv, rng)
    effects = rng.normal(0, np.repeat([(2 * icc) ** 0.5, icc**0.5], counts))[cluster]
    outcome = is_test + effects + rng.normal(0, (1 - icc) ** 0.5, len(cluster))
    targets = [build_target("mean", 1, "difference", "clusters, mean", "t", ("cr3",), "cr2")]
    return evaluate_arms(targets, outcome, is_test, cluster)


def run_cluster_homogeneity(counts, mean_size, level_count, rng):
    """The levels share a cluster's effect, have effects of their own within it, and have one true difference."""
    cluster, is_test = draw_clusters(counts, mean_size, 0.5, rng)
    level = rng.integers(level_count, size=len(cluster))
    effects = rng.normal(0, 0.4, (sum(counts), 1)) + rng.normal(0, 0.2, (sum(counts), level_count))
    outcome = rng.logistic(size=len(cluster)) < 0.5 * is_test - 0.5 + effects[cluster, level]
    rows, levels = Sample(truth=outcome, output=outcome, unit=cluster), []
    for code in range(level_count):
        samples = tuple(rows.subset(arm_mask & (level == code)) for arm_mask in (is_test, ~is_test))
        levels.append(EstimationResult(Estimand(METRICS["proportion"], None, samples), (), None))
    is_rejected = compute_jackknife_homogeneity_test(levels)[2] <= ALPHA
    return {Key("clusters, homogeneity of levels", "jackknife"): Trial((is_rejected,))}


_DESCRIPTIONS = {
    run_cluster_homogeneity: "{} clusters of {}, {} levels in each",
    run_adjusted_proportion: "arms of {}, intercept {}, log odds ratio {}, {} covariates",
    run_ancova: "arms of {}, SD ratio {}, gamma errors of shape {}",
    run_odds_ratio: "arms of {}, control risk {}, odds ratio {}",
    run_stratified: "arms of {}, {} strata with risks in {}, {} {}",
    run_rate: "arms of {}, control rate {}, dispersion {}, adjusted: {}",
    run_shift: "arms of {}, {} errors, SD ratio {}",
    run_cluster_proportion: "{} clusters of {} (CV {}), risks {}, ICC {}, {}, adjusted: {}",
    run_cluster_mean: "{} clusters of {} (CV {}), ICC {}",
}


def build_cell(run_trial, *setting, replicates=2000, is_stress=False):
    return Cell(_DESCRIPTIONS[run_trial].format(*setting), partial(run_trial, *setting), replicates, is_stress)


_build_selection_cell = partial(build_cell, replicates=1500)
GROUP = Group(
    selection=[
        _build_selection_cell(run_adjusted_proportion, (50, 50), -0.5, 0.5, 5),
        _build_selection_cell(run_ancova, (50, 100), 2, 20),
        _build_selection_cell(run_odds_ratio, (50, 100), 0.2, 2),
        _build_selection_cell(run_stratified, (60, 60), 15, (0.1, 0.5), "difference", 0.1),
        _build_selection_cell(run_rate, (50, 100), 1, 1, True),
        _build_selection_cell(run_shift, (50, 100), "t(4)", 3),
        _build_selection_cell(run_cluster_proportion, (10, 10), 30, 0.7, (0.3, 0.2), 0.05, "difference", False),
        _build_selection_cell(run_cluster_proportion, (10, 10), 30, 0.7, (0.3, 0.2), 0.1, "ratio", True),
        _build_selection_cell(run_cluster_mean, (7, 13), 20, 0.7, 0.1),
    ],
    reporting=[
        build_cell(run_adjusted_proportion, (55, 55), 0, 0.8, 4),
        build_cell(run_adjusted_proportion, (240, 120), -1.8, -0.3, 2),
        build_cell(run_ancova, (55, 55), 1, 2),
        build_cell(run_ancova, (60, 180), 2.5, 8),
        build_cell(run_odds_ratio, (60, 60), 0.35, 0.5),
        build_cell(run_odds_ratio, (300, 150), 0.06, 1.5),
        build_cell(run_stratified, (200, 100), 4, (0.05, 0.2), "difference", 0.05),
        build_cell(run_stratified, (70, 70), 20, (0.15, 0.6), "ratio", 1.4),
        build_cell(run_stratified, (120, 60), 10, (0.15, 0.6), "odds_ratio", 2),
        build_cell(run_rate, (60, 60), 2, 0.6, False),
        build_cell(run_rate, (200, 100), 0.6, 1.5, True),
        build_cell(run_shift, (55, 55), "lognormal", 1),
        build_cell(run_shift, (60, 150), "t(4)", 2.5),
        build_cell(run_cluster_proportion, (10, 10), 40, 0.5, (0.45, 0.35), 0.03, "difference", False),
        build_cell(run_cluster_proportion, (8, 12), 25, 0.9, (0.15, 0.25), 0.08, "ratio", False),
        build_cell(run_cluster_proportion, (10, 10), 190, 0.4, (0.021, 0.016), 0.005, "difference", False),
        build_cell(run_cluster_proportion, (20, 20), 15, 0.6, (0.4, 0.25), 0.15, "odds_ratio", False),
        build_cell(run_cluster_proportion, (10, 10), 25, 0.6, (0.5, 0.35), 0.06, "difference", True),
        build_cell(run_cluster_mean, (10, 10), 25, 0.9, 0.05),
        build_cell(run_cluster_homogeneity, (10, 10), 30, 2),
        build_cell(run_cluster_proportion, (4, 4), 40, 0.8, (0.1, 0.2), 0.1, "difference", False, is_stress=True),
        build_cell(run_rate, (25, 50), 0.5, 3, False, is_stress=True),
    ],
)
