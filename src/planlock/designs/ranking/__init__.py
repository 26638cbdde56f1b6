"""Rows ranked by a score within each query."""

from planlock.designs.base import OutcomeType
lazy from planlock.designs.ranking.descriptives import RankingDescriber
lazy from planlock.designs.ranking.listing import RankingLister
lazy from planlock.designs.ranking.load import RankingLoader
lazy from planlock.designs.ranking.report import RankingReporter
lazy from planlock.designs.ranking.rules import RankingRules
lazy from planlock.designs.ranking.samples import RankingSampler
lazy from planlock.designs.ranking.simulate import RankingSimulator

RANKING = OutcomeType(
    name="ranking",
    matches_endpoint=lambda plan, endpoint: endpoint.spec.per_query,
    matches_model=lambda plan, model: (
        bool(model.score or model.probability) and any(endpoint.spec.per_query for endpoint in plan.endpoints.values())
    ),
    rules=lambda: RankingRules(),
    loader=lambda: RankingLoader(),
    sampler=lambda: RankingSampler(),
    describer=lambda: RankingDescriber(),
    simulator=lambda: RankingSimulator(),
    reporter=lambda: RankingReporter(),
    lister=lambda: RankingLister(),
)
