import doctest
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from pydantic import ValidationError

import planlock
from planlock.protocol.plan import Plan
from tests.studies import ROOT
from tools import protocol_reference
from tools.tutorial_data import write_tutorial_files

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
# The protocols of derived-columns.md and time-to-event.md are run beside the tests of those features.
DESIGN_PAGE_NAMES = [
    "analysis-sets",
    "classes-and-ranking",
    "detection",
    "diagnostic-accuracy",
    "method-comparison",
    "risk-bands",
    "risk-models",
    "sampling-weights",
    "segmentation",
    "trials",
]


def extract_code_blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def list_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def collect_validation_errors(values):
    try:
        Plan.model_validate(values)
    except ValidationError as error:
        return error.errors()
    return []


def test_the_tutorial_runs_as_written_in_seven_commands(tmp_path):
    write_tutorial_files(tmp_path)
    steps = [
        f"cp protocol.yaml draft.yaml\ncat > protocol.yaml <<'END'\n{text}END" if kind == "yaml" else text
        for kind, text in extract_code_blocks(DOCS / "tutorial.md")
        if kind != "text"
    ]
    script = "\n".join(steps)
    assert len(re.findall(r"^planlock ", script, re.MULTILINE)) == 7
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(["sh", "-e"], input=script, text=True, cwd=tmp_path, env=environment, check=True)
    pdf_paths = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.pdf")}
    assert pdf_paths == {"rehearsal/report.pdf", "registration/plan.pdf", "out/report.pdf"}
    assert json.loads((tmp_path / "out/results.json").read_bytes())["success"]
    draft, edited = (yaml.safe_load((tmp_path / name).read_bytes()) for name in ("draft.yaml", "protocol.yaml"))
    assert (draft["data"], draft["subgroups"]) == (edited["data"], edited["subgroups"])
    assert draft["reference"]["column"] == edited["reference"]["column"]
    assert draft["sample_size"]["icc"] == edited["sample_size"]["icc"]


@pytest.mark.parametrize("name", DESIGN_PAGE_NAMES)
def test_each_design_page_has_a_protocol_that_runs(name, tmp_path, monkeypatch):
    # Sizing by simulation takes seconds for each endpoint, and has its own tests.
    monkeypatch.setattr("planlock.workflow.rehearse.compute_planned_size", lambda plan: None)
    protocols = [text for _, text in extract_code_blocks(DOCS / f"{name}.md") if text.startswith("format: 1")]
    assert protocols
    for index, text in enumerate(protocols):
        path = tmp_path / f"protocol-{index}.yaml"
        path.write_text(text, encoding="utf-8")
        findings = planlock.rehearse(path, tmp_path / f"out-{index}", report=False).endpoints
        assert [key for key, finding in findings.items() if finding.lower is None] == []


@pytest.mark.parametrize(
    "page", [page for page in PAGES if ">>> " in page.read_text("utf-8")], ids=lambda page: page.name
)
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert doctest.testfile(str(page), module_relative=False, encoding="utf-8").failed == 0


def test_the_protocol_reference_is_current():
    assert protocol_reference.PAGE_PATH.read_text(encoding="utf-8") == protocol_reference.render_page(), (
        "Run python -m tools.protocol_reference"
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_protocol_excerpts_use_real_keys_and_values(page):
    excerpts = [yaml.load(text, yaml.BaseLoader) for kind, text in extract_code_blocks(page) if kind == "yaml"]
    errors = [
        error
        for values in excerpts
        if values.keys() & Plan.model_fields.keys()
        for error in collect_validation_errors(values)
    ]
    # An excerpt leaves out sections, and cuts long values short.
    assert [error for error in errors if error["type"] != "missing" and not str(error["input"]).endswith("...")] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_target_exists(page):
    links = re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8"))
    targets = [(page.parent / path if path else page, anchor) for path, anchor in links]
    assert [path for path, _ in targets if not path.exists()] == []
    assert [(path.name, anchor) for path, anchor in targets if anchor and anchor not in list_anchors(path)] == []
