"""Which readers read which cases, as observed in the test set."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from planlock.protocol.plan import Plan
from planlock.results.designs import ReadingBlock
from planlock.rows.cohort import Cohort
from planlock.stats.statistic import BoolArray, IndexArray


def compute_reading_blocks(plan: Plan, cohort: Cohort) -> tuple[ReadingBlock, ...]:
    """Return the connected components of the graph whose edges are the reads, in the order of their first readers."""
    assert cohort.rows.reader is not None
    read_mask = _find_performed_reads(plan, cohort)
    if not read_mask.any():
        return ()
    reader, case, arm = cohort.rows.reader[read_mask], cohort.unit[read_mask], cohort.rows.arm[read_mask]
    case_node = case + reader.max() + 1
    graph = sparse.coo_array((np.ones(len(reader)), (reader, case_node)), shape=(case_node.max() + 1,) * 2)
    block = connected_components(graph, directed=False)[1][reader]
    masks = (block == code for code in np.unique(block))
    return tuple(_build_block(reader[mask], case[mask], arm[mask], 2 if plan.arms else 1) for mask in masks)


def _find_performed_reads(plan: Plan, cohort: Cohort) -> BoolArray:
    """Return the mask of rows that hold a reader's output. A row without one is not a read, even if it is imputed."""
    read_mask = np.zeros(len(cohort.rows), np.bool_)
    for name, endpoint in plan.endpoints.items():
        standalone_flags = [plan.models[model_name].standalone for model_name in endpoint.model_names] or [False]
        for is_standalone, column in zip(standalone_flags, cohort.rows.get_inputs(plan, name), strict=True):
            if not is_standalone:
                read_mask |= ~column.missing
    return read_mask & cohort.analysed


def _build_block(reader: IndexArray, case: IndexArray, arm: IndexArray, modality_count: int) -> ReadingBlock:
    pair_case, pair_reader = np.divmod(np.unique(case * (reader.max() + 1) + reader), reader.max() + 1)
    reader_codes, case_counts = np.unique(pair_reader, return_counts=True)
    reader_counts = np.unique(pair_case, return_counts=True)[1]
    return ReadingBlock(
        readers=tuple((reader_codes + 1).tolist()),
        cases=len(reader_counts),
        reads=tuple(np.bincount(arm, minlength=modality_count).tolist()),
        cases_per_reader=(int(case_counts.min()), int(case_counts.max())),
        readers_per_case=(int(reader_counts.min()), int(reader_counts.max())),
    )
