"""The difference between two models, or two arms, in a limit of agreement, a correlation or a Deming coefficient."""

from functools import partial

from planlock.catalogue.agreement import get_superiority_method_name
from planlock.catalogue.specs import MethodSelector, Side
from simulations.groups.agreement import Setting, compute_true_values, draw_samples
from simulations.harness import Cell, Group, Target, evaluate_targets


def iter_targets(setting):
    for name, true_value in compute_true_values(setting).items():
        build_target = partial(Target, name, true_value, "delta_method", sides=tuple(Side))
        yield build_target(label=f"{name} difference")
        method_name = get_superiority_method_name(MethodSelector(name, False, setting.comparison_kind))
        # The null hypothesis of superiority holds where the models have the same error variance.
        if method_name and setting.second_error_factor == 1:
            yield build_target(label=f"{name} difference, superiority", default=method_name)


def run_trial(setting, rng):
    samples = draw_samples(setting, rng)
    cases = [(target, samples) for target in iter_targets(setting)]
    return evaluate_targets(cases, rng, clustered=setting.max_pair_count > 1, comparison_kind=setting.comparison_kind)


def build_cell(*arguments, replicates=2000, comparison_kind="paired", **fields):
    setting = Setting(*arguments, comparison_kind=comparison_kind, **fields)
    return Cell(setting.format_description(), partial(run_trial, setting), replicates)


build_reporting_cell = partial(build_cell, replicates=4000)

GROUP = Group(
    selection=[
        build_cell(50),
        build_cell(50, "uniform", second_error_factor=1),
        build_cell(50, "lognormal", is_proportional=True),
        build_cell(50, "uniform", is_proportional=True, comparison_kind="unpaired"),
        build_cell(55, "uniform", 0.3, is_proportional=True),
        build_cell(60, error_sd=0.2, second_error_factor=1),
        build_cell(50, "lognormal", 0.2, comparison_kind="unpaired", second_error_factor=1.3),
        build_cell(50, "uniform", is_proportional=True, second_error_factor=2),
        build_cell(50, "lognormal", is_proportional=True, second_error_factor=1, has_constant_second_sd=True),
        build_cell(52, "uniform", 0.28, is_proportional=True, bias=0.05, second_error_factor=1.6),
        build_cell(55, error_sd=0.3, bias=0.15, second_error_factor=1),
        build_cell(50, "lognormal", 0.25, bias=0.05, comparison_kind="unpaired", second_error_factor=1.35),
        build_cell(60, "uniform", 0.2, is_proportional=True, second_error_factor=1, has_constant_second_sd=True),
        build_cell(32, "lognormal", 0.25, max_pair_count=4, second_error_factor=1.25),
    ],
    reporting=[
        build_reporting_cell(54, "uniform", 0.26, is_proportional=True, bias=0.08, second_error_factor=1.9),
        build_reporting_cell(58, error_sd=0.27, bias=0.12, second_error_factor=1),
        build_reporting_cell(52, "lognormal", 0.22, bias=0.08, comparison_kind="unpaired", second_error_factor=1.4),
        build_reporting_cell(
            56, "uniform", 0.23, is_proportional=True, second_error_factor=1, has_constant_second_sd=True
        ),
        build_reporting_cell(34, "lognormal", 0.22, max_pair_count=4, second_error_factor=1.3),
    ],
)
