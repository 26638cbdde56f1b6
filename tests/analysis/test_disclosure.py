"""No published curve step, bin, point or estimate describes fewer than five subjects."""

import html
import io
import re
import zipfile
from itertools import pairwise

import numpy as np
import pytest
from pypdf import PdfReader

from planlock.analysis.disclosure import redact_results
from planlock.results.results import read_results
from planlock.rows.disclosure import pool_sparse_cells
from tests.analysis.helpers import analyse_csv
from tests.studies import ROOT

MEAN_DICE = {"metric": "mean", "measure": "dice", "interval": "t"}
DICE_SECTIONS = {"reference": None, "models": {"ai": {"measures": {"dice": "dice"}}}}
SITE_SUBGROUP = {"column": "site", "levels": ["a", "b", "c"], "endpoints": ["dice"]}


def format_csv(**columns):
    return "\n".join([",".join(columns), *(",".join(map(str, row)) for row in zip(*columns.values(), strict=True))])


def build_dice_csv(level_sizes):
    sites = np.repeat(["a", "b", "c"], level_sizes)
    dice = np.random.default_rng(0).uniform(0.6, 0.95, len(sites)).round(7)
    dice[-1] = 0.1173829
    return format_csv(id=[f"subject-{index:05}" for index in range(len(sites))], site=sites, dice=dice)


def count_rows_above_roc_points(ranking):
    row_counts = np.multiply(ranking.roc.x, ranking.rows.negative) + np.multiply(ranking.roc.y, ranking.rows.positive)
    return np.rint(row_counts).astype(int)


def extract_text(path):
    content = path.read_bytes()
    if path.suffix == ".pdf":
        return " ".join(page.extract_text() for page in PdfReader(io.BytesIO(content)).pages)
    if path.suffix == ".docx":
        content = zipfile.ZipFile(io.BytesIO(content)).read("word/document.xml")
    if path.suffix in (".docx", ".html", ".svg"):
        return html.unescape(re.sub(r"(?s)<style\b.*?</style>|<[^>]*>", " ", content.decode()))
    return content.decode()


@pytest.mark.parametrize(("seed", "subject_count", "rows_per_subject"), [(0, 40, 1), (1, 300, 1), (2, 60, 4)])
def test_the_cuts_of_all_curves_together_are_five_subjects_apart(seed, subject_count, rows_per_subject):
    rng = np.random.default_rng(seed)
    subject = np.arange(subject_count).repeat(rows_per_subject)
    risk = (rng.uniform(0.02, 0.95, subject_count)[subject] + rng.uniform(0, 0.01, len(subject))).round(8)
    truth = rng.random(len(risk)) < risk
    descriptives = analyse_csv(
        format_csv(subject=subject, truth=truth.astype(int), risk=risk),
        data={"file": "data.csv", "id": None, "cluster": "subject"},
        models={"ai": {"probability": "risk", "operating_point": {"threshold": 0.437}}},
        endpoints={"auc": {"metric": "auc"}},
    ).descriptives.models["ai"]
    thresholds = [0.437, *descriptives.scores.positive.edges[1:-1], *descriptives.risks.net_benefit.x]
    cuts = {int((risk < threshold).sum()) for threshold in thresholds}
    cuts |= set(len(risk) - count_rows_above_roc_points(descriptives.ranking))
    cuts |= set(np.cumsum([group.rows for group in descriptives.risks.groups]))
    intervals = [np.argsort(risk)[start:stop] for start, stop in pairwise(sorted(cuts))]
    assert len(intervals) >= 3
    assert min(len(set(subject[rows])) for rows in intervals) >= 5
    if subject_count == 300:
        assert all(0 < truth[rows].sum() < len(rows) for rows in intervals)


def test_lower_scores_can_be_positive():
    rng = np.random.default_rng(3)
    score = rng.integers(0, 40, 120)
    model = {"score": "score", "positive_when": "low", "operating_point": {"threshold": 15}}
    csv = format_csv(id=range(120), truth=(rng.random(120) > score / 40).astype(int), score=score)
    scores = analyse_csv(csv, models={"ai": model}).descriptives.models["ai"].scores
    assert not any(0 < count < 5 for count in np.add(scores.positive.counts, scores.negative.counts))


