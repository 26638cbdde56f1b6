"""Run independent tasks on local cores or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.metadata import version
from typing import Literal

lazy from distributed import Client
lazy from joblib import Parallel, delayed, effective_n_jobs, parallel_config

from planlock.errors import UsageError, build_missing_extra_error
from planlock.progress import track_progress

CONNECTION_TIMEOUT_SECONDS = 10
WORKER_TIMEOUT_SECONDS = 10
# Different versions of these packages on a worker could give different numbers.
_WORKER_PACKAGES = ("planlock", "numpy", "scipy")


def map_in_parallel[Task, Result](
    function: Callable[[Task], Result],
    tasks: Iterable[Task],
    *,
    total: int,
    description: str = "",
    dask: str | None = None,
    prefer: Literal["processes", "threads"] = "processes",
) -> list[Result]:
    """Return `function(task)` for each of `tasks`, in order. `tasks` is consumed lazily, to bound memory.

    With a `description`, a progress bar counts to `total`. `dask` is a scheduler's address, or None for local cores.
    """
    results: list[Result] = []
    with connect_cluster(dask), track_progress(description, total, enabled=bool(description)) as advance_progress:
        parallel = Parallel(n_jobs=-1, prefer=prefer, return_as="generator")
        for result in parallel(delayed(function)(task) for task in tasks):
            results.append(result)
            advance_progress(1)
    return results


@contextmanager
def preload_workers(module_name: str) -> Iterator[None]:
    """Start the local workers, which import `module_name` while the context is active."""
    parallel = Parallel(n_jobs=-1, return_as="generator")
    pending_imports = parallel(delayed(_import_module)(module_name) for _ in range(effective_n_jobs(-1)))
    try:
        yield
    finally:
        list(pending_imports)


def _import_module(name: str) -> None:
    # A module cannot be returned to the calling process.
    import_module(name)


def validate_cluster(address: str | None) -> None:
    """Raise `UsageError` unless `address` is None or the address of a cluster that can run planlock's tasks."""
    with connect_cluster(address):
        pass


@contextmanager
def connect_cluster(address: str | None) -> Iterator[None]:
    """Send joblib's tasks to the Dask scheduler at `address` while the context is active. None has no effect."""
    if address is None:
        yield
        return
    try:
        client = Client(address, timeout=CONNECTION_TIMEOUT_SECONDS)  # type: ignore[no-untyped-call]
    except ImportError as error:
        raise build_missing_extra_error("`--dask`", "cluster") from error
    except (OSError, ValueError) as error:
        raise UsageError(f"--dask={address}: No Dask scheduler responds. Check the address, or omit it.") from error
    with client:
        _validate_workers(client, address)
        with parallel_config(backend="dask", client=client):
            yield


def _validate_workers(client: Client, address: str) -> None:
    """joblib waits indefinitely on a cluster without workers, and on a worker that cannot import planlock."""
    try:
        client.wait_for_workers(1, timeout=WORKER_TIMEOUT_SECONDS)
    except TimeoutError as error:
        raise UsageError(
            f"--dask={address}: The cluster has 0 workers after {WORKER_TIMEOUT_SECONDS} s, expected at least 1. "
            "Start a worker, or omit `--dask`."
        ) from error
    for package in _WORKER_PACKAGES:
        expected = version(package)
        for worker, actual in client.run(version, package, on_error="return").items():
            if actual != expected:
                installed = actual if isinstance(actual, str) else "not installed"
                raise UsageError(
                    f"--dask={address}: On worker {worker}, {package} is {installed}, expected {expected}. "
                    "Install the same versions on every worker, or omit `--dask`."
                )
