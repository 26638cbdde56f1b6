"""Randomised clusters and imputed covariates in the line listing, and the R code for comparisons of arms."""

from collections.abc import Sequence
from typing import override

import numpy as np

from planlock.designs.hooks.listing import Lister
from planlock.designs.parallel_arms.clusters import CLUSTERS_KEY, get_clusters
from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.rows.covariates import build_covariate_matrix, list_covariates
from planlock.rows.listing import ListingColumns
from planlock.rows.rows import Rows


class ParallelArmsLister(Lister):
    @override
    def build_columns(self, plan: Plan, rows: Rows) -> ListingColumns:
        columns: ListingColumns = {}
        if clusters := get_clusters(rows):
            columns[CLUSTERS_KEY] = clusters.codes + 1
        for covariate in list_covariates(plan):
            values = covariate.get_values(rows)
            if covariate.is_numeric and np.isnan(values).any():
                columns[f"imputed.{covariate.column}"] = build_covariate_matrix([values], [])[:, 0]
        return columns

    @override
    def list_r_scripts(self, plan: Plan, endpoint: Endpoint) -> Sequence[str]:
        return ("trials.R",)
