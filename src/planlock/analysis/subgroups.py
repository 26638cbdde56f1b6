"""A subgroup's findings, level by level."""

from collections.abc import Mapping, Sequence

import numpy as np

from planlock.analysis.evaluation import EndpointEvaluation
from planlock.analysis.pooling import pool_levels
from planlock.analysis.samples import SampleBuilder
from planlock.protocol.claims import Level, Target
from planlock.protocol.subgroup import MISSING_LEVEL
from planlock.results.claims import Finding
from planlock.results.subgroups import Contrast, Heterogeneity, LevelSize, SubgroupFinding
from planlock.stats.inference import NoIntervalError
from planlock.stats.levels import (
    PERMUTATION_COUNT,
    can_permute_levels,
    compute_homogeneity_test,
    compute_permutation_test,
)


def list_level_names(sample_builders: Sequence[SampleBuilder], subgroup_name: str) -> tuple[str, ...]:
    """Return the planned levels, followed by the missing level if an analysed row has it in any view."""
    builders = [builder for builder in sample_builders if subgroup_name in builder.plan.subgroups]
    names, missing = builders[0].plan.subgroups[subgroup_name].level_names, Level(subgroup_name, MISSING_LEVEL)
    has_missing = any((builder.cohort.analysed & builder.get_level_mask(missing)).any() for builder in builders)
    return (*names, MISSING_LEVEL) if has_missing else names


def _count_level_sizes(sample_builder: SampleBuilder, subgroup_name: str, names: Sequence[str]) -> dict[str, LevelSize]:
    cohort, sizes = sample_builder.cohort, {}
    for name in names:
        units = cohort.unit[cohort.primary_mask & sample_builder.get_level_mask(Level(subgroup_name, name))]
        sizes[name] = LevelSize(rows=len(units), subjects=int(np.count_nonzero(np.bincount(units))))
    return sizes


def build_subgroup_finding(
    sample_builder: SampleBuilder,
    subgroup_name: str,
    level_names: Sequence[str],
    findings: Mapping[Target, Finding],
    evaluations: Mapping[Target, EndpointEvaluation],
) -> SubgroupFinding:
    subgroup = sample_builder.plan.subgroups[subgroup_name]
    sizes = _count_level_sizes(sample_builder, subgroup_name, level_names)
    return SubgroupFinding(
        sizes=sizes,
        levels={
            level: {name: findings[Target(name, (Level(subgroup_name, level),))] for name in subgroup.endpoints}
            for level in sizes
        },
        contrasts=tuple(
            Contrast(**dict(finding), endpoint=name, first=levels[0].name, second=levels[1].name)
            for (name, levels), finding in findings.items()
            if len(levels) == 2 and levels[0].subgroup == subgroup_name
        ),
        heterogeneity={
            name: _test_heterogeneity(
                [evaluations[Target(name, (Level(subgroup_name, level),))] for level in subgroup.level_names],
                sample_builder.plan.bootstrap.seed if subgroup.heterogeneity_test == "permutation" else None,
            )
            for name in (subgroup.endpoints if subgroup.heterogeneity else ())
        },
        pooled={
            name: pool_levels(
                {
                    level: evaluations[Target(name, (Level(subgroup_name, level),))].deciding_result.result
                    for level in subgroup.level_names
                },
                findings[Target(name)].confidence,
            )
            for name in (subgroup.endpoints if subgroup.pool else ())
        },
    )


def _test_heterogeneity(levels: list[EndpointEvaluation], permutation_seed: int | None) -> Heterogeneity:
    """Test by permutation if `permutation_seed` is set and the endpoint allows it, otherwise by chi-squared."""
    results = [level.deciding_result.result for level in levels]
    permutation_count = None
    try:
        if permutation_seed is not None and can_permute_levels(results):
            permutation_count = PERMUTATION_COUNT
            statistic, df, p_value = compute_permutation_test(results, permutation_seed)
        else:
            statistic, df, p_value = compute_homogeneity_test(results)
    except NoIntervalError as error:
        return Heterogeneity(statistic=None, df=None, p_value=None, reason=str(error))
    omitted_count = len(levels) - df - 1
    reason = f"{omitted_count} of {len(levels)} levels have no interval and are left out." if omitted_count else None
    return Heterogeneity(statistic=statistic, df=df, p_value=p_value, reason=reason, permutations=permutation_count)
