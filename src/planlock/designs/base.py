"""The two axes of a study design. They combine: a reader study may have binary or multiclass outcomes.

Each hook is a factory, so that a command imports only the concerns that it uses: `lock` loads no numerical library.
"""

# Without this, `dataclass` evaluates the annotations, which resolves every lazy import.
from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from planlock.protocol.endpoint import Endpoint
from planlock.protocol.model import Model
from planlock.protocol.plan import Plan
lazy from planlock.designs.hooks.descriptives import LayoutDescriber, OutcomeDescriber
lazy from planlock.designs.hooks.listing import Lister, OutcomeLister
lazy from planlock.designs.hooks.load import LayoutLoader, OutcomeLoader
lazy from planlock.designs.hooks.report import LayoutReporter, OutcomeReporter
lazy from planlock.designs.hooks.rules import LayoutRules, OutcomeRules
lazy from planlock.designs.hooks.samples import LayoutSampler, OutcomeSampler
lazy from planlock.designs.hooks.simulate import LayoutSimulator, OutcomeSimulator


@dataclass(frozen=True, kw_only=True)
class OutcomeType:
    """What an endpoint reads from the rows: the kind of reference and of model output."""

    name: str
    matches_endpoint: Callable[[Plan, Endpoint], bool]
    """Whether the endpoint is of this type. It is also called on plans that have not been validated."""
    matches_model: Callable[[Plan, Model], bool]
    """Whether this type reads and describes the model's output, with or without an endpoint on it."""
    rules: Callable[[], OutcomeRules]
    loader: Callable[[], OutcomeLoader] = lambda: OutcomeLoader()
    sampler: Callable[[], OutcomeSampler]
    describer: Callable[[], OutcomeDescriber] = lambda: OutcomeDescriber()
    simulator: Callable[[], OutcomeSimulator] = lambda: OutcomeSimulator()
    reporter: Callable[[], OutcomeReporter] = lambda: OutcomeReporter()
    lister: Callable[[], OutcomeLister] = lambda: OutcomeLister()


@dataclass(frozen=True, kw_only=True)
class StudyLayout:
    """How the rows of a study relate to each other: one group, parallel arms, or reads of the same cases."""

    name: str
    matches_plan: Callable[[Plan], bool]
    rules: Callable[[], LayoutRules] = lambda: LayoutRules()
    loader: Callable[[], LayoutLoader] = lambda: LayoutLoader()
    sampler: Callable[[], LayoutSampler] = lambda: LayoutSampler()
    describer: Callable[[], LayoutDescriber] = lambda: LayoutDescriber()
    simulator: Callable[[], LayoutSimulator] = lambda: LayoutSimulator()
    reporter: Callable[[], LayoutReporter] = lambda: LayoutReporter()
    lister: Callable[[], Lister] = lambda: Lister()
