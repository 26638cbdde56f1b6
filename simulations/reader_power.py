"""Checks the computed power of reader studies: `python -m simulations.reader_power [STUDY_COUNT [POWER]]`."""

import sys

from benchmarks.measure import print_table
from planlock.plan_checks.resolve import resolve_plan
from planlock.planning.simulate import create_study_generator, simulate_studies
from planlock.planning.sizes import StudySizer
from tests.analysis.helpers import build_endpoint, build_plan

VAN_DYKE = {"cases": 114, "var_interaction": 2e-4, "var_error": 8e-4, "cov1": 3.5e-4, "cov2": 3.4e-4, "cov3": 2.4e-4}
ONE_MODALITY = {"cases": 100, "var_reader": 8e-4, "var_error": 1.4e-3, "cov2": 6e-4}
SUPERIORITY = build_endpoint("auc", between="arms", assume={"value": 0.94, "versus": 0.9, "pilot": VAN_DYKE})
LARGE_GAIN = build_endpoint("auc", between="arms", assume={"value": 0.94, "versus": 0.86, "pilot": VAN_DYKE})
NON_INFERIORITY = build_endpoint(
    "auc", kind="non_inferiority", margin=0.05, between="arms", assume={"value": 0.9, "versus": 0.9, "pilot": VAN_DYKE}
)
SENSITIVITY_PILOT = {
    "cases": 60,
    "var_interaction": 3e-4,
    "var_error": 2.1e-3,
    "cov1": 1e-3,
    "cov2": 8e-4,
    "cov3": 7e-4,
}
SENSITIVITY = build_endpoint(
    "sensitivity",
    kind="non_inferiority",
    margin=0.06,
    between="arms",
    assume={"value": 0.86, "versus": 0.85, "pilot": SENSITIVITY_PILOT},
)
GOAL = build_endpoint("auc", goal=0.76, where={"arm": ["t"]}, assume={"value": 0.85, "pilot": ONE_MODALITY})
PILOT_KEYS = ("cases", "var_reader", "var_interaction", "var_error", "cov1", "cov2", "cov3")


def build_comparison(metric, value, other_value, components, assume=None, **keys):
    pilot = dict(zip(PILOT_KEYS, components, strict=True))
    sides = {} if "model" in keys else {"between": "arms"}
    return build_endpoint(
        metric, assume={"value": value, "versus": other_value, "pilot": pilot, **(assume or {})}, **sides, **keys
    )


