from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn import metrics as sk

import planlock
from planlock.catalogue.classes import get_supported_averages, to_multiclass_metric
from planlock.catalogue.methods import get_methods
from planlock.catalogue.metrics import METRICS, get_metrics
from planlock.catalogue.specs import MethodSelector
from planlock.designs.multiclass.report import build_class_tables
from planlock.errors import DataError, ProtocolError, UsageError
from planlock.stats.infer import Estimand, Resampling, evaluate_estimands
from planlock.stats.statistic import Sample
from tests.studies import Study

CLASSES = ["none", "mild", "severe"]
SECTIONS = {
    "reference": {"column": "truth", "classes": CLASSES},
    "models": {"call": {"label": "call"}, "risk": {"probabilities": {name: f"p_{name}" for name in CLASSES[::-1]}}},
    "endpoints": {"accuracy": {"metric": "accuracy", "model": "risk"}},
}
EVERY_FORM = [
    pytest.param(spec, parameters, id=f"{name}-{average}-{parameters}")
    for name, metric in get_metrics().items()
    for average in get_supported_averages(name)
    for spec in [to_multiclass_metric(metric, average)]
    for parameters in ([{}, {"weights": "linear"}, {"weights": "quadratic"}] if name == "kappa" else [{}])
]


def create_graded_table(rows=200, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.choice(3, rows, p=[0.5, 0.3, 0.2])
    return truth, softmax(1.5 * np.eye(3)[truth] + rng.normal(size=(rows, 3)), axis=1)


def build_graded_frame():
    truth, risks = create_graded_table()
    calls = np.where(np.arange(200) % 4, truth, create_graded_table(seed=1)[0])
    labels = {"id": range(200), "truth": np.take(CLASSES, truth), "call": np.take(CLASSES, calls)}
    return pd.DataFrame(labels | {f"p_{name}": column for name, column in zip(CLASSES, risks.T, strict=True)})


def run_study(study_directory, table, **sections):
    return Study(study_directory).write_files(table.to_csv(index=False), **(SECTIONS | sections)).lock_and_run()


def estimate_metric(spec, truth, risks, unit, parameters, method=None):
    output = risks.argmax(axis=1)[:, None] == np.arange(risks.shape[1]) if spec.input_kind == "call" else risks
    methods = get_methods(MethodSelector(spec.family, clustered=False))
    methods = {name: entry for name, entry in methods.items() if not entry.uses_resamples}
    estimand = Estimand(
        spec, methods[method or next(iter(methods))], (Sample(truth=truth, output=output, unit=unit),), parameters
    )
    return evaluate_estimands([estimand], Resampling(unit[:0], 0, 0))[0]


def test_estimates_match_scikit_learn(tmp_path):
    table, (truth, risks) = build_graded_frame(), create_graded_table()
    calls, other = risks.argmax(axis=1), table["call"].map(CLASSES.index)
    expected = [
        ({"metric": "accuracy"}, sk.accuracy_score(truth, calls)),
        ({"metric": "balanced_accuracy"}, sk.balanced_accuracy_score(truth, calls)),
        ({"metric": "log_loss"}, sk.log_loss(truth, risks)),
        ({"metric": "brier"}, sum(sk.brier_score_loss(truth == code, risks[:, code]) for code in range(3))),
        ({"metric": "precision", "class": "Mild"}, sk.precision_score(truth == 1, calls == 1)),
        ({"metric": "kappa", "class": "mild"}, sk.cohen_kappa_score(truth == 1, calls == 1)),
        ({"metric": "auc", "class": "severe"}, sk.roc_auc_score(truth == 2, risks[:, 2])),
        (
            {"metric": "f1", "average": "macro", "versus": "call"},
            sk.f1_score(truth, calls, average="macro") - sk.f1_score(truth, other, average="macro"),
        ),
    ]
    for weights in (None, "linear", "quadratic"):
        keys = {"metric": "kappa"} | ({"weights": weights} if weights else {})
        expected.append((keys, sk.cohen_kappa_score(truth, calls, weights=weights)))
    for metric, score, output in (
        ("recall", sk.recall_score, calls),
        ("ppv", sk.precision_score, calls),
        ("f1", sk.f1_score, calls),
        ("auc", partial(sk.roc_auc_score, multi_class="ovr"), risks),
        ("average_precision", sk.average_precision_score, risks),
    ):
        for average in ("macro", "weighted"):
            expected.append(({"metric": metric, "average": average}, score(truth, output, average=average)))
    endpoints = {f"e{index}": {"model": "risk", **keys} for index, (keys, _) in enumerate(expected)}
    results = run_study(tmp_path, table, endpoints=endpoints)
    assert [item.estimate for item in results.endpoints.values()] == pytest.approx([value for _, value in expected])
    assert all(item.lower < item.estimate < item.upper for item in results.endpoints.values())
    assert np.array_equal(results.confusion["call"].counts, sk.confusion_matrix(truth, other))
    matrix, _, by_class = build_class_tables(results)
    assert [cell.text for cell in matrix.body[2]] == [
        "severe",
        *map(str, results.confusion["call"].counts[2]),
        str(sum(truth == 2)),
    ]
    assert by_class.body[1][2].text.endswith(f"({sum((truth > 0) & (other > 0))}/{sum(truth > 0)})")


@pytest.mark.parametrize(
    ("weights", "limits"), [(None, (0.58110686, 0.60967079)), ("quadratic", (0.68590596, 0.71876255))]
)
def test_kappa_matches_psych_and_statsmodels_on_stuart_s_eye_grades(weights, limits):
    counts = [1520, 266, 124, 66, 234, 1512, 432, 78, 117, 362, 1772, 205, 36, 82, 179, 492]
    right, left = np.divmod(np.repeat(np.arange(16), counts), 4)
    spec = to_multiclass_metric(METRICS["kappa"], "overall")
    actual = estimate_metric(
        spec, right, np.eye(4)[left], np.arange(len(left)), {"weights": weights}, "fleiss_cohen_everitt"
    )
    assert actual.inference.compute_interval(0.95) == pytest.approx(limits, abs=1e-8)


@pytest.mark.parametrize(("spec", "parameters"), EVERY_FORM)
@settings(max_examples=8)
@given(rows=st.integers(1, 25), seed=st.integers(0, 10**6))
def test_weights_equal_repeated_rows(spec, parameters, rows, seed):
    (truth, risks), rng = create_graded_table(rows, seed), np.random.default_rng(seed)
    unit, weights = rng.integers(0, 8, rows), rng.integers(0, 3, (8, 2)).astype(np.uint8)
    (statistic,) = estimate_metric(spec, truth, risks, unit, parameters).statistics
    assert len(statistic(weights[:, :0])) == 0
    for column, actual in zip(weights.T, statistic(weights), strict=True):
        kept = np.repeat(np.arange(rows), column[unit])
        (repeated,) = estimate_metric(spec, truth[kept], risks[kept], np.arange(len(kept)), parameters).statistics
        assert actual == pytest.approx(repeated.estimate, nan_ok=True)


@pytest.mark.parametrize(("spec", "parameters"), EVERY_FORM)
def test_influence_is_the_derivative_by_a_unit_s_weight(spec, parameters):
    (statistic,) = estimate_metric(spec, *create_graded_table(400), np.arange(400) // 2, parameters).statistics
    nudge, influence = np.eye(200, 64, dtype=np.uint8), statistic.compute_unit_influence()
    derivative = 200 * (statistic(200 + nudge) - statistic(200 - nudge)) / 2
    assert influence[:64] == pytest.approx(derivative, abs=1e-3 * np.abs(influence).max())


@pytest.mark.parametrize(("spec", "parameters"), [item for item in EVERY_FORM if item.values[0].family != "mean"])
def test_a_perfect_model_gets_a_real_interval(spec, parameters):
    truth = np.arange(60) % 3
    actual = estimate_metric(spec, truth, np.eye(3)[truth], np.arange(60), parameters)
    assert actual.estimate == pytest.approx(1)
    assert 0.5 < actual.inference.compute_interval(0.95)[0] < 0.98


@pytest.mark.parametrize("metric", ["f1", "auc", "average_precision"])
def test_one_right_call_in_a_class_of_one_does_not_make_that_class_certain(metric):
    truth = np.repeat([0, 1, 2], [2000, 2000, 1])
    actual = planlock.estimate(metric, truth, np.eye(3)[truth], classes=range(3), average="macro")
    # A model that is at chance on the third class often gets its one subject right, and averages 5/6 at most.
    assert actual.lower < 5 / 6


def test_the_worst_case_is_no_better_than_any_class_that_was_not_given(tmp_path):
    table, data = build_graded_frame(), {"file": "data.csv", "id": "id", "on_missing": "worst_case"}
    endpoints = {name: {"metric": name, "model": "call", "average": "macro"} for name in ("f1", "ppv", "recall")}
    results = run_study(
        tmp_path, table.assign(call=table["call"].mask(table.index < 9)), data=data, endpoints=endpoints
    )
    assert sum(results.confusion["call"].no_output) == 9
    for name, score in {"f1": sk.f1_score, "ppv": sk.precision_score, "recall": sk.recall_score}.items():
        for filled in CLASSES:
            any_call = score(table["truth"], table["call"].mask(table.index < 9, filled), average="macro")
            assert results.endpoints[name].estimate <= any_call


def test_estimate_gives_what_a_run_gives(tmp_path):
    table, keys = build_graded_frame(), {"metric": "f1", "average": "macro"}
    actual = run_study(tmp_path, table, endpoints={"e": keys | {"model": "risk", "versus": "call"}}).endpoints["e"]
    columns = {"truth": table["truth"], "prediction": table.filter(like="p_"), "versus": table["call"]}
    direct = planlock.estimate(**keys, **columns, classes=CLASSES)
    assert (direct.estimate, direct.lower, direct.upper) == pytest.approx((actual.estimate, actual.lower, actual.upper))
    with pytest.raises(UsageError, match="average='macro'"):
        planlock.estimate("f1", **columns, classes=CLASSES)
    with pytest.raises(DataError, match="not among `classes`"):
        planlock.estimate("kappa", [0, 1, 3], [0, 1, 2], classes=range(3), weights="linear")


def test_an_absent_class_leaves_a_macro_average_undefined(tmp_path):
    endpoints = {item: {"metric": "recall", "model": "call", "average": item} for item in ("macro", "weighted")}
    table = build_graded_frame().query("truth != 'severe'")
    actual = run_study(tmp_path, table, endpoints=endpoints).endpoints
    assert (actual["macro"].estimate, "Class 3" in actual["macro"].reason) == (None, True)
    assert actual["weighted"].estimate == pytest.approx((table["truth"] == table["call"]).mean())


def test_a_panel_needs_a_majority_for_one_class(tmp_path):
    table = build_graded_frame()[:3].assign(
        a=["mild", "none", "none"], b=["severe", "mild", "none"], c=["severe", "severe", "mild"]
    )
    results = run_study(tmp_path, table, reference={"panel": ["a", "b", "c"], "classes": CLASSES})
    assert np.sum(results.confusion["risk"].counts, axis=1).tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [("p_mild", 0.999, "do not add up to 1"), ("p_mild", None, "without a probability"), ("call", "odd", "not among")],
)
def test_bad_outputs_are_bad_data(tmp_path, column, value, message):
    table = build_graded_frame()
    table.loc[3, column] = value
    with pytest.raises(DataError, match=message):
        run_study(tmp_path, table)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"metric": "f1"}, "`class: NAME`, `average: macro` or `average: weighted`"),
        ({"metric": "f1", "class": "sever"}, "no class `sever`"),
        ({"metric": "kappa", "average": "macro"}, "no such average"),
        ({"metric": "kappa", "class": "mild", "weights": "linear"}, "takes no `weights`"),
        ({"metric": "auc", "average": "macro", "model": "call"}, "cannot be computed from `call`"),
    ],
)
def test_an_endpoint_must_say_how_classes_are_taken(tmp_path, keys, message):
    with pytest.raises(ProtocolError, match=message):
        run_study(tmp_path, build_graded_frame(), endpoints={"e": {"model": "risk", **keys}})
