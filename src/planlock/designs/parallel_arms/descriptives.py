"""Each arm of a trial is described separately, with its clusters and any standardised means."""

from collections.abc import Sequence
from typing import override

import numpy as np

from planlock.designs.hooks.descriptives import DescriptionRequest, LayoutDescriber, RecordFields
from planlock.designs.parallel_arms.clusters import get_clusters
from planlock.protocol.plan import Plan
from planlock.results.findings import Findings
from planlock.results.trials import ArmClusters, TrialFindings
from planlock.rows.cohort import Cohort
from planlock.rows.covariates import list_covariates
from planlock.stats.statistic import BoolArray, RowMean, Statistic
from planlock.stats.trials.arms import ArmComparison
from planlock.stats.trials.intracluster import compute_intracluster_correlation
from planlock.stats.trials.standardisation import StandardisedEffect


class ParallelArmsDescriber(LayoutDescriber):
    @override
    def split_rows(self, plan: Plan, cohort: Cohort) -> dict[str, BoolArray]:
        return {name: cohort.rows.arm == code for code, name in enumerate(plan.arms.names if plan.arms else ())}

    @override
    def build_findings(self, request: DescriptionRequest) -> RecordFields:
        plan, cohort = request.plan, request.cohort
        assert plan.arms
        iccs, standardised_means = {}, {}
        for name, statistics in request.statistics.items():
            endpoint, effect = plan.endpoints[name], statistics[0]
            if plan.arms.randomised_by and endpoint.between and endpoint.spec.family in ("proportion", "mean"):
                iccs[name] = _compute_icc(statistics)
            if endpoint.adjust and isinstance(effect, StandardisedEffect) and effect.model:
                arm_names = plan.arms.get_compared_names(endpoint.arm)
                standardised_means[name] = dict(zip(arm_names, effect.arm_means.tolist(), strict=True))
        missing_counts = {
            covariate.column: int(np.isnan(covariate.get_values(cohort.rows)[cohort.analysed]).sum())
            for covariate in list_covariates(plan)
        }
        trial = TrialFindings(
            clusters=self._count_clusters(plan, cohort),
            icc=iccs,
            standardised_means=standardised_means,
            missing_covariates={column: count for column, count in missing_counts.items() if count},
        )
        return {} if trial == TrialFindings() else {"trial": trial}

    @override
    def redact_findings(self, findings: Findings) -> RecordFields:
        if not findings.trial:
            return {}
        update = {
            field: {name: value for name, value in values.items() if not findings.endpoints[name].withheld}
            for field, values in findings.trial
            if field in ("icc", "standardised_means")
        }
        return {"trial": findings.trial.model_copy(update=update)}

    def _count_clusters(self, plan: Plan, cohort: Cohort) -> dict[str, ArmClusters]:
        clusters, counts = get_clusters(cohort.rows), {}
        if clusters is None:
            return {}
        for code, (name, arm_mask) in enumerate(self.split_rows(plan, cohort).items()):
            row_mask = arm_mask & cohort.primary_mask
            first_rows = np.unique(cohort.unit[row_mask], return_index=True)[1]
            sizes = np.unique(clusters.codes[row_mask][first_rows], return_counts=True)[1].tolist()
            counts[name] = ArmClusters(
                allocated=clusters.allocated_counts[code],
                analysed=len(sizes),
                min_size=min(sizes, default=None),
                median_size=float(np.median(sizes)) if sizes else None,
                max_size=max(sizes, default=None),
            )
        return counts


def _compute_icc(statistics: Sequence[Statistic]) -> float | None:
    """Return the unadjusted intracluster correlation of the outcome."""
    match statistics:
        case [ArmComparison(rows=rows)]:
            return compute_intracluster_correlation([(rows.outcome[mask], rows.unit[mask]) for mask in rows.arm_masks])
        case [RowMean() as first, RowMean() as second]:
            return compute_intracluster_correlation([(side.values * 1.0, side.unit) for side in (first, second)])
    return None
