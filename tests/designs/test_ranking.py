import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import planlock
from planlock.errors import DataError, ProtocolError
from planlock.stats.metrics.ranking import build_recall_at_k
from planlock.stats.statistic import Sample
from tests.studies import Study

DATA = {"file": "data.csv", "cluster": "user"}
RECALL = {"metric": "recall_at_k", "k": 2, "query": "query", "model": "ranker"}
SECTIONS = {"data": DATA, "models": {"ranker": {"score": "score"}}, "endpoints": {"recall": RECALL}}
# Recall at 2 is 1/2, 1 and 0. The last query has nothing relevant.
CSV = """user,query,truth,score,flat
u1,a,1,9,0\nu1,a,0,8,0\nu1,a,1,3,0
u1,b,0,7,0\nu1,b,1,6,0\nu1,b,0,2,0
u2,c,0,5,0\nu2,c,0,4,0\nu2,c,1,4,0
u3,d,0,1,0
"""
ROWS = st.lists(st.tuples(st.booleans(), st.integers(0, 2), st.integers(0, 3)), min_size=1, max_size=12)


def run_study(study_directory, csv=CSV, **sections):
    return Study(study_directory).write_files(csv, **(SECTIONS | sections)).lock_and_run()


def test_recall_is_the_mean_over_queries_with_a_relevant_row(tmp_path):
    actual = run_study(tmp_path).endpoints["recall"]
    assert (actual.estimate, actual.n, actual.subjects) == (0.5, 3, 2)
    assert "tie at the cut in 1 of" in actual.notes[0]


def test_a_comparator_s_ties_do_not_flatter_the_model(tmp_path):
    models = {"ranker": {"score": "score"}, "flat": {"score": "flat"}}
    actual = run_study(tmp_path, models=models, endpoints={"gain": RECALL | {"versus": "flat"}}).endpoints["gain"]
    assert (actual.parts["flat"].estimate, actual.estimate) == (1, -0.5)


def test_a_query_that_lacks_a_score_is_left_out_whole(tmp_path):
    results = run_study(tmp_path, CSV.replace("u1,a,0,8", "u1,a,0,"), data=DATA | {"on_missing": "exclude"})
    assert (results.endpoints["recall"].n, results.flow.analysed) == (2, 7)


def test_a_query_cannot_be_split(tmp_path):
    with pytest.raises(DataError, match="ranked together"):
        run_study(tmp_path / "users", CSV.replace("u3,d", "u3,a"))
    with pytest.raises(DataError, match="ranked together"):
        run_study(tmp_path / "where", endpoints={"recall": RECALL | {"where": {"truth": [1]}}})
    with pytest.raises(ProtocolError, match="resampled together"):
        run_study(tmp_path / "plan", data={"file": "data.csv", "independent": True})


def test_estimate_takes_each_cluster_as_a_query():
    assert planlock.estimate("recall_at_k", [1, 0, 1, 0], [2, 1, 1, 2], cluster=list("aabb"), k=1).estimate == 0.5


@given(rows=st.lists(st.tuples(st.booleans(), st.integers(0, 2)), min_size=1, max_size=6), k=st.integers(1, 7))
def test_ties_give_the_worst_or_the_best_of_all_orders(rows, k):
    rows = [(True, 1), *rows[1:]]
    actual = [
        sum(relevant for relevant, _ in sorted(order, key=lambda row: -row[1])[:k])
        for order in itertools.permutations(rows)
    ]
    truth, score = map(np.array, zip(*rows, strict=True))
    for favoured, pick in ((False, min), (True, max)):
        sample = Sample(truth=truth, output=score, unit=np.zeros(len(rows), np.intp), ties_favor_model=favoured)
        assert build_recall_at_k(sample, k).estimate == pick(actual) / truth.sum()


@given(rows=ROWS, weights=st.lists(st.integers(0, 3), min_size=2, max_size=2))
def test_weights_equal_repeated_users(rows, weights):
    truth, score, query = map(np.array, zip(*rows, strict=True))
    weighted = build_recall_at_k(Sample(truth=truth, output=score, unit=query // 2, group=query), 2)(
        np.array(weights, np.uint8)[:, None]
    )
    copy, kept = np.nonzero(np.arange(3)[:, None] < np.array(weights)[query // 2])
    repeated = build_recall_at_k(Sample(truth=truth[kept], output=score[kept], unit=4 * copy + query[kept]), 2)
    assert weighted[0] == pytest.approx(repeated.estimate, nan_ok=True)
