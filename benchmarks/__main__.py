import argparse
import importlib
import logging
import os
import pkgutil
import sys

import benchmarks
from benchmarks.measure import SMOKE_VARIABLE
from planlock.provenance.fingerprints import isolate_state_directory

BENCHMARK_NAMES = [
    module.name for module in pkgutil.iter_modules(benchmarks.__path__) if module.name not in ("__main__", "measure")
]


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("names", nargs="*", choices=BENCHMARK_NAMES, metavar="NAME", help="default: all")
    parser.add_argument("--smoke", action="store_true", help="run at a tiny size, and ignore the targets")
    arguments = parser.parse_args()
    if arguments.smoke:
        os.environ[SMOKE_VARIABLE] = "1"
    logging.disable(logging.WARNING)
    missed = []
    for name in arguments.names or BENCHMARK_NAMES:
        benchmark = importlib.import_module(f"benchmarks.{name}")
        print(f"\n## {name}\n\n{benchmark.__doc__.strip()}\n", flush=True)
        if not benchmark.run_benchmark():
            missed.append(name)
    if arguments.smoke:
        return 0
    print(f"\nMissed: {', '.join(missed)}" if missed else "\nEvery target was met.")
    return int(bool(missed))


if __name__ == "__main__":
    with isolate_state_directory():
        sys.exit(main())
