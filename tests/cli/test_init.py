import json

import jsonschema
import pytest
import yaml

import planlock
from planlock.cli.starting import TEMPLATE_HELP
from tests.studies import ROOT


@pytest.mark.parametrize("template", sorted(path.parent.name for path in ROOT.glob("protocols/*/protocol.yaml")))
def test_each_template_locks_runs_and_passes_its_audit(tmp_path, template):
    protocol = planlock.init(tmp_path / "study", template=template)
    text = protocol.read_text(encoding="utf-8")
    schema = protocol.with_name(text.splitlines()[0].partition("$schema=")[2])
    jsonschema.validate(yaml.safe_load(text), json.loads(schema.read_text()))
    planlock.lock(protocol)
    assert planlock.run(protocol, tmp_path / "out", report=False).success is not None
    assert planlock.audit(tmp_path / "out", data=protocol.with_name("test-set.csv")).passed
    assert template in TEMPLATE_HELP


def test_nothing_is_replaced(tmp_path):
    (tmp_path / "test-set.csv").write_text("mine")
    with pytest.raises(planlock.UsageError, match="replaces nothing"):
        planlock.init(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
