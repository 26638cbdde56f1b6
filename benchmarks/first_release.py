"""The everyday commands against version 0.1.0, as whole processes on that version's screening example.

Targets: `run --no-report` 5 times as fast, `run` 2 times, and `plan` and `plan --simulate` 3 times. Version 0.1.0 is
taken from the git history and runs on the same libraries; it also needs the package `lazy-loader`.
"""

import io
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from benchmarks.measure import choose_size, measure_process_cost, print_table
from tests.studies import ROOT

FIRST_RELEASE = "2c72a45"
TARGETS = {"run --no-report": 5, "run": 2, "plan": 3, "plan --simulate": 3}
REPEATS = choose_size(2, 1)
# Worker processes inherit the environment, and not `sys.path`.
LAUNCHER = """import os, sys
os.environ["PYTHONPATH"] = sys.argv.pop(1)
sys.path.insert(0, os.environ["PYTHONPATH"])
from planlock.cli.app import main
main()"""


def extract_first_release(directory):
    archive = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=ROOT, capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as members:
        members.extractall(directory)
    subprocess.run([sys.executable, "-m", "compileall", "-q", directory / "src"], check=True)


def measure_command_seconds(source_directory, example_directory, command):
    """Return the shortest time of `command`, each time on a newly locked copy of the example."""
    launcher = (sys.executable, "-c", LAUNCHER, source_directory)
    name, *options = command.split()
    if name == "run":
        options += ["--out", "out"]
    times = []
    for _ in range(REPEATS):
        with tempfile.TemporaryDirectory() as directory:
            study_directory = shutil.copytree(example_directory, Path(directory, "study"))
            measure_process_cost(*launcher, "lock", "protocol.yaml", cwd=study_directory)
            times.append(measure_process_cost(*launcher, name, "protocol.yaml", *options, cwd=study_directory).seconds)
    return min(times)


def run_benchmark():
    if choose_size(False, True):
        # A shallow clone has no history to compare with.
        print(measure_command_seconds(ROOT / "src", ROOT / "protocols" / "wdbc", "run --no-report"))
        return True
    rows = []
    with tempfile.TemporaryDirectory() as directory:
        extract_first_release(Path(directory))
        example_directory = Path(directory, "protocols", "screening")
        for command, target in TARGETS.items():
            earlier, current = (
                measure_command_seconds(root / "src", example_directory, command) for root in (Path(directory), ROOT)
            )
            rows.append((f"`{command}`", earlier, current, earlier / current, target))
    print_table(("Command", "0.1.0, s", "Now, s", "Ratio", "Target"), rows)
    return all(ratio >= target for *_, ratio, target in rows)
