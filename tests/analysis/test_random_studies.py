"""What must hold in any study, on random ones. `RANDOM_STUDIES=100:2000` runs those seeds instead."""

import math
import os
import random
import re
from contextlib import contextmanager, nullcontext
from unittest import mock

import pytest

import planlock
from planlock.analysis.compare import find_differences
from planlock.document.pdf import PangoMissingError
from planlock.plan_checks.resolve import apply_defaults
from planlock.protocol.nulls import get_better_side, get_null_hypotheses
from planlock.results.findings import Findings
from tests.analysis.helpers import analyse_csv, build_plan
from tests.analysis.random_studies import generate_random_study

SEEDS = range(*map(int, os.environ.get("RANDOM_STUDIES", "0:10").split(":")))
ALPHA = 0.025
# A limit may sit on its null value, where rounding decides the side.
TOLERANCE = 1e-9


@contextmanager
def suppress_empty_column_error():
    try:
        yield
    except planlock.DataError as refusal:
        if not re.search("No row has|excludes every row", str(refusal)):
            raise
        pytest.skip("The draw left a column empty.")


def iter_findings(results):
    yield from results.endpoints.values()
    for subgroup in results.subgroups.values():
        yield from subgroup.contrasts
        for level in subgroup.levels.values():
            yield from level.values()
    for analysis in results.sensitivity_analyses:
        yield from analysis.endpoints.values()


def check_flow(flow):
    assert flow.read == flow.analysed + sum(step.rows for step in flow.steps)
    assert flow.subjects_read == flow.subjects_analysed + sum(step.subjects for step in flow.steps)
    for arm in flow.arms.values():
        check_flow(arm)


def compute_limit_margin(hypothesis, lower, upper):
    """By how much the limits clear the null values."""
    above = math.inf if hypothesis.above is None else (-math.inf if lower is None else lower) - hypothesis.above
    below = math.inf if hypothesis.below is None else hypothesis.below - (math.inf if upper is None else upper)
    return min(above, below)


def check_finding(finding):
    assert finding.reason or None not in (finding.estimate, finding.lower, finding.upper)
    assert finding.lower is None or finding.upper is None or finding.lower < finding.upper
    if not (hypothesis := finding.hypothesis):
        assert finding.verdict is None
        return
    if finding.p_value is None:
        assert finding.verdict in (None, "not_estimable", "not_tested")
        return
    assert 0 <= finding.p_value <= 1
    if not hypothesis.test:
        cleared = compute_limit_margin(hypothesis, finding.lower, finding.upper)
        assert cleared > -TOLERANCE if finding.p_value <= ALPHA else cleared < TOLERANCE
    if finding.verdict == "met":
        assert finding.p_value * (1 - TOLERANCE) <= finding.p_adjusted <= ALPHA
    elif finding.verdict == "not_met" and hypothesis.estimate_must_reach is None:
        assert finding.p_adjusted > ALPHA
    if (bounds := finding.simultaneous) and finding.verdict == "met":
        assert compute_limit_margin(hypothesis, bounds.lower, bounds.upper) > -TOLERANCE


def check_stages(results):
    opened = True
    for stage in results.stages:
        assert stage.opened == opened
        assert opened or {step.verdict for step in stage.steps} == {"not_tested"}
        opened &= all(step.verdict == "met" for step in stage.steps)
    if results.stages:
        primary = results.stages[0]
        needed = all if primary.procedure == "all" else any
        assert results.success == needed(step.verdict == "met" for step in primary.steps)
    else:
        assert results.success is None


@pytest.mark.parametrize("seed", SEEDS)
@suppress_empty_column_error()
def test_a_random_study_is_consistent(seed):
    study = generate_random_study(seed)
    results = analyse_csv(study.to_csv(), **study.sections)

    assert results.flow.read == len(study.rows)
    check_flow(results.flow)
    check_stages(results)
    for finding in iter_findings(results):
        check_finding(finding)
    if results.flow.subjects_analysed >= 20:
        assert any(finding.lower is not None for finding in iter_findings(results))
    analysed = results.flow.subjects_analysed if study.sections["data"]["roll_up"] else results.flow.analysed
    for subgroup in results.subgroups.values():
        assert sum(size.rows for size in subgroup.sizes.values()) == analysed

    stored = results.model_dump_json()
    assert Findings.model_validate_json(stored) == results
    assert not any(identifier in stored for identifier in ("row-", "subject-", "reader-0"))
    shuffled = random.Random(seed).sample(study.rows, len(study.rows))
    assert not find_differences(results, analyse_csv(study.to_csv(shuffled), **study.sections))


@pytest.mark.parametrize("seed", SEEDS)
@suppress_empty_column_error()
def test_no_way_to_fill_the_gaps_is_worse_than_the_worst_case(seed):
    study, dice = generate_random_study(seed, sizes=[30], policy="worst_case"), random.Random(seed)
    filled = [dict(row) for row in study.rows]
    for name in ("ai", "old", "event"):
        columns = [column for column in filled[0] if column.split("_")[0] == name]
        whole = [row for row in study.rows if row[columns[0]] not in ("", "unsure")]
        # One donor for all of a subject's rows, since a standalone model's output may not differ among reads.
        donors = {row["patient"]: dice.choice(whole or [row]) for row in filled}
        for row in (row for row in filled if row[columns[0]] in ("", "unsure")):
            row.update({column: donors[row["patient"]][column] for column in columns})
    plan = apply_defaults(build_plan(**study.sections))
    worst, other = (analyse_csv(study.to_csv(rows), **study.sections).endpoints for rows in (study.rows, filled))
    for name, endpoint in plan.endpoints.items():
        assert worst[name].n == other[name].n or endpoint.metric in ("ppv", "npv")
        if None not in (worst[name].estimate, other[name].estimate) and len(get_null_hypotheses(endpoint)) < 2:
            assert get_better_side(endpoint) * (other[name].estimate - worst[name].estimate) > -TOLERANCE


@pytest.mark.parametrize("seed", SEEDS[::10])
@suppress_empty_column_error()
def test_a_random_study_has_a_report_and_passes_its_audit(seed, study, monkeypatch):
    drawn = generate_random_study(seed)
    plan = build_plan(**drawn.sections).model_dump(mode="json", by_alias=True, exclude_unset=True)
    # The PDF is slow, and is made from the same document.
    wait_for_pdf = mock.Mock(side_effect=PangoMissingError("No PDF."))
    monkeypatch.setattr("planlock.document.export.start_pdf_process", lambda: nullcontext(lambda *_: wait_for_pdf))
    study.write_files(drawn.to_csv(), **plan).lock_and_run(report=True)
    page = (study.output_directory / "report.html").read_text(encoding="utf-8")
    assert all(name in page for name in drawn.sections["endpoints"])
    assert not re.search(r"(row|subject)-\d", page)
    assert planlock.audit(study.output_directory, data=study.data).passed
