"""One estimate with its interval, from columns in memory."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, ValidationError

from planlock.analysis.records import build_estimate_record
from planlock.catalogue.classes import Average, get_supported_averages
from planlock.catalogue.methods import get_cluster_randomised_method, get_methods
from planlock.catalogue.metrics import ALIASES, METRICS, get_metrics
from planlock.catalogue.specs import Method, MethodSelector, Metric, Scale
from planlock.catalogue.survival import SURVIVAL_OUTCOME
from planlock.designs.registry import get_outcome_type, select_metric_definition
from planlock.errors import UsageError, suggest_choice
from planlock.protocol.bounds import BoundsKeys
from planlock.protocol.endpoint import Endpoint, MetricParameters
from planlock.protocol.plan import Plan
from planlock.protocol.reference import Reference
from planlock.protocol.survival import SurvivalEndpointKeys
from planlock.protocol.testing import Bootstrap
from planlock.results.estimate import Estimate
from planlock.rows.arrays import ArrayRequest, LoadedArrays
from planlock.rows.ordering import compute_row_order
from planlock.stats.infer import Estimand, Resampling, evaluate_estimands
from planlock.stats.resampling.strata import stratify_by_outcome
from planlock.stats.statistic import IndexArray, Sample
from planlock.workflow.estimate_arms import ARM_COLUMN, add_arm_columns, get_covariate_arrays, resolve_arm_metric
from planlock.workflow.estimate_weights import build_array_design, read_design_keys, validate_weight_arguments


def estimate(
    metric: str,
    truth: ArrayLike | None,
    prediction: ArrayLike | None = None,
    *,
    cluster: ArrayLike | None = None,
    threshold: float | tuple[float | None, float | None] | None = None,
    versus: ArrayLike | None = None,
    scale: Scale = "difference",
    interval: str | None = None,
    confidence: float = 0.95,
    resamples: int = 10_000,
    seed: int = 0,
    stratify: bool = False,
    classes: Sequence[object] | None = None,
    average: Average = "overall",
    bounds: tuple[float, float] | None = None,
    weight: ArrayLike | None = None,
    stratum: ArrayLike | None = None,
    time: ArrayLike | None = None,
    hazard: str | None = None,
    arm: ArrayLike | None = None,
    covariates: Mapping[str, ArrayLike] | None = None,
    exposure: ArrayLike | None = None,
    **parameters: float | str,
) -> Estimate:
    """Return a metric and its interval, computed as in a run but without a lock, for development data.

    Args:
        metric: A metric's name, as in a protocol.
        truth: Booleans or 0/1; numbers for `mae`, `rmse` and `bias`; None for `mean`, `median` and `proportion`.
        prediction: Binary results, scores, risks, values or events, as the metric needs. A higher score means positive.
        cluster: The subject of each row, where a subject has several.
        threshold: Scores at or above it are positive. A pair gives `prediction` and `versus` one each.
        versus: A second model on the same rows. The estimate is then `prediction` minus, or over, `versus`.
        scale: `difference` or `ratio`, for a comparison; also `odds_ratio`, for a proportion with `arm`.
        interval: The method's name. The default is the one that a lock would choose.
        confidence: The two-sided level.
        resamples: The number of resamples, if the method resamples.
        seed: Fixes the draws. The order of the rows does not matter.
        stratify: Resamples within outcome classes, for data that were sampled so.
        classes: Several classes, in order. A prediction is then labels, or a column of probabilities for each.
        average: `macro` or `weighted`, for a metric that is computed for each of those classes.
        bounds: For `mean` or `median`, the lowest and the highest possible value, such as `(0, 1)` for Dice.
        weight: Each row's sampling weight, the inverse of its probability of selection. Intervals are design-based.
        stratum: With `weight`, the stratum within which each row was drawn. With `arm`, a Mantel-Haenszel stratum.
        time: Follow-up times. `truth` is then 0 if censored, 1 for the event or 2 for a competing event. For
            `hazard_ratio`, `survival`, `cumulative_incidence` and `rmst`, any `prediction` is True in one group and
            False in the group that it is compared with.
        hazard: For `hazard_ratio`: `cause_specific` (the default) or `subdistribution`.
        arm: True in a trial's test arm and False in its control arm. `cluster` may then be the randomised cluster.
        covariates: With `arm`, the columns to adjust for, by name. A column of text is categorical.
        exposure: For `rate`, each row's time at risk. `prediction` is then its number of events.
        **parameters: The metric's own, such as `target=0.9` or `horizon=365`.
    """
    endpoint = _build_endpoint(metric, classes, average)
    plan = _build_plan(endpoint, classes, has_time=time is not None)
    endpoint = select_metric_definition(plan, endpoint)
    spec = _resolve_metric(endpoint, has_time=time is not None, bounds=bounds, hazard=hazard)
    covariate_arrays = get_covariate_arrays(covariates)
    columns = {
        "truth": truth,
        "prediction": prediction,
        "versus": versus,
        "cluster": cluster,
        "weight": weight,
        "stratum": stratum,
        "time": time,
        "arm": arm,
        "exposure": exposure,
    }
    spec = resolve_arm_metric(spec, columns, is_adjusted=bool(covariate_arrays))
    metric_parameters = _resolve_parameters(spec, parameters)
    bootstrap = _validate_arguments(Bootstrap, {"resamples": resamples, "seed": seed, "stratify": stratify})
    if not (isinstance(confidence, Real) and 0.5 <= float(confidence) < 1):
        raise UsageError(f"`confidence` is {confidence!r}. It must be at least 0.5 and under 1, such as 0.95.")
    has_groups = arm is not None or (spec.input_kind == "follow_up" and prediction is not None)
    if scale not in get_args(Scale) or (scale != "difference" and versus is None and not has_groups):
        raise UsageError(f"`scale` is {scale!r}. It must be `difference` or, with `versus` or `arm`, `ratio`.")
    scale = scale if spec.function else "ratio"
    if prediction is None and (spec.input_kind != "follow_up" or spec.function is None):
        raise UsageError("`prediction` is None. Give one value for each row.")
    if threshold is not None and spec.input_kind != "call":
        raise UsageError(f"`{spec.name}` takes no `threshold`. Remove it.")
    is_paired, is_weighted = versus is not None, weight is not None
    validate_weight_arguments(
        spec, has_weight=is_weighted, has_stratum=stratum is not None and arm is None, stratify=bootstrap.stratify
    )
    # For a ranking metric, each cluster is one query.
    is_bounded = spec.is_bounded
    side_selector = MethodSelector(
        spec.get_family(metric_parameters), clustered=cluster is not None, bounded=is_bounded, weighted=is_weighted
    )
    selector = side_selector
    if is_paired or has_groups:
        selector = replace(side_selector, comparison_kind="unpaired" if has_groups else "paired", scale=scale)
    if arm is not None:
        selector = replace(selector, family=spec.comparison_family or selector.family)
        interval = interval or get_cluster_randomised_method(selector)
    method = _select_method(selector, interval)

    request = ArrayRequest(
        metric=spec,
        arrays=columns | covariate_arrays,
        threshold=threshold,
        classes=() if classes is None else list(classes),
        stratify=bootstrap.stratify,
    )
    arrays = get_outcome_type(plan, endpoint).loader().load_arrays(request)
    samples = _build_samples(add_arm_columns(arrays, list(covariate_arrays)))
    sample = samples["prediction"]
    strata = np.zeros(sample.unit[-1] + 1, np.intp)
    if bootstrap.stratify:
        strata = stratify_by_outcome(sample.truth, sample.unit)
    if has_groups:
        is_first = sample.columns.get(ARM_COLUMN, sample.output)
        samples = {"True": sample.subset(is_first), "False": sample.subset(~is_first)}

    estimand = Estimand(spec, method, tuple(samples.values()), metric_parameters, scale, paired=is_paired)
    side_estimands = {}
    if len(samples) == 2 and spec.function:
        side_method = _select_method(side_selector)
        side_estimands = {
            name: Estimand(spec, side_method, (sample,), metric_parameters) for name, sample in samples.items()
        }
    resampling = Resampling(strata, bootstrap.resamples, bootstrap.seed)
    result, *side_results = evaluate_estimands([estimand, *side_estimands.values()], resampling)
    parts = dict(zip(side_estimands, side_results, strict=True))
    return build_estimate_record(estimand, result, float(confidence), parts=parts)


def _build_endpoint(metric: str, classes: Sequence[object] | None, average: Average) -> Endpoint:
    """Return the endpoint that a protocol would declare for these arguments."""
    if not isinstance(metric, str):
        raise UsageError("The first argument is the metric’s name, as in `estimate('auc', truth, scores)`.")
    key = metric.strip().lower()
    name = ALIASES.get(key, key)
    if name not in METRICS:
        raise UsageError(f"There is no metric `{metric}`. {suggest_choice(key, [*METRICS, *ALIASES])}")
    if METRICS[name].comparator_input_kind:
        raise UsageError(f"`{name}` needs readers. Write a protocol with `data.reader`, and use `planlock.run`.")
    if classes is None:
        if average != "overall":
            raise UsageError("`average` needs `classes`, such as `classes=model.classes_`.")
        return Endpoint.model_construct(metric=name)
    supported_averages = get_supported_averages(name)
    if average not in supported_averages:
        choices = " or ".join(f"`average='{choice}'`" for choice in supported_averages)
        requirement = choices or "one class against the rest, as in `truth == 2`"
        raise UsageError(f"Among several classes, `{name}` needs {requirement}.")
    return Endpoint.model_construct(metric=name, average=average)


def _resolve_metric(
    endpoint: Endpoint, *, has_time: bool, bounds: tuple[float, float] | None, hazard: str | None
) -> Metric:
    """Return the definition of the endpoint's metric under the keywords of `estimate`."""
    if has_time and (endpoint.average or not endpoint.outcome):
        names = ", ".join(get_metrics(SURVIVAL_OUTCOME))
        raise UsageError(f"Here `{endpoint.metric}` takes no `time`. Remove it, or use without `classes`: {names}.")
    spec = endpoint.spec if endpoint.average or endpoint.outcome else METRICS[endpoint.metric]
    if bounds is not None:
        if spec.input_kind != "measure":
            raise UsageError(f"`{spec.name}` takes no `bounds`, which is for `mean` and `median`. Remove it.")
        spec = _validate_arguments(BoundsKeys, {"bounds": bounds}).refine_metric(spec)
    if hazard is not None:
        if spec.name != "hazard_ratio":
            raise UsageError(f"`{spec.name}` takes no `hazard`, which is for `hazard_ratio`. Remove it.")
        spec = _validate_arguments(SurvivalEndpointKeys, {"hazard": hazard}).refine_metric(spec)
    return spec


