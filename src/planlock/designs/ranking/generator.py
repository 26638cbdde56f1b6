"""Simulated rankings: each subject is one query, with normal scores that are higher in its relevant rows."""

import math
from typing import override

import numpy as np

from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.rows.rows import ColumnValues
from planlock.stats.sizing.latent import RandomStream
from planlock.stats.statistic import FloatArray, IndexArray, Sample
from planlock.synthetic.draw import draw_cluster_sizes
from planlock.synthetic.fitting import get_prevalence
from planlock.synthetic.pool_generator import PoolGenerator

_POOL_ROW_COUNT, _MIN_POOL_QUERY_COUNT = 100_000, 1000


class RankingGenerator(PoolGenerator):
    @classmethod
    @override
    def draw_pool(cls, plan: Plan, stream: RandomStream) -> tuple[IndexArray, IndexArray]:
        """The first row of a query is relevant, and the others with the probability that gives the prevalence."""
        mean_row_count = plan.sample_size.rows_per_subject or 2.0
        query_count = max(round(_POOL_ROW_COUNT / mean_row_count), _MIN_POOL_QUERY_COUNT)
        subject = np.repeat(np.arange(query_count), draw_cluster_sizes(plan, query_count, stream))
        probability = (get_prevalence(plan) * mean_row_count - 1) / (mean_row_count - 1)
        is_relevant = (np.diff(subject, prepend=-1) > 0) | (stream.draw_uniform(len(subject)) < probability)
        return subject, is_relevant.astype(np.intp)

    @classmethod
    @override
    def draw_noise(cls, plan: Plan, subject: IndexArray, truth: IndexArray, stream: RandomStream) -> FloatArray:
        """`icc` correlates the relevant rows of a query. An effect shared by all its rows would change no rank."""
        icc = plan.sample_size.icc or 0.0
        query_noise, row_noise = stream.draw_normal(int(subject[-1]) + 1)[subject], stream.draw_normal(len(subject))
        return np.where(truth, math.sqrt(icc) * query_noise + math.sqrt(1 - icc) * row_noise, row_noise)

    @override
    def build_output(self, model_name: str, noise: FloatArray, separation: float) -> ColumnValues:
        return ColumnValues.from_values(self.plan.models[model_name].sign * (noise + separation * self.truth))

    @override
    def build_sample(self, endpoint: Endpoint, model_name: str, output: ColumnValues) -> Sample:
        return Sample(
            truth=self.truth == 1, output=self.plan.models[model_name].sign * output.values, unit=self.subject
        )
