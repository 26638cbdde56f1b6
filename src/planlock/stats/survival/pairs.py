"""A compiled O(n log n) pass over the ordered pairs of rows."""

import numpy as np

from planlock.stats.resampling.lanes import compile_kernel
from planlock.stats.statistic import FloatArray, IndexArray


@compile_kernel
def sum_preceding_rows(order: IndexArray, level: IndexArray, rank: IndexArray, weights: FloatArray) -> FloatArray:
    """Return an array of shape (2, rows): for each row i, Σ w_j ψ(rank_i, rank_j) and Σ w_j over the preceding rows j.

    `order` lists the rows so that equal values of `level` are adjacent. Rows of one level do not precede each other.
    ψ is 1 if the first rank is higher and 1/2 if they are equal. The sums by rank are held in a Fenwick tree.
    """
    row_count = len(order)
    sums = np.empty((2, row_count))
    tree, by_rank = np.zeros(row_count + 1), np.zeros(row_count)
    total, inserted_count = 0.0, 0
    for position in range(row_count):
        row = order[position]
        while level[order[inserted_count]] != level[row]:
            preceding_row = order[inserted_count]
            inserted_count += 1
            weight, node = weights[preceding_row], rank[preceding_row] + 1
            if weight:
                total += weight
                by_rank[node - 1] += weight
                while node <= row_count:
                    tree[node] += weight
                    node += node & -node
        node = rank[row]
        lower_sum = by_rank[node] / 2
        while node:
            lower_sum += tree[node]
            node &= node - 1
        sums[0, row], sums[1, row] = lower_sum, total
    return sums