@pytest.mark.parametrize("seed", range(20))
def test_each_point_of_a_scatter_plot_covers_five_subjects(seed):
    rng = np.random.default_rng(seed)
    subject_count = rng.integers(5, 400)
    x_bin, y_bin = rng.binomial(20, 0.5, (2, subject_count)).repeat(2, axis=1)
    cells = pool_sparse_cells(x_bin, y_bin, np.arange(subject_count).repeat(2), 5)
    x, y, row_counts = np.array(cells).T
    assert (row_counts.sum(), row_counts.min() >= 10) == (2 * subject_count, True)
    assert np.average([x, y], axis=1, weights=row_counts) == pytest.approx([x_bin.mean(), y_bin.mean()], abs=0.5)


@pytest.mark.parametrize(
    ("metric", "level_sizes", "expected_withheld"),
    [
        ("mean", (30, 20, 1), "bc"),
        ("mean", (30, 0, 4), "ac"),
        ("mean", (30, 3, 2), "bc"),
        ("mean", (30, 5, 5), ""),
        ("median", (30, 20, 9), "c"),
    ],
)
def test_a_small_level_is_withheld_and_cannot_be_derived_from_the_total(metric, level_sizes, expected_withheld):
    endpoints = {"dice": {"metric": metric, "measure": "dice"}}
    findings = analyse_csv(
        build_dice_csv(level_sizes), **DICE_SECTIONS, endpoints=endpoints, subgroups={"site": SITE_SUBGROUP}
    )
    levels = {level: by_endpoint["dice"] for level, by_endpoint in findings.subgroups["site"].levels.items()}
    assert "".join(level for level, finding in levels.items() if finding.withheld) == expected_withheld
    assert all(levels[level].estimate is levels[level].lower is None for level in expected_withheld)
    assert findings.endpoints["dice"].estimate is not None
    assert bool(findings.endpoints["dice"].other_intervals) == (metric == "mean")
    histogram = findings.descriptives.models["ai"].measures["dice"].histogram
    assert not any(0 < count < 5 for count in histogram.counts)
    assert histogram.edges[0] >= 0.5


def test_a_filter_cannot_isolate_one_subject():
    endpoints = {"c": MEAN_DICE | {"where": {"site": ["c"]}}, "a": MEAN_DICE | {"where": {"site": ["a"]}}}
    findings = analyse_csv(build_dice_csv((30, 0, 1)), **DICE_SECTIONS, endpoints=endpoints)
    assert [finding.withheld for finding in findings.endpoints.values()] == [True, False]
    assert findings.descriptives.models["ai"].measures["dice"].mean is None


@pytest.mark.parametrize(("subject_count", "is_withheld"), [(7, True), (10, False)])
def test_a_filtered_median_does_not_publish_the_extremes_of_a_small_group(subject_count, is_withheld):
    endpoints = {"c": {"metric": "median", "measure": "dice", "where": {"site": ["c"]}}}
    findings = analyse_csv(build_dice_csv((30, 0, subject_count)), **DICE_SECTIONS, endpoints=endpoints)
    finding = findings.endpoints["c"]
    assert (finding.withheld, finding.lower is None) == (is_withheld, is_withheld)


def test_no_document_holds_an_identifier_or_the_value_of_one_subject(study):
    hypothesis = {"type": "superiority", "goal": 0.5}
    results = study.write_files(
        build_dice_csv((30, 20, 1)),
        **DICE_SECTIONS,
        endpoints={"dice": MEAN_DICE | {"role": "primary", "hypothesis": hypothesis}},
        subgroups={"site": SITE_SUBGROUP | {"claim": True, "heterogeneity": True}},
    ).lock_and_run(report=True)
    texts = {path: extract_text(path) for path in study.output_directory.rglob("*.*") if path.is_file()}
    # The search can succeed: each kind of document shows the published mean.
    published_mean = f"{results.endpoints['dice'].estimate:.3f}"
    assert {path.suffix for path, text in texts.items() if published_mean in text} >= {".pdf", ".docx", ".html", ".csv"}
    assert not [path.name for path, text in texts.items() if re.search(r"subject-0|0\.117|11\.7\b", text)]
    assert [step.p_value is None for step in results.stages[-1].steps if "/b/" in step.hypothesis] == [True]


def test_results_of_the_first_release_are_coarsened_before_rendering():
    stored, _ = read_results(ROOT / "tests/locking/format-1/out")
    published = redact_results(stored)
    assert (stored.min_subject_count, published.endpoints) == (1, stored.endpoints)
    for model in published.descriptives.models.values():
        assert np.diff(count_rows_above_roc_points(model.ranking)).min() >= 5
        assert model.scores is None
