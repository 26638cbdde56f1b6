"""A default that falls back on another method in a small sample says so."""

import numpy as np
import pytest

import planlock


@pytest.mark.parametrize(
    ("metric", "is_compared", "fallback_name"),
    [
        ("accuracy", False, "guarded_wilson"),
        ("accuracy", True, "clustered_score"),
        ("f1", False, "jaccard_wilson"),
        ("kappa", True, "tilted_score"),
    ],
)
@pytest.mark.parametrize("cluster_count", [10, 30])
def test_the_estimate_names_its_fallback(metric, is_compared, fallback_name, cluster_count):
    row = np.arange(120)
    truth = row % 2
    arguments = {"cluster": row * cluster_count // 120, "versus": truth ^ (row % 5 == 0) if is_compared else None}
    estimate = planlock.estimate(metric, truth, truth ^ (row % 7 == 0), **arguments)
    named = planlock.estimate(metric, truth, truth ^ (row % 7 == 0), interval=fallback_name, **arguments)
    has_fallback = cluster_count < 20
    assert any(fallback_name in note for note in estimate.notes) == has_fallback
    if has_fallback:
        assert (estimate.lower, estimate.upper) == (named.lower, named.upper)