def _build_samples(arrays: LoadedArrays) -> dict[str, Sample]:
    """Return the sample of each output argument, with the rows in canonical order."""
    order, unit = _compute_canonical_order(arrays)
    reference = arrays.truth[order]
    columns = frozendict({name: values[order] for name, values in arrays.design_columns.items()})
    samples = {
        name: Sample(truth=reference, output=output[order], unit=unit, columns=columns)
        for name, output in arrays.outputs.items()
    }
    if "weight" in arrays.columns:
        design = build_array_design(arrays.columns, order, unit)
        samples = {name: sample.attach_design(design, np.arange(len(unit))) for name, sample in samples.items()}
    return samples


def _build_plan(endpoint: Endpoint, classes: Sequence[object] | None, *, has_time: bool) -> Plan:
    """Return a plan with only the keys that select an outcome type."""
    class_names = () if classes is None else tuple(map(str, classes))
    if endpoint.average and not class_names:
        raise UsageError("`classes` is empty. List every class, in order.")
    reference = Reference.model_construct(classes=class_names, time="time" if has_time else None)
    return Plan.model_construct(reference=reference, endpoints={endpoint.metric: endpoint})  # type: ignore[call-arg]


def _validate_arguments[SectionT: BaseModel](section: type[SectionT], arguments: Mapping[str, object]) -> SectionT:
    """Validate `arguments` as the keys of a protocol's `section`."""
    try:
        return section.model_validate(arguments)
    except ValidationError as error:
        details = error.errors()[0]
        if details["type"] == "value_error":
            raise UsageError(f"`{details['loc'][0]}`: {details['ctx']['error']}") from None
        raise UsageError(f"`{details['loc'][0]}` {details['msg'].removeprefix('Input ')}.") from None


