"""The warning on a chosen method whose type I error exceeds alpha."""

from collections.abc import Iterator

from planlock.catalogue.agreement import get_superiority_method_name
from planlock.catalogue.defaults import get_margin_method_name
from planlock.catalogue.specs import Method, MethodSelector
from planlock.protocol.plan import choose_method

# By method name, the conditions under which the method is liberal.
_IN_ANY_DESIGN = {
    "delong": "at high AUCs",
    "obuchowski": "at high AUCs",
    "t": "where the values are skewed",
    "bootstrap_bca": "in samples of ordinary size",
    "bootstrap_percentile": "in samples of ordinary size",
}
_FOR_ONE_ESTIMATE = _IN_ANY_DESIGN | {
    "newcombe": "where one class’s scores are more spread than the other’s",
    "korn_graubard": "where errors are few and gather in some subjects",
    "bootstrap_wilson": "where few rows set the threshold",
}
_FOR_COMPARISONS = _IN_ANY_DESIGN | {
    "miettinen_nurminen": "with unequal groups and few events or failures",
    "newcombe": "with unequal groups and few events or failures",
    "log_wald": "with few events or failures",
    "jackknife": "with few events or failures",
    "delta_method": "near the end of the metric’s range",
}


def warn_if_liberal(
    method: Method, selector: MethodSelector, key: str = "`interval`", margin: float | None = None
) -> Iterator[str]:
    """Yield a warning if `method` is liberal and is not the default. `key` is where the plan names the method."""
    conditions = _FOR_ONE_ESTIMATE if selector.comparison_kind == "single" else _FOR_COMPARISONS
    default_name = get_margin_method_name(selector, margin) if margin else get_superiority_method_name(selector)
    if method.name in conditions and method != choose_method(selector, default_name):
        yield (
            f"`{method.name}` has a type I error above alpha {conditions[method.name]}. "
            f"Remove {key} to use the default."
        )
