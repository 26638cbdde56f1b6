"""The closed list of catalogue sections. A design adds its module's `SECTION` here."""

from planlock.catalogue import (
    agreement,
    bands,
    bootstrap,
    bounded,
    classes,
    comparisons,
    core_metrics,
    defaults,
    detection,
    intervals,
    matched_points,
    mean_ratios,
    positive_results,
    procedures,
    readers,
    survival,
    trials,
    weights,
)

# The first method that supports a selector is its default, so the bootstrap, which supports every family, is last.
SECTIONS = (
    core_metrics.SECTION,
    positive_results.SECTION,
    bands.SECTION,
    procedures.SECTION,
    weights.SECTION,
    bounded.SECTION,
    mean_ratios.SECTION,
    defaults.SECTION,
    intervals.SECTION,
    comparisons.SECTION,
    classes.SECTION,
    readers.SECTION,
    matched_points.SECTION,
    survival.SECTION,
    trials.SECTION,
    detection.SECTION,
    agreement.SECTION,
    bootstrap.SECTION,
)
