"""Draws a sampling design that is independent of the outcomes and has the planned design effect."""

import math
from dataclasses import replace

import numpy as np

from planlock.protocol.plan import Plan
from planlock.rows.cohort import Cohort
from planlock.rows.rows import ColumnValues
from planlock.stats.sampling_design import StratifiedDesign, build_two_phase_design
from planlock.stats.sizing.latent import RandomStream
from planlock.stats.statistic import BoolArray, FloatArray, IndexArray

_DEFAULT_DESIGN_EFFECT = 1.5
_MIN_VERIFIED_SUBJECT_COUNT = 2


def _get_design_effect(plan: Plan) -> float:
    return plan.sample_size.design_effect or _DEFAULT_DESIGN_EFFECT


def draw_weights(plan: Plan, uniforms: FloatArray) -> FloatArray:
    """Return one of two weights for each of `uniforms`, so that E(w²) / E(w)² is the design effect D (Kish, 1965).

    The fraction 1 / (2 D) of the subjects has the larger weight, and the smaller one is 1.
    """
    design_effect = _get_design_effect(plan)
    fraction = 1 / (2 * design_effect)
    weight_fraction = fraction + math.sqrt(fraction * (1 - fraction) * (design_effect - 1))
    ratio = weight_fraction * (1 - fraction) / (fraction * (1 - weight_fraction))
    return np.where(uniforms < fraction, ratio, 1.0)


def draw_verified_mask(plan: Plan, stratum: IndexArray, subject: IndexArray, uniforms: FloatArray) -> BoolArray:
    """Return the rows that are verified: the fraction 1 / D at random, and the first subjects of each `stratum`."""
    is_verified = uniforms < 1 / _get_design_effect(plan)
    for code in np.unique(stratum):
        # The margin allows for subjects that an exclusion removes.
        is_verified |= np.isin(subject, np.unique(subject[stratum == code])[: 2 * _MIN_VERIFIED_SUBJECT_COUNT])
    return is_verified


def add_sampling_design(plan: Plan, cohort: Cohort, stream: RandomStream) -> Cohort:
    """Return the simulated `cohort` with weights in one stratum, or unchanged if `plan` has none."""
    if not plan.data.is_weighted:
        return cohort
    subject, stratum = cohort.unit, np.zeros(len(cohort.unit), np.intp)
    subject_count = int(subject.max(initial=0)) + 1
    uniforms = stream.draw_uniform(subject_count)[subject]
    if not plan.data.verification:
        cluster_counts = np.array([max(subject_count, 2.0)])
        weight = draw_weights(plan, uniforms)
        design = StratifiedDesign(stratum=stratum, cluster=subject, weight=weight, cluster_counts=cluster_counts)
        return replace(cohort, design=design)
    is_verified = draw_verified_mask(plan, stratum, subject, uniforms)
    truth = ColumnValues.from_values(np.where(is_verified, cohort.rows.truth.values, np.nan))
    return replace(
        cohort,
        rows=replace(cohort.rows, truth=truth),
        analysed=is_verified,
        design=build_two_phase_design(stratum, subject, is_verified),
    )
