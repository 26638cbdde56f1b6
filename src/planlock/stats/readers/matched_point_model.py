"""A Roe-Metz model of a standalone score at its readers' operating point."""

import math
from dataclasses import dataclass
from typing import override

import numpy as np
from scipy import special

from planlock.stats.readers.roe_metz import RoeMetzModel
from planlock.stats.readers.variance import ReaderVarianceComponents
from planlock.stats.sizing.latent import RandomStream
from planlock.stats.statistic import BoolArray, FloatArray


@dataclass(frozen=True, kw_only=True)
class MatchedPointModel(RoeMetzModel):
    """`values` are the model's and the readers' rates of correct results in the compared class.

    In the matched class every reader has the true rate `matched_rate`. The model's ROC curve is binormal with equal
    variances, so its slope there is b = φ(Φ⁻¹(value)) / φ(Φ⁻¹(matched_rate)). By the delta method, the model's side has
    the further error b × (its observed rate in the matched class - the reader's).
    """

    matched_rate: float

    @property
    def _matched_class_model(self) -> RoeMetzModel:
        return RoeMetzModel("proportion", (self.matched_rate,) * 2, self.is_standalone, (0.0, 0.0, *self.variances[2:]))

    @override
    def draw_outputs(self, truth: BoolArray, reader_count: int, stream: RandomStream) -> FloatArray:
        """Return numbers that are positive for a correct result. `truth` is true in the compared class."""
        outputs = np.empty((2, len(truth), reader_count))
        outputs[:, truth] = super().draw_outputs(truth[truth], reader_count, stream)
        outputs[:, ~truth] = self._matched_class_model.draw_outputs(truth[~truth], reader_count, stream)
        return outputs

    @override
    def compute_components(self, case_count: float, prevalence: float) -> ReaderVarianceComponents:
        """`prevalence` is the proportion of the cases in the compared class."""
        compared = super().compute_components(case_count * prevalence, 1.0)
        matched = self._matched_class_model.compute_components(case_count * (1 - prevalence), 1.0)
        squared_slope = math.exp(special.ndtri(self.matched_rate) ** 2 - special.ndtri(self.values[0]) ** 2)
        # A difference has twice Var - Cov1, and the components average over the two sides.
        return compared._replace(
            var_error=compared.var_error + squared_slope * (matched.var_error - (matched.cov1 or 0)),
            cov2=compared.cov2 + squared_slope * (matched.cov2 - (matched.cov3 or 0)),
        )
