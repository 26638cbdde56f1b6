"""The family-wise rate of a whole three-stage plan, through the executor. Co-primaries count as one claim."""

from functools import partial
from itertools import compress

import numpy as np
from scipy.special import ndtr, ndtri

from planlock.analysis.execute import iter_supported_claims
from planlock.plan_checks.resolve import resolve_plan
from planlock.protocol.claims import group_claims_by_stage
from planlock.results.flow import Flow
from planlock.rows.cohort import Cohort
from planlock.rows.rows import ColumnValues, OutputKey, Rows
from simulations.harness import Cell, Group, Key, Trial
from tests.analysis.helpers import build_endpoint, build_plan

GOAL, MARGIN = 0.70, 0.05
HIGH_ACCURACY = 0.93


def _build_plan(clustered, primary, later):
    paired = {"role": "secondary", "model": "ai", "versus": "old"}
    return resolve_plan(
        build_plan(
            data={"cluster": "patient"} if clustered else {},
            models={name: {"score": name, "operating_point": {"threshold": 0}} for name in ("ai", "old")},
            endpoints={
                "se": build_endpoint("sensitivity", goal=GOAL, model="ai"),
                "sp": build_endpoint("specificity", goal=GOAL, model="ai"),
                "se_difference": build_endpoint("sensitivity", kind="non_inferiority", margin=MARGIN, **paired),
                "sp_difference": build_endpoint("specificity", **paired),
                "auc_difference": build_endpoint("auc", **paired),
            },
            subgroups={"sex": {"column": "sex", "levels": ["f", "m"], "claim": True}},
            testing={"primary": primary, "secondary": later, "subgroups": later},
        )
    )


def _list_true_nulls(ai, old):
    """`ai` and `old` hold sensitivity and specificity for each sex. Half of the subjects are of each."""

    def compute_auc(model):
        return ndtr((ndtri(model[0])[:, None] + ndtri(model[1])) / np.sqrt(2)).mean()

    differences = (ai - old).mean(axis=1)
    excess = {
        "se": ai[0].mean() - GOAL,
        "sp": ai[1].mean() - GOAL,
        "se_difference": differences[0] + MARGIN,
        "sp_difference": differences[1],
        "auc_difference": compute_auc(ai) - compute_auc(old),
        **{f"sex/{sex}/{name}": ai[i, j] - GOAL for i, name in enumerate(["se", "sp"]) for j, sex in enumerate("fm")},
    }
    return {name for name, value in excess.items() if value < 1e-9}


def _draw_cohort(rng, ai, old, positives, clustered):
    subjects = 3 * positives
    unit = np.repeat(np.arange(subjects), rng.integers(1, 6, subjects) if clustered else 1)
    truth, sex = unit < positives, rng.integers(0, 2, subjects)[unit]

    def draw_noise():
        return np.sqrt(0.5) * (rng.normal(size=subjects)[unit] + rng.normal(size=len(unit)))

    common = draw_noise()
    outputs = {
        OutputKey(name): ColumnValues.from_values(
            np.where(truth, ndtri(model[0])[sex], -ndtri(model[1])[sex]) + np.sqrt(0.5) * (common + draw_noise())
        )
        for name, model in {"ai": ai, "old": old}.items()
    }
    rows = Rows(unit, ColumnValues.from_values(1.0 * truth), outputs, np.zeros_like(unit), levels={"sex": sex})
    flow = Flow(read=len(unit), analysed=len(unit), subjects_read=subjects, subjects_analysed=subjects)
    return Cohort(flow, rows, np.ones(len(unit), bool), unit)


def _run_trial(plans, ai, old, positives, clustered, rng):
    cohort, nulls = _draw_cohort(rng, ai, old, positives, clustered), _list_true_nulls(ai, old)
    trials = {}
    for index, (name, plan) in enumerate(plans.items()):
        claims = [claim for stage in group_claims_by_stage(plan).values() for claim in stage]
        (supported,) = iter_supported_claims(plan, [cohort])
        has_type_i_error = any(str(claim.target) in nulls for claim in compress(claims, supported))
        trials[Key("family-wise error", name, index == 0)] = Trial((has_type_i_error,))
    return trials


def _build_model(sensitivity, specificity):
    return np.array([np.broadcast_to(item, 2) for item in (sensitivity, specificity)])


SCENARIOS = {
    "Every null true": (_build_model(GOAL, GOAL), _build_model(GOAL + MARGIN, GOAL)),
    "One primary null true": (_build_model(GOAL, HIGH_ACCURACY), _build_model(0.5, 0.7)),
    "Secondary nulls true": (_build_model(HIGH_ACCURACY, 0.88), _build_model(HIGH_ACCURACY + MARGIN, 0.88)),
    "Two secondary nulls true, one false": (_build_model(HIGH_ACCURACY, 0.88), _build_model(HIGH_ACCURACY, 0.88)),
    "Subgroup nulls true for one sex": (_build_model((GOAL, 0.999), (GOAL, 0.99)), _build_model(0.5, 0.6)),
}


def _build_cells(positive_count, replicates):
    cells = []
    for clustered in (False, True):
        plans = {
            "all, holm, holm": _build_plan(clustered, "all", "holm"),
            "holm, hochberg, hochberg": _build_plan(clustered, "holm", "hochberg"),
        }
        for name, models in SCENARIOS.items():
            positives = 3 * positive_count if name.startswith("Subgroup") else positive_count
            setting = f"{name}; {positives} and {2 * positives} {'clusters' if clustered else 'subjects'}"
            cells.append(Cell(setting, partial(_run_trial, plans, *models, positives, clustered), replicates))
    return cells


# No default is chosen here, so there is no selection grid.
GROUP = Group(selection=[], reporting=_build_cells(60, 1000))
