"""The notebook interface: data frames in, and data frames, HTML and figures out."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import planlock

RNG = np.random.default_rng(0)
TRUTH = np.arange(120) % 3 == 0
COLUMNS = {
    "id": np.arange(120),
    "truth": TRUTH.astype(int),
    "score": (RNG.normal(size=120) + 2 * TRUTH).round(3),
    "site": ["<b>north</b>"] * 60 + ["south"] * 54 + [None] * 6,
}
PROTOCOL = {
    "format": 1,
    "study": {"id": "notebook", "title": "A <synthetic> study"},
    "data": {"file": "test-set.csv", "id": "id"},
    "reference": {"column": "truth", "positive": [1], "negative": [0]},
    "models": {"ai": {"score": "score"}},
    "endpoints": {"auc": {"role": "primary", "metric": "auc", "hypothesis": {"type": "superiority", "goal": 0.7}}},
}
FRAME_TYPES = pytest.mark.parametrize("frame_type", [pd.DataFrame, pl.DataFrame, dict])


@FRAME_TYPES
def test_evaluate_gives_each_metric_in_each_level(frame_type):
    metrics = {"auc": {}, "sensitivity": {}, "ppv_at_5": {"metric": "ppv", "prevalence": 0.05}}
    result = planlock.evaluate(frame_type(COLUMNS), metrics, truth="truth", prediction="score", threshold=1, by="site")
    table, score = result.to_pandas().fillna({"level": "all"}).set_index(["name", "level"]), COLUMNS["score"]
    assert table.loc["auc", "n"].tolist() == [120, 60, 54, 6]
    assert table.loc[("auc", "south"), "estimate"] == pytest.approx(roc_auc_score(TRUTH[60:114], score[60:114]))
    sensitivity, false_positive_rate = np.mean(score[TRUTH] >= 1), np.mean(score[~TRUTH] >= 1)
    assert table.loc[("sensitivity", "all"), "estimate"] == pytest.approx(sensitivity)
    expected_ppv = 0.05 * sensitivity / (0.05 * sensitivity + 0.95 * false_positive_rate)
    assert table.loc[("ppv_at_5", "all"), "estimate"] == pytest.approx(expected_ppv)
    assert "&lt;b&gt;north" in result._repr_html_()


def test_evaluate_reads_covariates_by_name_in_each_level():
    frame = pd.DataFrame(COLUMNS).assign(arm=np.arange(120) % 2)
    options = {"truth": None, "prediction": "score", "arm": "arm", "covariates": "truth", "by": "site"}
    table, south = planlock.evaluate(frame, "mean", **options).to_pandas().set_index("level"), frame[60:114]
    coefficients = np.linalg.lstsq(np.column_stack([south["arm"], south["truth"], np.ones(54)]), south["score"])[0]
    assert table.loc["south", "estimate"] == pytest.approx(coefficients[0])


def test_evaluate_names_a_misspelt_column():
    with pytest.raises(planlock.UsageError, match="Did you mean `score`"):
        planlock.evaluate(COLUMNS, ["auc"], truth="truth", prediction="scores")


def test_a_forest_plot_has_a_point_at_each_estimate():
    result = planlock.evaluate(COLUMNS, "auc", truth="truth", prediction="score", by="site")
    (axes,) = planlock.plot(result)["auc"].axes
    assert [line.get_xdata()[0] for line in axes.lines] == result.to_pandas()["estimate"].tolist()


@FRAME_TYPES
def test_a_mapping_is_checked_and_rehearsed_on_a_frame(tmp_path, monkeypatch, frame_type):
    monkeypatch.chdir(tmp_path)
    checked = planlock.check(PROTOCOL, data=frame_type(COLUMNS))
    assert (checked.plan.study.id, checked.data.files[0].reading.rows) == ("notebook", 120)
    with pytest.raises(planlock.DataError, match="truth"):
        planlock.check(PROTOCOL, data=frame_type(COLUMNS | {"truth": [2] * 120}))
    results = planlock.rehearse(PROTOCOL, "out", data=frame_type(COLUMNS), report=False)
    assert results.to_pandas().loc[0, "estimate"] == pytest.approx(roc_auc_score(TRUTH, COLUMNS["score"]))
    assert "A &lt;synthetic&gt; study (dry run on development data)" in results._repr_html_()
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_the_figures_of_a_report_are_matplotlib_figures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    figures = planlock.plot(planlock.rehearse(PROTOCOL, "out", data=COLUMNS, report=False))
    roc = next(figure for name, figure in figures.items() if name.startswith("roc"))
    assert roc.axes[0].get_ylabel() == "Sensitivity"
    assert roc._repr_png_().startswith(b"\x89PNG")
