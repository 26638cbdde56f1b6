"""Seeded properties of the default intervals of weighted samples."""

import numpy as np
import pytest
from scipy import special

from planlock.catalogue.methods import get_methods
from planlock.catalogue.metrics import METRICS
from planlock.catalogue.specs import MethodSelector, Side
from planlock.stats.infer import Estimand, Resampling, evaluate_estimands
from planlock.stats.sampling_design import StratifiedDesign, build_two_phase_design
from planlock.stats.statistic import Sample

ALPHA = 0.025
SEED_COUNT = 12
DESIGNS = ("unequal", "clustered", "case-control", "two-phase")
# By metric: its parameters, and the reference classes of the rows that can be a total failure.
BOUNDED_METRICS = {
    "sensitivity": ({}, [True]),
    "specificity": ({}, [False]),
    "ppv": ({}, [False]),
    "npv": ({}, [True]),
    "sensitivity_at_specificity": ({"target": 0.8}, [True]),
    "partial_auc": ({"min_specificity": 0.8}, [True, False]),
    **dict.fromkeys(
        ("accuracy", "balanced_accuracy", "f1", "kappa", "mcc", "auc", "average_precision", "brier"),
        ({}, [True, False]),
    ),
}


def infer_default(metric_name, samples, parameters=frozendict(), scale="difference"):
    metric, is_paired = METRICS[metric_name], len(samples) == 2
    selector = MethodSelector(
        metric.family, True, "paired" if is_paired else "single", scale, weighted=True, bounded=metric.is_bounded
    )
    estimand = Estimand(metric, next(iter(get_methods(selector).values())), samples, parameters, scale, is_paired)
    return evaluate_estimands([estimand], Resampling(np.zeros(0, np.intp), 0, 0))[0].inference


def draw_rows(design_name, rng):
    """Return the columns `truth`, `score`, `cluster` and `weight`. The AUC ranges from 0.8 to exactly 1."""
    cluster = np.repeat(np.arange(160), rng.integers(1, 5, 160) if design_name == "clustered" else 1)
    truth = (rng.random(160) < 0.4)[cluster]
    score = rng.normal(size=len(cluster)) + rng.choice([1.2, 2.5, 4, 7]) * (truth - 0.5)
    weight = np.where(truth, 1.0, 6.0) if design_name == "case-control" else rng.lognormal(0, 0.6, 160)[cluster]
    return {"truth": truth, "score": score, "cluster": cluster, "weight": weight}


def build_sample(design_name, rows, metric_name):
    truth, score, cluster = rows["truth"], rows["score"], rows["cluster"]
    if design_name == "two-phase":
        # 300 further negative results are unverified.
        stratum = np.append(score > 0, np.zeros(300)).astype(np.intp)
        design = build_two_phase_design(stratum, np.arange(len(stratum)), np.arange(len(stratum)) < len(truth))
    else:
        stratum = (truth * (design_name == "case-control")).astype(np.intp)
        counts = np.bincount(stratum[np.unique(cluster, return_index=True)[1]]).astype(float)
        design = StratifiedDesign(
            stratum=stratum,
            cluster=cluster,
            weight=rows["weight"],
            cluster_counts=counts,
            is_by_reference=design_name == "case-control",
        )
    output = {"call": score > 0, "score": score, "probability": special.expit(2 * score)}
    sample = Sample(truth=truth, output=output[METRICS[metric_name].input_kind], unit=cluster)
    return sample.attach_design(design, np.arange(len(truth)))


def append_failure(rows, truth, rng):
    """Return `rows` and one further subject of the class `truth`, with the worst score and a weight of that class."""
    failure = {
        "truth": truth,
        "score": rows["score"].min() - 10 if truth else rows["score"].max() + 10,
        "cluster": rows["cluster"].max() + 1,
        "weight": rng.choice(rows["weight"][rows["truth"] == truth]),
    }
    return {name: np.append(values, failure[name]) for name, values in rows.items()}


@pytest.mark.parametrize("design_name", DESIGNS)
@pytest.mark.parametrize("metric_name", BOUNDED_METRICS)
def test_a_further_total_failure_never_improves_the_limit(metric_name, design_name):
    parameters, classes = BOUNDED_METRICS[metric_name]
    side = Side.ABOVE if METRICS[metric_name].better == "higher" else Side.BELOW
    for seed in range(SEED_COUNT):
        rng = np.random.default_rng(seed)
        rows, limits = draw_rows(design_name, rng), []
        for _ in range(5):
            sample = build_sample(design_name, rows, metric_name)
            limits.append(side * infer_default(metric_name, (sample,), parameters).limit(ALPHA, side))
            rows = append_failure(rows, rng.choice(classes), rng)
        assert np.diff(limits).max() <= 1e-12, f"seed={seed}"


@pytest.mark.parametrize("scale", ["difference", "ratio"])
@pytest.mark.parametrize("design_name", DESIGNS[:3])
def test_paired_proportions_have_the_p_value_alpha_at_each_limit(design_name, scale):
    for seed in range(SEED_COUNT):
        rng = np.random.default_rng(seed)
        rows = draw_rows(design_name, rng)
        shifted = rows | {"score": rows["score"] + rng.choice([-0.3, -0.05, 0, 0.05, 0.3])}
        samples = tuple(build_sample(design_name, side, "sensitivity") for side in (rows, shifted))
        inference = infer_default("sensitivity", samples, scale=scale)
        for side in Side:
            assert inference.p_value(inference.limit(ALPHA, side), side) == pytest.approx(ALPHA), f"seed={seed}"


def test_identical_results_give_a_paired_limit_close_to_that_of_tango():
    rows = {"truth": np.ones(200, bool), "score": np.arange(200) - 19.5, "cluster": np.arange(200)}
    sample = build_sample("unequal", rows | {"weight": np.ones(200)}, "sensitivity")
    # Without discordant pairs, Tango's limit is -z² / (n + z²).
    expected = -(1.96**2) / (200 + 1.96**2)
    assert infer_default("sensitivity", (sample, sample)).limit(ALPHA, Side.ABOVE) == pytest.approx(expected, rel=0.04)
