"""The protocols in the manual pass `check` and run on a synthetic test set."""

import pytest

import planlock
from tests.docs.test_manual import DOCS, extract_code_blocks


@pytest.mark.parametrize("page", ["sampling-weights.md", "risk-bands.md"])
def test_protocol_can_be_rehearsed(tmp_path, page):
    ((_, text),) = extract_code_blocks(DOCS / page)
    # Sizing by simulation is slow, and has its own test.
    text = text.replace("    assume: {value: 0.85}\n", "")
    (tmp_path / "study.yaml").write_text(text, encoding="utf-8")
    results = planlock.rehearse(tmp_path / "study.yaml", tmp_path / "out", report=False)
    assert all(finding.lower < finding.estimate < finding.upper for finding in results.endpoints.values())
