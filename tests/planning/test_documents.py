"""The planning commands, as a user meets them."""

import hashlib
import json

import pytest
from pypdf import PdfReader

import planlock
from planlock.reporting.sections import sample_size

SE = {
    "role": "primary",
    "metric": "sensitivity",
    "interval": "clopper_pearson",
    "hypothesis": {"type": "superiority", "goal": 0.8},
    "assume": {"value": 0.9},
}


@pytest.fixture
def planned(study):
    return study.write_files(endpoints={"se": SE}, sample_size={"enriched_to": 0.5})


def extract_page_texts(path):
    return [page.extract_text() for page in PdfReader(path).pages]


def test_json_gives_the_sizes_and_leaves_no_file(planned):
    text = json.loads(planned.run_command("plan", "study.yaml", "--json").stdout)
    assert (text["endpoints"]["se"]["needed"], text["subjects"]) == (113, 226)
    assert not planned.lock.exists()


def test_the_analysis_plan_bears_the_digest_that_the_lock_gives(planned):
    planned.data.unlink()
    planlock.plan(planned.protocol, out=planned.output_directory)
    digest = planlock.lock(planned.protocol).sha256
    assert hashlib.sha256((planned.output_directory / "plan.json").read_bytes()).hexdigest() == digest
    text = extract_page_texts(planned.output_directory / "plan.pdf")
    assert all(digest in page for page in text)
    assert all(words in " ".join(text) for words in ("226 subjects", "Clopper", "Power of se", "Signature"))
    with pytest.raises(planlock.UsageError, match="replaces nothing"):
        planlock.plan(planned.protocol, out=planned.output_directory)


def test_every_page_of_a_rehearsal_says_so(planned):
    planlock.rehearse(planned.protocol, planned.output_directory)
    assert all("rehearsal" in page.lower() for page in extract_page_texts(planned.output_directory / "report.pdf"))


def test_the_report_sets_planned_against_achieved_size(planned):
    (row,) = list(sample_size.build_achieved_size(planned.lock_and_run()))[-1].body
    assert [cell.text for cell in row][2:] == ["113", "51", "positive subjects", "Short by 62"]


def test_plan_points_out_an_underpowered_claim(planned):
    planned.edit_protocol("enriched_to: 0.5", "enriched_to: 0.5\n  subjects: 120")
    # 60 rows reject from 55 hits, whose chance at 0.9 is 0.437.
    assert planlock.plan(planned.protocol).warnings == (
        "Endpoint `se` is underpowered: 120 subjects give 44% power, not 80%.",
    )


def test_a_plan_that_cannot_be_simulated_says_why(study):
    with pytest.raises(planlock.ProtocolError, match="`se`: It has no `assume`"):
        planlock.plan(study.protocol, simulate=True)
