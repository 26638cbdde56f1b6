import numpy as np
import pytest
from scipy import stats

from planlock.designs.binary.curve_bands import compute_roc_band
from planlock.designs.binary.curves import describe_risks, partition_scores
from planlock.results.descriptives import Curve
from planlock.stats.statistic import Sample
from tests.reporting.helpers import build_report, get_prose, get_rows
from tests.studies import build_csv

ROC = Curve(x=(0, 0.2, 1), y=(0, 0.75, 1))


def draw_sample(rng, subject_count, repeat_count=1):
    """Return calibrated risks, with each subject's row repeated `repeat_count` times."""
    risks = rng.beta(2, 3, subject_count)
    sample = Sample(truth=rng.random(subject_count) < risks, output=risks, unit=np.arange(subject_count))
    return sample.subset(sample.unit.repeat(repeat_count))


def test_the_roc_band_joins_the_corners_of_wilson_rectangles():
    sample = Sample(truth=np.arange(90) < 40, output=np.arange(90.0), unit=np.arange(90))
    band = compute_roc_band(ROC, sample)
    x_limits, y_limits = (stats.binomtest(*counts).proportion_ci(0.975, "wilson") for counts in ((10, 50), (30, 40)))
    assert (band.upper.x[1], band.upper.y[1]) == pytest.approx((x_limits.low, y_limits.high))
    assert (band.lower.x[1], band.lower.y[1]) == pytest.approx((x_limits.high, y_limits.low))


def test_repeating_each_subject_does_not_narrow_a_band():
    once, twice = (draw_sample(np.random.default_rng(1), 300, count) for count in (1, 2))
    assert compute_roc_band(ROC, twice).lower.y == pytest.approx(compute_roc_band(ROC, once).lower.y)
    half_widths = []
    for sample in (once, twice):
        risks = describe_risks(sample, partition_scores(sample, None, 5), is_clustered=True)
        half_widths.append(np.interp(0.4, risks.smooth.x, np.subtract(risks.smooth_band.upper.y, risks.smooth.y)))
    assert half_widths[1] == pytest.approx(half_widths[0], rel=0.02)


def test_the_calibration_band_covers_the_true_rate():
    rng, points, is_covered = np.random.default_rng(2), np.array([0.2, 0.4, 0.6]), []
    for _ in range(100):
        sample = draw_sample(rng, 400)
        band = describe_risks(sample, partition_scores(sample, None, 5), is_clustered=False).smooth_band
        lower, upper = (np.interp(points, curve.x, curve.y) for curve in (band.lower, band.upper))
        is_covered.append((lower < points) & (points < upper))
    assert 0.91 < np.mean(is_covered) < 0.99


@pytest.mark.parametrize(("unverified_count", "is_overturned"), [(1, False), (20, True)])
def test_a_worst_case_that_overturns_a_primary_endpoint_is_a_limitation(study, unverified_count, is_overturned):
    counts = {"1,0.9": 95, "1,0.1": 5, "0,0.1": 80, "0,0.9": 20, ",0.1": unverified_count, ",0.9": 2}
    endpoint = {"role": "primary", "metric": "sensitivity", "hypothesis": {"type": "superiority", "goal": 0.8}}
    document = build_report(study, csv=build_csv("truth,score", counts), endpoints={"sensitivity": endpoint})
    assert ("would be 79.2% (71.1 to 85.5), and would miss its goal" in get_prose(document)) == is_overturned
    assert ("would miss its goal" in get_prose(document)) == is_overturned
    assert [row[1] for row in get_rows(document, "no-reference")] == [f"95/{100 + unverified_count}", "80/102"]
    # The limits are those of prop.test(80, 100, correct = FALSE) in R.
    assert get_rows(document, "accuracy")[1] == ["Specificity", "80/100", "80.0%", "71.1 to 86.7"]
