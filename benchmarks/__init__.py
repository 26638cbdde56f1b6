"""Benchmarks: `python -m benchmarks [--smoke] [NAME...]`.

Each module but `measure` is one benchmark. Its docstring says what it measures, and its `run_benchmark()` prints the
figures and returns whether the target was met. Targets are ratios within one run, so they hold on any machine.
"""
