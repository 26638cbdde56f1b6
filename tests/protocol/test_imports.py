"""Validating and locking a protocol loads no numerical library."""

import subprocess
import sys

from tests.studies import ROOT

SCRIPT = """
import sys
import planlock

for protocol in sys.argv[1:]:
    planlock.lock(protocol)
print(sorted({"numpy", "scipy", "pyarrow"} & sys.modules.keys()))
"""


def test_locking_each_template_imports_no_numerical_library(tmp_path):
    templates = sorted(ROOT.glob("protocols/*/protocol.yaml"))
    protocols = [template.copy(tmp_path / f"{template.parent.name}.yaml") for template in templates]
    process = subprocess.run([sys.executable, "-c", SCRIPT, *protocols], capture_output=True, text=True)
    assert process.stdout == "[]\n", process.stderr
    assert len(list(tmp_path.glob("*.lock"))) == len(templates) > 0
