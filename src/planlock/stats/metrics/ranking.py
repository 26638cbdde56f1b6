"""Metrics of the ranking within each query."""

import numpy as np

from planlock.stats.statistic import RowMean, Sample


def build_recall_at_k(sample: Sample, k: int) -> RowMean:
    """The mean, over queries with a relevant row, of the proportion of those rows among the `k` highest scores.

    Among tied scores relevant rows rank last, or first with `ties_favor_model`. Without `group`, each unit is a query.
    """
    query_codes = sample.unit if sample.group is None else sample.group
    _, first, query, sizes = np.unique(query_codes, return_index=True, return_inverse=True, return_counts=True)
    in_top_k = np.arange(len(query)) - np.repeat(sizes.cumsum() - sizes, sizes) < k
    relevant = np.bincount(query[sample.truth], minlength=len(sizes))
    scores, rank = np.unique(-sample.output, return_inverse=True)

    def count_retrieved(*, relevant_first: bool) -> np.ndarray:
        # One integer for query, rank and relevance sorts many times as fast as three keys.
        keys = np.sort(2 * (query * len(scores) + rank) + (sample.truth != relevant_first))[in_top_k]
        return np.bincount(keys[keys % 2 != relevant_first] // (2 * len(scores)), minlength=len(sizes))

    min_counts, max_counts = count_retrieved(relevant_first=False), count_retrieved(relevant_first=True)
    has_relevant = relevant > 0
    recalls = (max_counts if sample.ties_favor_model else min_counts)[has_relevant] / relevant[has_relevant]
    recall = RowMean(recalls, sample.unit[first[has_relevant]], "No query has a relevant row.")
    tied = np.count_nonzero(min_counts != max_counts)
    if tied:
        position = "first, as the reading least favourable to the claim" if sample.ties_favor_model else "last"
        recall.notes = (
            f"Scores tie at the cut in {tied:,} of the queries, where relevant rows are ranked {position}.",
        )
    return recall
