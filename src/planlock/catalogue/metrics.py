"""Look up the metrics of all catalogue sections."""

from planlock.catalogue.registry import SECTIONS
from planlock.catalogue.specs import Metric

_DEFINITIONS = tuple(metric for section in SECTIONS for metric in section.metrics)


def _index_first_definitions() -> dict[str, Metric]:
    metrics: dict[str, Metric] = {}
    for metric in _DEFINITIONS:
        metrics.setdefault(metric.name, metric)
    return metrics


METRICS = _index_first_definitions()
"""Every metric name, with its first definition. `get_metrics` gives the definitions for one outcome type."""
ALIASES = {alias: metric.name for metric in _DEFINITIONS for alias in metric.aliases}


def get_metrics(outcome: str | None = None) -> dict[str, Metric]:
    """Return the definitions whose `Metric.outcome` is `outcome`, by name, except those that need a comparator.

    There is no fallback to the shared definitions: a binary formula on a censored outcome would be biased.
    """
    return {
        metric.name: metric for metric in _DEFINITIONS if metric.outcome == outcome and not metric.comparator_input_kind
    }