def _resolve_parameters(spec: Metric, arguments: Mapping[str, object]) -> dict[str, object]:
    known_names = [*spec.required_parameters, *spec.optional_parameters]
    for name in arguments:
        if name not in known_names:
            hint = suggest_choice(name, known_names) if known_names else "Remove it."
            raise UsageError(f"`{spec.name}` takes no `{name}`. {hint}")
    defaults = {name: value for name, value in spec.optional_parameters.items() if value is not None}
    parameters = defaults | _validate_arguments(MetricParameters, arguments).parameters
    for name in spec.required_parameters:
        if name not in parameters:
            raise UsageError(f"`{spec.name}` needs `{name}`. {MetricParameters.model_fields[name].description}")
    return parameters


def _select_method(selector: MethodSelector, name: str | None = None) -> Method:
    """Return the interval method `name`, or the default for `selector`."""
    methods = get_methods(selector)
    if not methods:
        raise UsageError(f"No interval method fits this metric on the scale `{selector.scale}`. Use `difference`.")
    if name is None:
        return next(iter(methods.values()))
    key = str(name).strip().lower()
    if key not in methods:
        ignores_clusters = key in get_methods(replace(selector, clustered=False))
        reason = "assumes independent rows, but there is a `cluster`" if ignores_clusters else "does not fit here"
        raise UsageError(f"The interval `{name}` {reason}. {suggest_choice(key, methods)}")
    return methods[key]


def _compute_canonical_order(arrays: LoadedArrays) -> tuple[IndexArray, IndexArray]:
    """Return the order by subject, reference and outputs, and the resampling unit of each sorted row."""
    output_columns = [column for output in arrays.outputs.values() for column in np.atleast_2d(output.T)]
    # Ordered by content, not by keyword, so that exchanging the two models mirrors the result exactly.
    by_content = sorted(((np.sort(column), column) for column in output_columns), key=lambda pair: pair[0].tobytes())
    keys = [arrays.truth, *(column for _, column in reversed(by_content))]
    keys += read_design_keys(arrays.columns)
    keys += [column for values in arrays.design_columns.values() for column in np.atleast_2d(values.T)]
    # If the first output has no ties, the keys after it cannot change the order.
    leading_values = by_content[-1][0]
    if (leading_values[1:] != leading_values[:-1]).all():
        keys = keys[:2]
    if "cluster" not in arrays.columns:
        return compute_row_order(keys, stable=False), np.arange(len(arrays.truth))
    subject = arrays.columns.get_identifier_codes("cluster")
    order = compute_row_order([subject, *keys], stable=False)
    return order, subject[order]
