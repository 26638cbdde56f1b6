"""Every command and every core metric, through the CLI and the API, at three sizes of synthetic data.

A CLI time is a whole process, with its peak memory. An API time is a call in a process that has loaded planlock.
The study holds those metrics, and a BCa interval takes 1,000 resamples. Only the commands without data
have an endpoint to size, an AUC. It has no target, and serves to find the worst gap.
"""

import itertools
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

import planlock
from benchmarks.measure import choose_size, measure_cli_and_api, measure_seconds, print_table
from planlock.catalogue import core_metrics
from tests.stats.metric_cases import build_sample, list_parameter_sets, simulate_risks

SIZES = choose_size((200, 20_000, 1_000_000), (200,))
RESAMPLES = 1000
BCA = {"interval": "bootstrap_bca"}
# A plan has one reference, so metrics of numbers are timed through `estimate` alone, as are rankings.
IN_STUDY = [metric for metric in core_metrics.SECTION.metrics if metric.input_kind != "value" and not metric.per_query]
IN_STUDY = choose_size(IN_STUDY, [metric for metric in IN_STUDY if metric.name == "auc"])
EXTRA_KEYS = {"event": {"event": {"truth": [1]}}, "measure": {"model": "contour", "measure": "dice"}}
CLAIM = {"role": "primary", "hypothesis": {"type": "superiority", "goal": 0.7}}


def _generate_table(rows):
    truth, risk = simulate_risks(rows)
    patient = np.arange(rows) // 3
    return pd.DataFrame({"id": range(rows), "patient": patient, "site": patient % 3, "truth": 1 * truth, "risk": risk})


def _write_protocol(study_directory, data, clusters=False, bca=False, subgroups=False, **auc_keys):
    endpoints = {
        metric.name: {
            "metric": metric.name,
            **list_parameter_sets(metric)[0],
            **EXTRA_KEYS.get(metric.input_kind, {"model": "ai"}),
        }
        | (BCA if bca else {})
        for metric in IN_STUDY
    }
    by_site = {"column": "site", "levels": [0, 1, 2], "endpoints": list(endpoints)}
    plan = {
        "format": 1,
        "study": {"id": "benchmark", "title": "A synthetic study"},
        "data": {"file": f"../{data.name}", "id": "id", **({"cluster": "patient"} if clusters else {})},
        "reference": {"column": "truth", "positive": [1], "negative": [0]},
        "models": {
            "ai": {"probability": "risk", "operating_point": {"threshold": 0.3}},
            "contour": {"measures": {"dice": "risk"}},
        },
        "endpoints": endpoints | {"auc": endpoints["auc"] | CLAIM | auc_keys},
        "subgroups": {"site": by_site} if subgroups else {},
        "bootstrap": {"resamples": RESAMPLES},
        "sample_size": {"prevalence": 0.3, **({"rows_per_subject": 3, "icc": 0.1} if clusters else {})},
    }
    study_directory.mkdir()
    (study_directory / "study.yaml").write_text(yaml.safe_dump(plan))
    return study_directory / "study.yaml"


def _get_sibling_path(name):
    return lambda protocol: protocol.with_name(name)


def _measure_commands_without_data(study_directory, data):
    protocols = [
        _write_protocol(study_directory / interface, data, assume={"value": 0.8}) for interface in ("cli", "api")
    ]
    key = study_directory / "key"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    yield "init", *measure_cli_and_api("init", [study_directory / "first", study_directory / "second"])
    yield "schema", *measure_cli_and_api("schema", [None, None])
    for command in choose_size(("check", "plan", "lock", "stamp", "status"), ("lock",)):
        yield command, *measure_cli_and_api(command, protocols)
    yield "sign", *measure_cli_and_api("sign", protocols, key=key, signer="benchmark", role="statistician")
    for protocol in protocols:
        protocol.write_text(protocol.read_text().replace("goal: 0.7", "goal: 0.71"))
    yield "amend", *measure_cli_and_api("amend", protocols, reason="A benchmark")
    yield "rehearse", *measure_cli_and_api("rehearse", protocols, out=_get_sibling_path("rehearsal"), report=False)
    if choose_size(True, False):
        yield "validate", *measure_cli_and_api("validate", [None, None])


def _measure_commands_with_data(study_directory, data):
    for options in choose_size(itertools.product((False, True), repeat=3), [(False,) * 3]):
        names = [name for name, is_enabled in zip(("clusters", "BCa", "subgroups"), options, strict=True) if is_enabled]
        protocols = [
            _write_protocol(study_directory / f"{interface}{options}", data, *options) for interface in ("cli", "api")
        ]
        if not any(options):
            yield "check --data", *measure_cli_and_api("check", protocols, data=data)
        for protocol in protocols:
            planlock.lock(protocol)
        if not any(options):
            yield (
                "release",
                *measure_cli_and_api(
                    "release", protocols, key=study_directory.parent / "light/key", signer="benchmark"
                ),
            )
        yield (
            ", ".join(["run", *names]),
            *measure_cli_and_api("run", protocols, out=_get_sibling_path("out"), report=False),
        )
        if not any(options):
            output_directories = [protocol.with_name("out") for protocol in protocols]
            yield "audit", *measure_cli_and_api("audit", output_directories, data=data)
            if choose_size(True, False):
                yield "report", *measure_cli_and_api("report", output_directories)


def _measure_estimates(metric):
    for rows in SIZES:
        sample, cluster = build_sample(metric, *simulate_risks(rows), None), {"cluster": np.arange(rows) // 3}
        for options in ({}, cluster, BCA, BCA | cluster):
            keywords = list_parameter_sets(metric)[0] | options | (cluster if metric.per_query else {})
            call = partial(planlock.estimate, metric.name, sample.truth, sample.output, resamples=RESAMPLES, **keywords)
            yield measure_seconds(call, repeats=1, warm_up=rows == SIZES[0])


def run_benchmark():
    with tempfile.TemporaryDirectory() as name:
        for rows in ("light", *SIZES):
            study_directory = Path(name, str(rows))
            study_directory.mkdir()
            _generate_table(SIZES[0] if rows == "light" else rows).to_csv(
                data := study_directory / "data.csv", index=False
            )
            costs = list(
                (_measure_commands_without_data if rows == "light" else _measure_commands_with_data)(
                    study_directory, data
                )
            )
            title = "Without data" if rows == "light" else f"{rows:,} rows"
            print_table((title, "CLI, s", "Peak, MB", "API, s"), costs)
    variants = ("default", "clusters", "BCa", "BCa, clusters")
    header = ("`estimate`, s", *(f"{rows:,} rows, {interface}" for rows in SIZES for interface in variants))
    print_table(header, ((metric.name, *_measure_estimates(metric)) for metric in core_metrics.SECTION.metrics))
    return True
