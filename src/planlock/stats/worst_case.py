"""Extends the samples of an estimand with further subjects on whom the model fails totally."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planlock.catalogue.specs import Metric
from planlock.stats.infer import Estimand, Resampling
from planlock.stats.statistic import IndexArray, Sample

_REFERENCE_INPUT_KINDS = ("call", "score", "probability")


@dataclass(frozen=True)
class ExtremeSubject:
    """The rows of one subject in each sample of an estimand, or None for a sample that the subject is not in."""

    rows_by_sample: tuple[Sample | None, ...]

    def append_copies(self, estimand: Estimand, resampling: Resampling, count: int) -> tuple[Estimand, Resampling]:
        """Return `estimand` and `resampling` with `count` copies of this subject as new units."""
        design = estimand.samples[0].design
        first_unit = len(design.weight) if design else len(resampling.strata)
        samples = tuple(
            _append_copies(sample, rows, count, first_unit, estimand.metric) if rows else sample
            for sample, rows in zip(estimand.samples, self.rows_by_sample, strict=True)
        )
        template_unit = next(rows.unit[0] for rows in self.rows_by_sample if rows)
        if design:
            design = design.append_copies(template_unit, count)
            samples = tuple(sample.attach_design(design, sample.unit) for sample in samples)
            return replace(estimand, samples=samples), resampling
        strata = np.append(resampling.strata, np.full(count, resampling.strata[template_unit]))
        return replace(estimand, samples=samples), replace(resampling, strata=strata)


def has_extreme_outputs(metric: Metric) -> bool:
    """Return whether a subject's worst case for `metric` is defined: by `extreme_rows`, or as an extreme output."""
    if metric.extreme_rows:
        return True
    return metric.outcome is None and metric.input_kind in (*_REFERENCE_INPUT_KINDS, "measure", "event")


def iter_extreme_subjects(estimand: Estimand) -> Iterator[ExtremeSubject]:
    """Yield the candidates for the worst-case subject: each reference class with the lowest and the highest output.

    Where two samples share subjects, the second gets the opposite output. Otherwise a subject joins one sample.
    """
    metric, samples = estimand.metric, estimand.samples
    shares_units = len(samples) == 2 and bool(np.isin(samples[0].unit, samples[1].unit).any())
    for reference_class, is_high in product(_list_reference_classes(samples[0], metric), (False, True)):
        first, *others = (
            _build_extreme_rows(sample, metric, reference_class, is_high=is_high != (index == 1))
            for index, sample in enumerate(samples)
        )
        candidates = [(first, *others)] if shares_units or not others else [(first, None), (None, *others)]
        yield from (ExtremeSubject(rows) for rows in candidates if any(rows))


def _list_reference_classes(sample: Sample, metric: Metric) -> list[int | None]:
    """Return the first, the last and the rarest class, or only None if a subject's class is not chosen."""
    has_classes = metric.input_kind in _REFERENCE_INPUT_KINDS or (metric.extreme_rows and metric.input_kind != "value")
    if not has_classes or metric.per_query:
        return [None]
    classes, counts = np.unique(sample.truth, return_counts=True)
    return sorted({int(classes[index]) for index in (0, -1, counts.argmin())})  # type: ignore[return-value]


def _select_template_rows(sample: Sample, metric: Metric, reference_class: int | None) -> IndexArray:
    """Return the rows in `reference_class` of the unit with the median number of them, or the largest weight."""
    is_eligible = np.ones(len(sample.unit), np.bool_) if reference_class is None else sample.truth == reference_class
    if sample.sampling_weight is not None and is_eligible.any():
        return np.array([np.argmax(sample.sampling_weight * is_eligible)])
    sizes = np.bincount(sample.unit, is_eligible)
    units = np.flatnonzero(np.bincount(sample.unit, sample.truth) if metric.per_query else sizes)
    if not len(units):
        return np.zeros(0, np.intp)
    template = units[np.argsort(sizes[units], kind="stable")[len(units) // 2]]
    return np.flatnonzero(is_eligible & (sample.unit == template))


def _build_extreme_rows(sample: Sample, metric: Metric, reference_class: int | None, *, is_high: bool) -> Sample | None:
    rows = sample.subset(_select_template_rows(sample, metric, reference_class))
    if not len(rows.unit):
        return None
    if metric.extreme_rows:
        return metric.extreme_rows()(sample, rows, is_high)
    lower, upper = 0.0, 1.0
    if metric.input_kind == "measure":
        lower, upper = metric.bounds
    elif metric.input_kind == "score" and sample.output.dtype != np.bool_:
        lower, upper = np.nextafter(sample.output.min(), -np.inf), np.nextafter(sample.output.max(), np.inf)
    high_mask: NDArray[Any] = np.full(rows.output.shape, is_high)
    if metric.per_query:
        high_mask = rows.truth == is_high
    elif rows.output.ndim == 2:
        # The predicted class is the last or the first.
        class_count = rows.output.shape[1]
        high_mask[:] = np.arange(class_count) == (class_count - 1 if is_high else 0)
    return replace(rows, output=np.where(high_mask, upper, lower).astype(sample.output.dtype))


def _append_copies(sample: Sample, rows: Sample, count: int, first_unit: int, metric: Metric) -> Sample:
    copies = rows.subset(np.tile(np.arange(len(rows.unit)), count))
    copy_index = np.repeat(np.arange(count), len(rows.unit))
    copies = replace(copies, unit=first_unit + copy_index)
    if metric.per_query and sample.group is not None and copies.group is not None:
        copies = replace(copies, group=copies.group + (1 + copy_index) * (sample.group.max() + 1))
    arrays: dict[str, Any] = {
        name: np.concatenate([values, getattr(copies, name)])
        for name, values in vars(sample).items()
        if isinstance(values, np.ndarray)
    }
    columns = {name: np.concatenate([values, copies.columns[name]]) for name, values in sample.columns.items()}
    ragged_columns = {
        name: array.append_rows(copies.ragged_columns[name]) for name, array in sample.ragged_columns.items()
    }
    return replace(sample, columns=frozendict(columns), ragged_columns=frozendict(ragged_columns), **arrays)
