import math
import os
import socket
import sys

import pytest
from distributed import LocalCluster

import planlock
from planlock.parallel import map_in_parallel


def test_results_keep_their_order_locally_and_on_a_cluster(cluster):
    for dask in (None, cluster):
        squares = (number**2 for number in range(30))
        roots = map_in_parallel(math.isqrt, squares, total=30, description="Roots", dask=dask, prefer="threads")
        assert roots == list(range(30))


def assert_run_is_rejected_before_reading(study, address, expected_message):
    planlock.lock(study.protocol)
    with pytest.raises(planlock.UsageError, match=expected_message):
        planlock.run(study.protocol, study.output_directory, dask=address)
    assert [entry.event for entry in planlock.status(study.protocol).evidence.log] == ["locked"]


def test_a_cluster_without_workers_is_rejected(study, monkeypatch):
    monkeypatch.setattr("planlock.parallel.WORKER_TIMEOUT_SECONDS", 0.1)
    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
    with LocalCluster(n_workers=0, processes=False, **options) as empty_cluster:
        assert_run_is_rejected_before_reading(study, empty_cluster.scheduler_address, "0 workers")


def test_an_unreachable_scheduler_is_rejected(study, monkeypatch):
    monkeypatch.setattr("planlock.parallel.CONNECTION_TIMEOUT_SECONDS", 0.2)
    # A bound socket that does not listen reserves the port and refuses every connection.
    with socket.socket() as closed_socket:
        closed_socket.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed_socket.getsockname()[1]}"
        assert_run_is_rejected_before_reading(study, address, "No Dask scheduler responds")


def test_a_worker_with_another_version_is_rejected(study, cluster, monkeypatch):
    monkeypatch.setattr("distributed.Client.run", lambda *_, **__: {"worker-1": "0.0.1"})
    assert_run_is_rejected_before_reading(study, cluster, "planlock is 0.0.1")


def test_a_missing_cluster_extra_is_reported(study, cluster, monkeypatch):
    # Python imports `sitecustomize` at start-up, and None in `sys.modules` makes an import fail.
    (study.directory / "sitecustomize.py").write_text("import sys\nsys.modules['distributed'] = None\n")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(study.directory), *sys.path]))
    planlock.lock(study.protocol)
    process = study.run_command("run", "study.yaml", "--out", "out", "--dask", cluster)
    assert (process.returncode, ".[cluster]" in process.stderr) == (2, True)
