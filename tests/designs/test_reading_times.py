"""The default interval of the readers' average of an unbounded mean."""

import shutil

import numpy as np
import pytest
import yaml
from scipy import stats

import planlock
from planlock.catalogue.metrics import METRICS
from planlock.catalogue.readers import to_reader_average_metric
from planlock.stats.readers.intervals import infer_average_skew
from planlock.stats.statistic import Sample
from planlock.workflow.validate import REFERENCE_DIRECTORY
from tests.listing.helpers import assert_all_verified, requires_r, run_rscript, write_verification_inputs


def test_without_variation_over_cases_the_interval_is_that_of_the_readers():
    reader, case = np.indices((3, 8)).reshape(2, -1)
    reader_times = np.array([10.0, 12.0, 20.0])
    sample = Sample(truth=case > 3, output=reader_times[reader], unit=case, group=reader)
    average = to_reader_average_metric(METRICS["mean"]).build_statistic(sample)
    expected = stats.ttest_1samp(reader_times, 0).confidence_interval()
    assert infer_average_skew("random", average).compute_interval(0.95) == pytest.approx(expected)


@requires_r
def test_the_default_corrects_for_skewness_and_verify_r_recomputes_it(tmp_path):
    shutil.copytree(REFERENCE_DIRECTORY / "split_plot", tmp_path, dirs_exist_ok=True)
    protocol_path = tmp_path / "reading-times.yaml"
    protocol = yaml.safe_load(protocol_path.read_text())
    for endpoint in protocol["endpoints"].values():
        del endpoint["interval"]
    protocol_path.write_text(yaml.safe_dump(protocol))
    planlock.lock(protocol_path)
    results = planlock.run(protocol_path, tmp_path / "out", report=False)
    assert {finding.method for finding in results.endpoints.values()} == {"obuchowski_rockette_skew"}
    assert_all_verified(run_rscript(write_verification_inputs(tmp_path / "out", tmp_path / "reads.csv")))
