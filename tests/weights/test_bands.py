"""Risk bands, and net benefit at a stated prevalence."""

import numpy as np
import pytest
from scipy import stats

import planlock
from planlock.errors import ProtocolError
from planlock.reporting.study_report import build_study_report
from tests.reporting.helpers import get_prose, get_rows
from tests.weights.helpers import MODELS, draw_columns, write_study

COLUMNS = draw_columns()
DATA = {"file": "data.csv", "id": "id"}
HIGH_RISK = {"role": "primary", "metric": "band_risk", "model": "ai", "band": "high"}


@pytest.mark.parametrize("positive_when", ["high", "low"])
def test_a_cut_starts_its_band(tmp_path, positive_when):
    columns = COLUMNS | {"points": (COLUMNS["risk"] * 6).astype(int)}
    bands = {"cuts": [1, 3], "names": ["low", "medium", "high"]}
    models = {"ai": {"score": "points", "positive_when": positive_when, "bands": bands}}
    endpoints = {
        "risk": HIGH_RISK | {"better": "higher", "hypothesis": {"type": "superiority", "goal": 0.4}},
        "ratio": {"metric": "band_likelihood_ratio", "band": "medium"},
    }
    results = write_study(tmp_path, columns, DATA, endpoints, models).lock_and_run()
    truth, index = columns["truth"] == 1, (columns["points"] >= 1).astype(int) + (columns["points"] >= 3)
    expected = stats.binomtest(truth[index == 2].sum(), (index == 2).sum())
    finding, table = results.endpoints["risk"], results.descriptives.models["ai"].bands
    assert (finding.lower, finding.upper) == pytest.approx(expected.proportion_ci(method="wilson"))
    assert (table.bands[2].risk.estimate, table.bands[2].risk.lower) == (finding.estimate, finding.lower)
    assert finding.diagnostics.tipping_point.subjects > 0
    assert results.endpoints["ratio"].estimate == pytest.approx(
        (index[truth] == 1).mean() / (index[~truth] == 1).mean()
    )
    assert table.trend.statistic == pytest.approx(np.corrcoef(index, truth)[0, 1] * np.sqrt(len(truth)))


def test_report_lists_an_empty_band(tmp_path):
    models = {"ai": MODELS["ai"] | {"bands": {"cuts": [0.5, 1], "names": ["low", "high", "certain"]}}}
    document = build_study_report(write_study(tmp_path, COLUMNS, DATA, {"risk": HIGH_RISK}, models).lock_and_run(), {})
    assert "low (< 0.5), high (0.5 to < 1) and certain (≥ 1)" in get_prose(document)
    is_low = COLUMNS["risk"] < 0.5
    rows = get_rows(document, "risk-bands-ai")
    assert [rows[0][2], *rows[2][2:4]] == [f"{COLUMNS['truth'][is_low].sum()}/{is_low.sum()}", "0/0", "–"]


@pytest.mark.parametrize(
    ("bands", "keys", "message"),
    [
        ({"cuts": [0.5, 0.2]}, {}, "increasing order"),
        ({"cuts": [20, 50]}, {}, "Write 0.2 for 20%"),
        ({"names": ["low", "high"]}, {}, "one name for each band"),
        ({}, {"band": "hihg"}, "has no band `hihg`"),
        ({}, {"metric": "auc"}, "takes no `band`"),
        ({}, {"model": "clinician"}, "has no risk bands"),
    ],
)
def test_check_refuses(tmp_path, bands, keys, message):
    models = MODELS | {"ai": MODELS["ai"] | {"bands": MODELS["ai"]["bands"] | bands}}
    with pytest.raises(ProtocolError, match=message):
        planlock.check(write_study(tmp_path, COLUMNS, DATA, {"risk": HIGH_RISK | keys}, models).protocol)


def test_net_benefit_at_the_observed_prevalence_equals_the_plain_estimate():
    arguments = ("net_benefit", COLUMNS["truth"], COLUMNS["risk"])
    stated = planlock.estimate(*arguments, risk_threshold=0.25, prevalence=COLUMNS["truth"].mean())
    assert stated.estimate == pytest.approx(planlock.estimate(*arguments, risk_threshold=0.25).estimate)
    assert stated.lower < stated.estimate < stated.upper
