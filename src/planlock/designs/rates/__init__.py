"""Counts of events with each row's exposure: a column of numbers whose summary is a rate."""

from planlock.catalogue.trials import RATE
from planlock.designs.base import OutcomeType
lazy from planlock.designs.rates.listing import RatesLister
lazy from planlock.designs.rates.load import RatesLoader
lazy from planlock.designs.rates.report import RatesReporter
lazy from planlock.designs.rates.rules import RatesRules
lazy from planlock.designs.rates.samples import RatesSampler
lazy from planlock.designs.rates.simulate import RatesSimulator

RATES = OutcomeType(
    name="rates",
    matches_endpoint=lambda plan, endpoint: endpoint.metric == RATE,
    matches_model=lambda plan, model: False,
    rules=lambda: RatesRules(),
    loader=lambda: RatesLoader(),
    sampler=lambda: RatesSampler(),
    simulator=lambda: RatesSimulator(),
    reporter=lambda: RatesReporter(),
    lister=lambda: RatesLister(),
)
