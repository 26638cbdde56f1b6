import pytest
from hypothesis import settings
lazy from distributed import LocalCluster

from tests.studies import Study

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def isolate_state_directory(tmp_path_factory):
    """Keep the fingerprints of test data out of the user's home directory."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("PLANLOCK_STATE_DIRECTORY", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path).write_files()


@pytest.fixture
def cluster():
    """The address of a Dask cluster on the loopback interface."""
    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None, "worker_dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=False, **options) as local_cluster:
        yield local_cluster.scheduler_address
