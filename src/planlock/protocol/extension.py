"""Base classes for the mixins through which a design adds keys that affect the metric or the interval method.

An override calls `super()` first, so that the mixins of one section compose.
"""

from planlock.catalogue.specs import MethodSelector, Metric
from planlock.protocol.section import Section


class SelectorKeys(Section):
    """A mixin of `Data`, `Arms`, `Reference` or `Endpoint`."""

    def refine_method_selector(self, selector: MethodSelector) -> MethodSelector:
        """Return `selector` as changed by this section's keys. At their defaults, it must be returned unchanged."""
        return selector


class EndpointKeys(SelectorKeys):
    """A mixin of `Endpoint`, or of `MetricParameters` if its keys are passed to the metric's function."""

    def refine_metric(self, metric: Metric) -> Metric:
        """Return `metric` as changed by this endpoint's keys. At their defaults, it must be returned unchanged."""
        return metric
