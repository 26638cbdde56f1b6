import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from planlock.stats import multiplicity

p_values = st.lists(st.floats(0, 1) | st.floats(0, 0.03), min_size=1, max_size=7).map(np.array)


@pytest.mark.parametrize(
    ("procedure", "adjusted"),
    [
        # R 4.2.2, p.adjust.
        (multiplicity.adjust_bonferroni, [0.055, 0.1, 0.145, 0.2, 1]),
        (multiplicity.adjust_holm, [0.055, 0.08, 0.087, 0.087, 0.2]),
        (multiplicity.adjust_hochberg, [0.055, 0.08, 0.08, 0.08, 0.2]),
        (multiplicity.adjust_benjamini_hochberg, [0.145 / 3] * 3 + [0.05, 0.2]),
    ],
)
def test_adjusted_p_values(procedure, adjusted):
    assert procedure(np.array([0.011, 0.02, 0.029, 0.04, 0.2]), 0.025).adjusted_p_values == pytest.approx(adjusted)


@pytest.mark.parametrize(
    ("weights", "transitions", "p", "adjusted"),
    [
        # gMCPLite 0.1.7.
        (
            [0.5, 0.5, 0, 0],
            [[0, 0, 1, 0], [0, 0, 0, 1], [0, 1, 0, 0], [1, 0, 0, 0]],
            [0.018, 0.01, 0.105, 0.006],
            [0.02, 0.02, 0.105, 0.02],
        ),
        ([0.5, 0.3, 0.2], [[0, 1, 0], [0, 0, 1], [0, 0, 0]], [0.03, 0.004, 0.01], [0.06, 0.04 / 3, 0.02]),
        ([1, 0], [[0, 0], [0, 0]], [0.01, 0.001], [0.01, 1]),
    ],
)
def test_graphs(weights, transitions, p, adjusted):
    found = multiplicity.adjust_graphical(np.array(p), 0.025, np.array(weights, float), np.array(transitions, float))
    assert found.adjusted_p_values == pytest.approx(adjusted)


@given(p_values)
def test_holm_and_the_fixed_sequence_are_their_graphs(p):
    m = len(p)
    complete = multiplicity.adjust_graphical(p, 0.025, np.full(m, 1 / m), (1 - np.eye(m)) / max(m - 1, 1))
    chain = multiplicity.adjust_graphical(p, 0.025, np.eye(m)[0], np.eye(m, k=1))
    assert multiplicity.adjust_holm(p, 0.025).adjusted_p_values == pytest.approx(complete.adjusted_p_values)
    assert multiplicity.adjust_fixed_sequence(p, 0.025).adjusted_p_values == pytest.approx(chain.adjusted_p_values)
    assert chain.adjusted_p_values == pytest.approx(np.maximum.accumulate(p))


@given(p_values, st.sampled_from(["bonferroni", "holm", "hochberg", "fixed_sequence", "benjamini_hochberg"]))
def test_the_steps_agree_with_the_adjusted_p_values(p, name):
    alpha = 0.0251234
    found = getattr(multiplicity, f"adjust_{name}")(p, alpha)
    assert ((found.adjusted_p_values <= alpha) == ((p <= found.levels) & (found.levels > 0))).all()
    assert sorted(found.order) == list(range(len(p)))
