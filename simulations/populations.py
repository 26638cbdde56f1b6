"""Synthetic subjects and rows that several groups share."""

from dataclasses import dataclass

import numpy as np

CLUSTER_SIZES = {
    "about 3 rows": lambda rng, subject_count: 1 + rng.poisson(2, subject_count),
    "1 to 20 rows": lambda rng, subject_count: np.minimum(rng.geometric(0.25, subject_count), 20),
    "30 rows": lambda rng, subject_count: np.full(subject_count, 30),
    "about 60 rows": lambda rng, subject_count: 1 + rng.gamma(4, 15, subject_count).astype(int),
}


def join_descriptions(*descriptions):
    """Join those of `descriptions` that are not empty, zero, False or None."""
    return ", ".join(filter(None, descriptions))


@dataclass(frozen=True)
class SamplingDesign:
    """Subjects with one row each or, given an `icc` of their latent values, with clusters of `CLUSTER_SIZES`."""

    subject_count: int
    icc: float | None = None
    cluster_sizes: str = "about 3 rows"

    @property
    def is_clustered(self):
        return self.icc is not None

    def __str__(self):
        if not self.is_clustered:
            return f"{self.subject_count} subjects"
        return f"{self.subject_count} subjects of {self.cluster_sizes}, ICC {self.icc}"

    def draw_units(self, rng):
        sizes = CLUSTER_SIZES[self.cluster_sizes](rng, self.subject_count) if self.is_clustered else 1
        return np.repeat(np.arange(self.subject_count), sizes)

    def draw_normals(self, rng, unit):
        """Return a standard normal value for each row, with the correlation `icc` within a subject."""
        noise = rng.normal(size=len(unit))
        if not self.icc:
            return noise
        return self.icc**0.5 * rng.normal(size=unit[-1] + 1)[unit] + (1 - self.icc) ** 0.5 * noise
