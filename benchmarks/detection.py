"""A wAFROC reader analysis against RJafroc, and the memory of a run with a million marks.

4 synthetic readers, 200 cases and two modalities: the Obuchowski-Rockette analysis of the difference and of each
modality, from data in memory, as `RJafroc::StSignificanceTesting` does it. Target: at least 10 times as fast.
Then a whole `planlock run --no-report` of 10,000 cases, whose marks are matched by their centres. Target: under 2 GB.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

import planlock
from benchmarks.measure import PLANLOCK_COMMAND, choose_size, measure_process_cost, measure_seconds, print_table
from planlock.analysis.evaluation import EvaluationRequest, evaluate_endpoints
from planlock.cohort.cohort import load_cohort
from planlock.cohort.files import open_planned_files
from planlock.locking.verified import VerifiedLock
from planlock.protocol.claims import Target
from planlock.protocol.policies import Policies

READER_COUNT, READ_CASE_COUNT = 4, 200
CASE_COUNT, MARK_COUNT = choose_size((10_000, 1_000_000), (40, 400))
RECORDED_PEER_SECONDS = 0.8
"""RJafroc on a study of this size, measured once on the two-core machine of the published timings."""
MAX_MEGABYTES = 2000
STUDY = {"format": 1, "study": {"id": "benchmark", "title": "A synthetic detection study"}}


def write_study(directory, tables, sections):
    """Write and lock a study, and return its plan."""
    for name, table in tables.items():
        table.to_csv(directory / f"{name}.csv", index=False)
    (directory / "protocol.yaml").write_text(yaml.safe_dump(STUDY | sections))
    planlock.lock(directory / "protocol.yaml")
    return VerifiedLock(directory / "protocol.lock").plan


def draw_lesions(case_count, rng):
    case = np.repeat(np.arange(case_count // 2), 1 + rng.poisson(0.4, case_count // 2))
    return pd.DataFrame({"id": np.arange(len(case)), "case": case})


def measure_reader_analysis(directory, rng):
    lesions = draw_lesions(READ_CASE_COUNT, rng)
    indices = np.indices((2, READER_COUNT, READ_CASE_COUNT)).reshape(3, -1)
    reads = pd.DataFrame(dict(zip(("modality", "reader", "case"), indices, strict=True)))
    hits = reads.merge(lesions.astype({"id": str})).sample(frac=0.7, random_state=rng)
    marks = pd.concat([hits, reads.sample(frac=0.4, replace=True, random_state=rng)])
    marks["rating"] = rng.integers(1, 4, len(marks)) + 2 * marks["id"].notna()
    sections = {
        "data": {"file": "reads.csv", "cluster": "case", "reader": "reader"},
        "reference": {"lesions": {"file": "lesions.csv", "id": "id", "case": "case"}},
        "arms": {"column": "modality", "test": 1, "control": 0},
        "models": {"readers": {"marks": {"file": "marks.csv", "case": "case", "score": "rating", "lesion": "id"}}},
        "endpoints": {"gain": {"metric": "wafroc", "between": "arms"}},
    }
    plan = write_study(directory, {"reads": reads, "lesions": lesions, "marks": marks}, sections)
    cohort = load_cohort(open_planned_files(plan, directory / "reads.csv"), plan)

    def run_analysis():
        request = EvaluationRequest(Target("gain"), Policies.from_data_section(plan.data))
        analysis = evaluate_endpoints(plan, cohort, [request])[0].deciding_result
        return [result.inference.compute_interval(0.95) for result in (analysis.result, *analysis.parts)]

    return measure_seconds(run_analysis, repeats=choose_size(20, 1))


def measure_large_run(directory, rng):
    axes, lesions = ["x", "y", "z"], draw_lesions(CASE_COUNT, rng)
    lesions[axes], lesions["diameter"] = rng.uniform(0, 300, (len(lesions), 3)).round(2), 10
    marks = lesions.sample(MARK_COUNT, replace=True, random_state=rng)[["case", *axes]]
    is_hit = rng.random(MARK_COUNT) < 0.03
    marks.loc[~is_hit, "case"] = rng.integers(CASE_COUNT, size=np.count_nonzero(~is_hit))
    marks[axes] = (marks[axes] + rng.normal(size=(MARK_COUNT, 3)) * np.where(is_hit, 2, 50)[:, None]).round(2)
    marks["score"] = (rng.normal(size=MARK_COUNT) + 3 * is_hit).round(6)
    location = {"case": "case", "centre": axes}
    metrics = ("lesion_sensitivity", "false_positives_per_case", "cpm", "afroc", "wafroc")
    sections = {
        "data": {"file": "cases.csv", "id": "case"},
        "reference": {"lesions": {"file": "lesions.csv", "diameter": "diameter"} | location},
        "matching": {"rule": "centre_within_radius"},
        "models": {"cad": {"marks": {"file": "marks.csv", "score": "score", **location, "centre": [*axes]}}},
        "endpoints": {metric: {"metric": metric} for metric in metrics},
    }
    write_study(
        directory, {"cases": pd.DataFrame({"case": range(CASE_COUNT)}), "lesions": lesions, "marks": marks}, sections
    )
    return measure_process_cost(*PLANLOCK_COMMAND, "run", "protocol.yaml", "--no-report", "--out", "out", cwd=directory)


def run_benchmark():
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as reader_directory, tempfile.TemporaryDirectory() as large_directory:
        seconds = measure_reader_analysis(Path(reader_directory), rng)
        run_seconds, megabytes = measure_large_run(Path(large_directory), rng)
    ratio = RECORDED_PEER_SECONDS / seconds
    print_table(("Reader analysis, s", "RJafroc as recorded, s", "Ratio"), [(seconds, RECORDED_PEER_SECONDS, ratio)])
    print_table(("Marks", "Run, s", "Peak memory, MB"), [(MARK_COUNT, run_seconds, megabytes)])
    return ratio >= 10 and megabytes < MAX_MEGABYTES
