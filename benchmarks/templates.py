"""The everyday commands on every `init` template, through the CLI and the API, on its own data and on a large set.

The large set is synthetic, from the model of `rehearse`. A CLI time is a whole process, and an API time is a call in a
process that has loaded planlock. It has no target, and serves to find the worst gap.
"""

import tempfile
from pathlib import Path

import yaml

import planlock
from benchmarks.measure import choose_size, measure_cli_and_api, print_table
from planlock.plan_checks.load import read_protocol
from planlock.planning.synthetic_table import write_synthetic_study
from planlock.protocol.child_files import with_synthetic_files
from planlock.workflow.lock import build_stored_plan
from tests.studies import ROOT

TEMPLATES = choose_size(sorted(path.parent.name for path in ROOT.glob("protocols/*/protocol.yaml")), ["wdbc"])
# Each subject of these templates has many rows, or masks.
SUBJECT_COUNTS = {"readers": 10_000, "nodule-detection": 20_000, "segmentation": 200}
DEFAULT_SUBJECT_COUNT = choose_size(100_000, 200)


def replace_test_set(protocol, subject_count):
    """Point `protocol` to a synthetic test set of `subject_count` subjects."""
    written = with_synthetic_files(read_protocol(protocol))
    write_synthetic_study(build_stored_plan(written, protocol), subject_count, 0, protocol.parent)
    sections = written.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude_none=True)
    protocol.write_text(yaml.safe_dump(sections, sort_keys=False), "utf-8")


def create_protocols(directory, template):
    return [planlock.init(directory / interface, template=template) for interface in ("cli", "api")]


def measure_run(protocols, **options):
    for protocol in protocols:
        planlock.lock(protocol)
    return measure_cli_and_api("run", protocols, out=lambda protocol: protocol.with_name("out"), **options)


def measure_template(directory, template):
    protocols = create_protocols(directory / "small", template)
    yield measure_cli_and_api("plan", protocols)
    yield measure_run(protocols, report=False)
    if choose_size(True, False):
        yield measure_cli_and_api("report", [protocol.with_name("out") for protocol in protocols])
    protocols = create_protocols(directory / "large", template)
    for protocol in protocols:
        replace_test_set(protocol, SUBJECT_COUNTS.get(template, DEFAULT_SUBJECT_COUNT))
    yield measure_run(protocols, report=False)


def iter_table_rows(directory):
    for template in TEMPLATES:
        costs = list(measure_template(directory / template, template))
        times = (f"{cli_seconds:.1f}; {api_seconds:.1f}" for cli_seconds, _, api_seconds in costs)
        yield template, *times, costs[-1][1]


def run_benchmark():
    header = ("CLI; API, s", "`plan`", "`run --no-report`", "`report`", "Large `run --no-report`", "Its peak, MB")
    with tempfile.TemporaryDirectory() as directory:
        print_table(header, iter_table_rows(Path(directory)))
    return True
