"""The descriptives of each model, by arm where there are arms, because pooled arms describe neither."""

from typing import NamedTuple

from planlock.document.blocks import make_slug
from planlock.protocol.model import Model
from planlock.results.descriptives import Descriptives, ModelDescriptives
from planlock.results.results import Results


class Series(NamedTuple):
    label: str
    id: str
    model_name: str
    model: Model
    descriptives: ModelDescriptives


def group_descriptives_by_arm(results: Results) -> dict[str, Descriptives]:
    """Return the descriptives by the suffix of their label, such as ", arm assisted", or "" without arms."""
    overall = results.descriptives
    return {f", arm {name}": arm for name, arm in overall.arms.items()} or {"": overall}


def list_series(results: Results) -> list[Series]:
    descriptives_by_label = {
        name + suffix: (name, descriptives.models[name])
        for name in results.plan.models
        for suffix, descriptives in group_descriptives_by_arm(results).items()
        if name in descriptives.models
    }
    return [
        Series(label, make_slug(label, descriptives_by_label), name, results.plan.models[name], descriptives)
        for label, (name, descriptives) in descriptives_by_label.items()
    ]
