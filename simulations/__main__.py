"""Measure type I error, power, width and the sample size ratio, and store them in simulations/data/."""

import argparse
import importlib
import os
import pkgutil
import time

from benchmarks.measure import SMOKE_VARIABLE
from simulations import groups
from simulations.harness import measure_cell
from simulations.rows import Row, store_grid_rows, summarise_rows

GROUP_NAMES = [module.name for module in pkgutil.iter_modules(groups.__path__)]
GRIDS = ("selection", "reporting")


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m simulations", description=__doc__, allow_abbrev=False)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(GROUP_NAMES)}; by default all")
    parser.add_argument("--grid", choices=GRIDS, help="run one grid; by default both")
    parser.add_argument("--fraction", type=float, default=1.0, help="run this fraction of the replicates; only print")
    parser.add_argument("--match", default="", help="run the cells whose setting contains this text; only print")
    parser.add_argument("--smoke", action="store_true", help="run each grid's first cell at a tiny size; only print")
    return parser.parse_args()


def print_cell(cell, measurements):
    print(f"{cell.setting}{' (stress)' if cell.is_stress else ''}")
    for quantity in dict.fromkeys(key.quantity for key in measurements):
        entries = [
            f"{key.method} {measurement.type_i_error:.1%} ×{measurement.size_ratio:.2f}"
            for key, measurement in measurements.items()
            if key.quantity == quantity
        ]
        print(f"    {quantity}: {', '.join(entries)}", flush=True)


def print_summary(rows):
    summaries = summarise_rows(rows, lambda row: (row.quantity, row.method, row.is_default))
    for (quantity, method, is_default), summary in sorted(summaries.items()):
        print(
            f"{quantity}, {method}{' (default)' if is_default else ''}: {summary.cell_count} regular cells, "
            f"type I error mean {summary.mean_type_i_error:.1%} max {summary.max_type_i_error:.1%}, "
            f"size ratio mean {summary.mean_size_ratio:.2f} max {summary.max_size_ratio:.2f}, "
            f"stress max {summary.max_stress_type_i_error:.1%}"
        )


def run_grid(name, grid, options):
    start_time = time.process_time()
    group = importlib.import_module(f"{groups.__name__}.{name}").GROUP
    cells = [cell for cell in getattr(group, grid) if options.match in cell.setting]
    rows = []
    for cell in cells[:1] if options.smoke else cells:
        measurements = measure_cell(cell, grid, options.fraction)
        rows += [Row(name, grid, cell.setting, cell.is_stress, *key, *values) for key, values in measurements.items()]
        if not options.smoke:
            print_cell(cell, measurements)
    print(f"{name}, {grid} grid: {len(rows)} rows in {time.process_time() - start_time:.1f} s of CPU")
    if options.smoke:
        return
    print_summary(rows)
    if options.fraction == 1 and not options.match:
        store_grid_rows(name, grid, rows)


def main():
    options = parse_arguments()
    if options.smoke:
        os.environ[SMOKE_VARIABLE] = "1"
    for name in options.names or GROUP_NAMES:
        for grid in [options.grid] if options.grid else GRIDS:
            run_grid(name, grid, options)


main()
