"""Simulated studies of several classes: the evidence for each class is normal, and higher for the reference class."""

import math
from typing import override

import numpy as np
from scipy import special

from planlock.protocol.endpoint import Endpoint
from planlock.protocol.plan import Plan
from planlock.rows.rows import ColumnValues
from planlock.stats.sizing.latent import RandomStream
from planlock.stats.statistic import FloatArray, IndexArray, Sample
from planlock.synthetic.draw import draw_cluster_sizes
from planlock.synthetic.pool_generator import PoolGenerator

_POOL_SIZE = 20_000
_MIN_POOL_SUBJECT_COUNT = 2000
_SHARED_ROWS_SEED = 20_213
# At a separation of 0 the probabilities must still rank the classes by their evidence.
_MIN_SLOPE = 0.01


def get_class_proportions(plan: Plan) -> FloatArray:
    """Return `sample_size.class_proportions` in the order of the reference's classes, or else equal ones."""
    assert plan.reference
    proportions = np.array([plan.sample_size.class_proportions.get(name, 1.0) for name in plan.reference.classes])
    return np.asarray(proportions / proportions.sum())


def assign_classes(plan: Plan, uniforms: FloatArray) -> IndexArray:
    """Return the reference class that each of `uniforms` selects."""
    return np.searchsorted(get_class_proportions(plan).cumsum()[:-1], uniforms)


class MulticlassGenerator(PoolGenerator):
    @classmethod
    @override
    def draw_pool(cls, plan: Plan, stream: RandomStream) -> tuple[IndexArray, IndexArray]:
        # The pool has about the same number of rows, whatever the cluster size.
        mean_row_count = (plan.sample_size.rows_per_subject or 1.0) if plan.data.is_clustered else 1.0
        subject_count = max(round(_POOL_SIZE / mean_row_count), _MIN_POOL_SUBJECT_COUNT)
        subject = np.arange(subject_count).repeat(draw_cluster_sizes(plan, subject_count, stream))
        return subject, assign_classes(plan, (subject + 0.5) / subject_count)

    @classmethod
    @override
    def draw_noise(cls, plan: Plan, subject: IndexArray, truth: IndexArray, stream: RandomStream) -> FloatArray:
        """A row takes its subject's noise with the probability √icc, and otherwise has its own.

        Two rows are then equal with the probability icc and otherwise independent, so any result has that correlation.
        """

        def draw_evidence(count: int) -> FloatArray:
            return stream.draw_normal(count * len(get_class_proportions(plan))).reshape(count, -1)

        noise = draw_evidence(len(subject))
        if not (plan.data.is_clustered and plan.sample_size.icc):
            return noise
        # The same rows for every model, so that a difference of two models has the correlation too.
        is_shared = RandomStream(_SHARED_ROWS_SEED, 0).draw_uniform(len(subject)) < math.sqrt(plan.sample_size.icc)
        return np.where(is_shared[:, None], draw_evidence(int(subject[-1]) + 1)[subject], noise)

    @override
    def build_output(self, model_name: str, noise: FloatArray, separation: float) -> ColumnValues:
        evidence = noise + separation * (self.truth[:, None] == np.arange(noise.shape[1]))
        probabilities = special.softmax(max(separation, _MIN_SLOPE) * evidence, axis=1)
        return ColumnValues(evidence.argmax(axis=1).astype(np.float64), np.zeros(len(noise), np.bool_), probabilities)

    @override
    def build_sample(self, endpoint: Endpoint, model_name: str, output: ColumnValues) -> Sample:
        assert self.plan.reference
        assert output.probabilities is not None
        classes = self.plan.reference.classes
        is_call = endpoint.spec.input_kind == "call"
        values = output.values[:, None] == np.arange(len(classes)) if is_call else output.probabilities
        if not endpoint.class_:
            return Sample(truth=self.truth, output=values, unit=self.subject)
        class_code = classes.index(endpoint.class_)
        return Sample(truth=self.truth == class_code, output=values[:, class_code], unit=self.subject)

    @override
    def compute_denominator_fraction(self, name: str) -> float:
        rows_per_subject = len(self.subject) / (int(self.subject[-1]) + 1)
        return super().compute_denominator_fraction(name) / rows_per_subject

    @override
    def get_rarest_fraction(self, name: str) -> float:
        return float(get_class_proportions(self.plan).min())