# The components are those of modalities 4 and 5 in Zanca's data, as in RJafroc, but with a positive interaction.
WAFROC = build_comparison("wafroc", 0.76, 0.72, (200, 3.2e-3, 1e-4, 9.3e-4, 4.5e-4, 3.4e-4, 2.9e-4))
LESIONS = build_comparison("lesion_sensitivity", 0.68, 0.62, (100, 7.4e-3, 2e-4, 1.6e-3, 8.1e-4, 5.7e-4, 4.3e-4))
CPM = build_comparison("cpm", 0.66, 0.6, (200, 6.1e-3, 2e-4, 1.6e-3, 8.2e-4, 6.1e-4, 4.6e-4))
FALSE_POSITIVES = build_comparison(
    "false_positives_per_case",
    0.35,
    0.35,
    (200, 0.023, 2e-4, 2.1e-3, 5e-4, 2.9e-4, 2.4e-4),
    kind="non_inferiority",
    scale="ratio",
    margin=1.2,
)
CLASS_AUC = build_comparison("auc", 0.94, 0.9, (114, 1e-3, 2e-4, 8e-4, 3.5e-4, 3.4e-4, 2.4e-4), **{"class": "b"})
CLASS_ACCURACY = build_comparison("accuracy", 0.8, 0.75, (100, 2e-3, 3e-4, 1.7e-3, 8e-4, 6e-4, 5e-4))
MATCHED = build_comparison(
    "specificity_at_reader_sensitivity",
    0.85,
    0.85,
    (200, 0, 3e-4, 1.7e-3, 3.3e-4, 9.3e-4, 3.3e-4),
    {"sensitivity": 0.8},
    kind="non_inferiority",
    margin=0.08,
    model="ai",
    versus="readers",
    where={"arm": ["c"]},
)
RATING = {"score": "rating", "operating_point": {"threshold": 0}}
RATINGS = {"models": {"readers": RATING}, "size": {"enriched_to": 0.4}}
STANDALONE = RATINGS | {"models": {"readers": RATING, "ai": {"score": "ai", "standalone": True}}}
MARKS = {
    "reference": {"lesions": {"file": "lesions.csv", "id": "lesion", "case": "case"}},
    "models": {"readers": {"marks": {"file": "marks.csv", "case": "case", "score": "rating", "lesion": "lesion"}}},
    "size": {"enriched_to": 0.5, "lesions_per_case": 1.4, "icc": 0.4},
}
CLASSES = {
    "reference": {"column": "truth", "classes": ["a", "b", "c"]},
    "models": {"readers": {"probabilities": {"a": "pa", "b": "pb", "c": "pc"}}},
    "size": {"class_proportions": {"a": 0.4, "b": 0.4, "c": 0.2}},
}
# The endpoint, the plan's sections, and the numbers of readers and of groups.
DESIGNS = {
    "AUC, 4 readers": (LARGE_GAIN, RATINGS, 4, None),
    "AUC, 10 readers": (SUPERIORITY, RATINGS, 10, None),
    "AUC, 12 readers in 3 groups": (SUPERIORITY, RATINGS, 12, 3),
    "AUC, margin, 8 readers": (NON_INFERIORITY, RATINGS, 8, None),
    "AUC, performance goal, 8 readers": (GOAL, RATINGS, 8, None),
    "Sensitivity, margin, 10 readers in 2 groups": (SENSITIVITY, RATINGS, 10, 2),
    "wAFROC, 8 readers": (WAFROC, MARKS, 8, None),
    "wAFROC, 12 readers in 3 groups": (WAFROC, MARKS, 12, 3),
    "Lesion sensitivity, 8 readers": (LESIONS, MARKS, 8, None),
    "False positives per case, ratio margin, 10 readers in 2 groups": (FALSE_POSITIVES, MARKS, 10, 2),
    "CPM, 8 readers": (CPM, MARKS, 8, None),
    "Classes: AUC of one, 10 readers": (CLASS_AUC, CLASSES, 10, None),
    "Classes: accuracy, 10 readers in 2 groups": (CLASS_ACCURACY, CLASSES, 10, 2),
    "Matched point, margin, 8 readers": (MATCHED, STANDALONE, 8, None),
    "Matched point, margin, 12 readers in 3 groups": (MATCHED, STANDALONE, 12, 3),
}


def check_reader_power(name, power, study_count):
    endpoint, sections, reader_count, group_count = DESIGNS[name]
    sections = dict(sections)
    plan = build_plan(
        data={"cluster": "case", "reader": "reader", "reading_design": "incomplete" if group_count else None},
        arms={"column": "arm", "test": "t", "control": "c"},
        endpoints={"it": endpoint},
        sample_size={"power": power, "readers": reader_count, "reader_groups": group_count, **sections.pop("size")},
        **sections,
    )
    plan = resolve_plan(plan)
    sizing = StudySizer(plan).build_sizing()
    if not sizing.subjects:
        return name, "unattainable", f"{power:.1%}", "", ""
    simulation = simulate_studies(create_study_generator(plan), sizing.subjects, study_count, 0)
    rates = sizing.endpoints["it"].power, simulation.success.share, simulation.margins[0].false_claim.share
    return name, sizing.subjects, *(f"{rate:.1%}" for rate in rates)


if __name__ == "__main__":
    count, target = (int(sys.argv[1]) if sys.argv[1:] else 2000), (float(sys.argv[2]) if sys.argv[2:] else 0.8)
    rows = (check_reader_power(name, target, count) for name in DESIGNS)
    print_table(("Design", "Cases", "Computed power", "Simulated power", "Type I error"), rows)
