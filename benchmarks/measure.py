"""Timing, peak memory and tables for the benchmarks."""

import os
import subprocess
import sys
import timeit
from functools import partial
from typing import NamedTuple

import planlock

SMOKE_VARIABLE = "PLANLOCK_BENCHMARK_SMOKE"
PLANLOCK_COMMAND = (sys.executable, "-c", "from planlock.cli.app import main; main()")
# A child inherits its parent's peak memory, so a small process stands between.
_METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class ProcessCost(NamedTuple):
    seconds: float
    megabytes: float


def choose_size(full, smoke):
    """Return `smoke` under `--smoke`, otherwise `full`."""
    return smoke if os.environ.get(SMOKE_VARIABLE) else full


def measure_seconds(call, repeats=3, warm_up=True, calls=1):
    """The shortest wall time of a call. The warm-up leaves out imports and compilation."""
    if warm_up:
        call()
    return min(timeit.repeat(call, number=calls, repeat=choose_size(repeats, 1))) / calls


def measure_process_cost(*command, cwd=None):
    """Return the wall time and peak resident memory of a process, such as `*PLANLOCK_COMMAND, "run"`. Needs Unix."""
    process = subprocess.run([sys.executable, "-S", "-c", _METER, *map(str, command)], cwd=cwd, capture_output=True)
    if process.returncode:
        raise RuntimeError(process.stderr.decode())
    elapsed, peak = map(float, process.stdout.split())
    return ProcessCost(elapsed, peak / (2**20 if sys.platform == "darwin" else 2**10))


def measure_cli_and_api(command, arguments, **options):
    """Run `command` on the first argument in a process, and on the second through the API.

    Return the seconds and peak megabytes of the process, and the seconds of the call.
    """
    flags = []
    for name, value in options.items():
        flag = name.replace("_", "-")
        flags += (
            [f"--no-{flag}"] if value is False else [f"--{flag}", value(arguments[0]) if callable(value) else value]
        )
    cost = measure_process_cost(*PLANLOCK_COMMAND, command, *filter(None, arguments[:1]), *flags)
    keywords = {name: value(arguments[1]) if callable(value) else value for name, value in options.items()}
    call = partial(getattr(planlock, command), *filter(None, arguments[1:]), **keywords)
    return *cost, measure_seconds(call, repeats=1, warm_up=False)


def print_table(header, rows):
    """A Markdown table, printed row by row as the rows are measured."""
    print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    for row in rows:
        print("|", " | ".join(map(_format_cell, row)), "|", flush=True)
    print()


def _format_cell(value):
    if isinstance(value, str):
        return value
    return f"{value:,.0f}" if isinstance(value, int) or value >= 100 else f"{value:.3g}"
